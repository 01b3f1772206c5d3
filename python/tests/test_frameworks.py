import pickle

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import torch
from torch import nn

import shoal

pytestmark = pytest.mark.filterwarnings("ignore::shoal.FindingWarning")
WIDTH = 0.5
TINY = {"chains": 2, "time": 2, "points": 2, "device": "cpu"}


def linear(parameters, rows):
    return rows @ parameters["a"] + parameters["b"]


def in_jax(apply=linear, outputs=(), **options):
    widths = {"a": np.full((3, *outputs), WIDTH), "b": np.full(outputs, WIDTH)}
    return shoal.jax.Model(apply, widths, **options)


def in_torch(outputs=(), **options):
    return shoal.torch.Model(nn.Linear(3, *outputs or [1]), WIDTH, **options)


both = pytest.mark.parametrize("make", [in_jax, in_torch])


@pytest.fixture
def table():
    random = np.random.default_rng(0)
    rows = random.normal(size=(200, 3))
    return rows, rows[:, 0] + 0.5 * random.normal(size=200) > 0


@both
@pytest.mark.parametrize(
    "options",
    [
        {"algorithm": "underdamped", "anneal": 30, "beta": 40, "eta": 0.2, "loss_bound": 1.5},
        {"algorithm": "mala", "anneal": 30, "beta": 40},
        {"time": 30, "batch": 70},
    ],
)
def test_a_logistic_model_gives_the_built_in_ones_curves(make, table, options):
    options = options | {"chains": 512, "points": 4, "device": "cpu", "no_densities": True}
    # A step is in units of the prior's deviations, so SGLD's eta scales with their square.
    steps = ({"eta": 0.05}, {"eta": 0.05 / WIDTH**2}) if "batch" in options else ({}, {})
    built_in = shoal.run(table, prior_std=WIDTH, **options, **steps[0]).curves
    own = shoal.run(table, model=make(), **options, **steps[1]).curves
    for name in ("train_loss", "train_risk", "test_risk", "kl_path"):
        errors = np.hypot(own[f"{name}_se"], built_in[f"{name}_se"])
        assert (abs(own[name] - built_in[name]) <= 4 * errors + 1e-6).all(), name
    assert built_in["train_loss"].iloc[-1] < built_in["train_loss"].iloc[0] - 0.1


@both
def test_the_ledgers_identity_holds(make, table):
    """The mean of exp(psi - Z) is 1 for any psi whose exponential has the prior mean 1."""
    model = make()
    options = {"algorithm": "underdamped", "anneal": 8, "beta": 4, "eta": 0.5, "clock": "discrete"}
    options |= {"chains": 1, "points": 2, "device": "cpu", "no_densities": True}
    runs = [shoal.run(table, model=model, seed=seed, **options) for seed in range(200)]
    psi = np.array([0.5 * run.samples[-1, 0, 0] / WIDTH - 0.5**2 / 2 for run in runs])
    ledgers = np.array([run.curves["kl_path"].iloc[-1] for run in runs])

    def errors_from_one(terms):
        return abs(terms.mean() - 1) / terms.std() * np.sqrt(len(terms))

    assert errors_from_one(np.exp(psi - ledgers)) < 3
    assert errors_from_one(np.exp(psi)) > 3


@both
def test_certify_predicts_and_loads_with_the_same_model_alone(make, table):
    rows, _ = table
    labels = np.array(["low", "middle", "high"])[np.digitize(rows[:, 0], [-0.5, 0.5])]
    model = make(outputs=(3,))
    outcome = shoal.certify((rows, labels), model=model, budget=3, method="hold-out")
    assert outcome.certificate < 0.45 and len(outcome.class_certificates) == 3
    assert "the error rate is at most" in str(outcome).splitlines()[0]
    assert (outcome.predict(rows) != labels).mean() < outcome.certificate
    outcome.save("saved")
    for other in (shoal.load("saved", model=model), pickle.loads(pickle.dumps(outcome))):
        np.testing.assert_array_equal(other.predict_proba(rows), outcome.predict_proba(rows))
    with pytest.raises(shoal.InputError, match="give the same `model` again"):
        shoal.load("saved").predict(rows)
    if make is in_jax:
        other = in_jax(lambda parameters, rows: -linear(parameters, rows), (3,))
        with pytest.raises(shoal.InputError, match="not the one that the run certified"):
            shoal.load("saved", model=other).predict(rows)


@both
def test_a_regression_and_a_loss_of_ones_own(make, table):
    rows, _ = table
    options = {"algorithm": "underdamped", "anneal": 600, "beta": 2000, "chains": 1, "eta": 0.02}
    options |= {"device": "cpu", "scale": "none", "prior_fraction": 0, "test_fraction": 0}

    def misses(scores, targets):
        return abs(scores.reshape(-1) - targets)

    for model, more in (
        (make(regression=True), {"tolerance": 0.2}),
        (make(loss=misses, risk=lambda scores, targets: misses(scores, targets) >= 0.2), {}),
    ):
        outcome = shoal.run((rows, rows[:, 1]), model=model, **options, **more)
        missed = (abs(outcome.predict(rows) - rows[:, 1]) > 0.2).mean()
        assert outcome.result["best"]["train_risk"] == pytest.approx(missed, abs=1e-6)
        assert missed < outcome.certificate < 0.5


def test_fitted_weights_are_drawn_anew_unless_kept_and_then_the_claim_is_conditional(table):
    fitted = nn.Linear(3, 1)
    with torch.no_grad():
        fitted.weight[:] = torch.tensor([50.0, 0, 0])
    anew = shoal.run(table, model=shoal.torch.Model(fitted), **TINY)
    assert abs(anew.samples).max() < 5 and anew.result["kinds"]["certificate"] == "certified"
    model = shoal.torch.Model(fitted, keep=True)
    kept = shoal.run(table, model=model, **TINY)
    assert model.module(kept.weights[0]).weight[0, 0] > 45
    assert kept.result["kinds"]["certificate"] == "conditional"
    assert "only if no certified row has shaped" in str(kept) and "shaped" not in str(anew)


class Calls(nn.Linear):
    def __init__(self, change):
        super().__init__(3, 1)
        self.change = change

    def forward(self, rows):
        return super().forward(self.change(rows))


def frozen():
    module = nn.Sequential(nn.Linear(3, 3), nn.Linear(3, 1))
    module[0].requires_grad_(False)
    return module


@pytest.mark.parametrize(
    ("module", "reason"),
    [
        (nn.Sequential(nn.BatchNorm1d(3), nn.Linear(3, 1)), "batch normalization in training"),
        (nn.Sequential(nn.BatchNorm1d(3), nn.Linear(3, 1)).eval(), "running_mean.*keep=True"),
        (nn.Sequential(nn.Dropout(), nn.Linear(3, 1)), "dropout in training mode"),
        (frozen(), "frozen"),
        (Calls(lambda rows: rows - rows.mean(0)), "depend on the other rows"),
        (Calls(lambda rows: rows + torch.randn_like(rows)), "it is random"),
        (Calls(lambda rows: rows.mul_(2)), "changes its input in place"),
        (nn.Linear(3, 4), "gives 4 scores for a row, and the target has 2 classes"),
    ],
)
def test_a_module_that_would_void_the_certificate_is_refused(table, module, reason):
    for workflow, options in ((shoal.run, TINY), (shoal.certify, {})):
        with pytest.raises(shoal.InputError, match=reason):
            workflow(table, model=shoal.torch.Model(module), **options)


def test_a_function_that_would_void_the_certificate_is_refused(table):
    held = jnp.arange(3.0)

    def as_loss(scores, targets):
        return (scores - targets) ** 2

    for make, reason in (
        (lambda: in_jax(lambda own, rows: linear(own, rows / rows.std(0))), "other rows"),
        (lambda: in_jax(lambda own, rows: linear(own, rows * held)), "no parameter"),
        (lambda: in_jax(jax.jit(lambda own, rows: linear(own, rows * held))), "no parameter"),
        (lambda: in_jax(centre={"a": np.ones(3), "b": 1.0}), "keep=True"),
        (lambda: in_jax(loss=as_loss, risk=as_loss), r"outside \[0, 1\]"),
        (lambda: in_jax(loss=lambda *both: as_loss(*both).mean()), "one value for each row"),
    ):
        with pytest.raises(shoal.InputError, match=reason):
            shoal.run((table[0], table[1] * 1), model=make(), **TINY)


@pytest.mark.parametrize("failure", [KeyError, KeyboardInterrupt])
def test_an_exception_in_mid_run_comes_out_as_itself(table, failure):
    calls = []

    def count(rows):
        calls.append(1)
        if len(calls) == 12:
            raise failure("the twelfth")
        return rows

    model = shoal.torch.Model(Calls(count))
    options = TINY | {"time": 30}
    with pytest.raises(failure, match="the twelfth"):
        shoal.run(table, model=model, out="out", **options)
    assert (
        shoal.resume("out", table, model=model).certificate
        == shoal.run(table, model=model, **options).certificate
    )


@both
def test_a_risk_in_half_precision_is_summed_in_full(make, table):
    def risk(scores, targets):
        constant = scores.reshape(-1) * 0 + 129 / 256  # which bfloat16 holds, but not its sums
        return constant.astype(jnp.bfloat16) if make is in_jax else constant.bfloat16()

    model = make(loss=lambda scores, targets: scores.reshape(-1) ** 2, risk=risk)
    curves = shoal.run((table[0], table[1] * 1), model=model, score_rows="all", **TINY).curves
    np.testing.assert_allclose(curves["train_risk"], 129 / 256, rtol=1e-6)


def test_a_model_of_the_wrong_width_is_told_the_right_one(table):
    with pytest.raises(RuntimeError, match="rows of 3 encoded inputs"):
        shoal.run(table, model=shoal.torch.Model(nn.Linear(4, 1)))


@both
@pytest.mark.parametrize("batch", ["full", 70])
def test_pieces_of_the_rows_and_the_chains_change_only_roundings(make, table, batch):
    options = TINY | {"chains": 5, "batch": batch}
    whole, *others = (
        shoal.run(table, model=make(rows_at_once=most), **options) for most in (None, 33, 350)
    )
    for other in others:
        np.testing.assert_allclose(other.samples, whole.samples, atol=1e-5)
        np.testing.assert_allclose(other.curves["train_loss"], whole.curves["train_loss"], 1e-5)


def test_filters_keep_their_layout_and_their_values():
    layers = nn.Unflatten(1, (2, 4, 4)), nn.Conv2d(2, 3, 3), nn.Flatten(), nn.Linear(12, 1)
    rows = np.random.default_rng(0).normal(size=(100, 32))
    samples = []
    for layout in (torch.contiguous_format, torch.channels_last):
        model = shoal.torch.Model(nn.Sequential(*layers).to(memory_format=layout), keep=True)
        assert model._parameters(torch.tensor(model.centre))["1.weight"].is_contiguous(
            memory_format=layout
        )
        samples.append(shoal.run((rows, rows[:, 0] > 0), model=model, **TINY).samples)
    np.testing.assert_allclose(*samples, atol=1e-5)


def test_a_module_that_vmap_cannot_map_runs_chain_by_chain(table):
    class Branching(nn.Linear):
        def forward(self, rows):
            return super().forward(rows) * (1 if self.bias.item() > -1e9 else 0)

    plain, branching = (
        shoal.run(table, model=shoal.torch.Model(kind(3, 1)), **TINY)
        for kind in (nn.Linear, Branching)
    )
    np.testing.assert_allclose(branching.samples, plain.samples, atol=1e-5)
