import io
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

import shoal
from shoal._tables import Table

pytestmark = pytest.mark.filterwarnings("ignore::shoal.FindingWarning")
SMALL = {"chains": 200, "time": 20, "device": "cpu"}
SMALL_WORDS = ("--chains", 200, "--time", 20, "--device", "cpu")


def curves_of(outcome):
    outcome.save("saved")
    return Path("saved/curves.csv").read_bytes()


@pytest.fixture
def visits():
    """With an id, a date, a category, a flag, and missing values."""
    random = np.random.default_rng(1)
    size = 400
    ward = random.choice(["north", "south", "east"], size)
    age = random.normal(60, 10, size).round(2)
    return pd.DataFrame(
        {
            "patient_id": np.arange(size) // 2 + 1000,
            "seen": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.permutation(size), "D"),
            "ward": pd.Categorical(np.where(random.random(size) < 0.1, None, ward)),
            "smokes": random.random(size) < 0.3,
            "stays": pd.array(np.where(age > 70, None, random.integers(0, 9, size)), "Int64"),
            "age": age,
            "ill": (ward == "north") ^ (age > 65),
        }
    )


def test_a_path_a_frame_and_arrays_give_the_commands_bytes(command, wdbc, wdbc_path):
    command("run", "--data", wdbc_path, *SMALL_WORDS, "--lambda", 0.5, "--out", "cli")
    rows, labels = wdbc.drop(columns="diagnosis"), wdbc["diagnosis"]
    for data in (
        wdbc_path,
        (rows, labels),
        (rows.to_numpy(), labels.to_numpy()),
        pl.read_csv(wdbc_path),
    ):
        outcome = shoal.run(data, lambda_=0.5, **SMALL)
        assert curves_of(outcome) == Path("cli/curves.csv").read_bytes()
    assert outcome.certificate == outcome.curves["certificate"].min()
    assert outcome.densities["counts"].shape[0] == len(outcome.curves)
    assert outcome.weights.shape == (200, 31)


def test_categories_dates_and_gaps_are_read_as_in_a_file(command, visits):
    visits.to_csv("visits.csv", index=False)
    command("run", "--data", "visits.csv", *SMALL_WORDS, "--out", "cli")
    in_polars = pl.read_csv("visits.csv", try_parse_dates=True).cast({"ward": pl.Categorical})
    in_polars.write_parquet("visits.parquet")
    for frame in (visits, pl.read_parquet("visits.parquet")):
        with pytest.warns(shoal.FindingWarning, match="independent draw. group overrides"):
            outcome = shoal.run(frame, target="ill", **SMALL)
        assert curves_of(outcome) == Path("cli/curves.csv").read_bytes()
        assert {"groups", "date"} <= {finding.kind for finding in outcome.findings}
        assert outcome.predict(frame).dtype == bool


def test_ids_in_a_frames_index_still_make_groups(visits):
    indexed = shoal.run(visits.set_index(["patient_id", "seen"]), ignore=[], **SMALL)
    assert indexed.result["data"]["groups"]["by"]["name"] == "patient_id"
    assert curves_of(indexed) == curves_of(shoal.run(visits, **SMALL))


def test_data_of_another_kind_is_refused_with_the_remedy(wdbc):
    for data, remedy in (
        (wdbc.to_dict("list"), "pandas or Polars"),
        (pl.LazyFrame({"a": [1, 2]}), "collect"),
        ([np.ones((9, 2)), np.ones(9)], "Give the tuple"),
        (wdbc.assign(tags=[[1]] * len(wdbc)), "'tags' has lists"),
    ):
        with pytest.raises(shoal.InputError, match=remedy):
            shoal.run(data)


def test_floats_and_bytes_are_lent_and_not_copied():
    for dtype in (np.float32, np.float64, np.uint8):
        rows = np.ones((9, 3), dtype)
        for data in (rows, pd.DataFrame(rows, copy=False)):
            assert all(np.shares_memory(cells, rows) for _, cells, _ in Table.of(data).columns)


def test_a_sparse_matrix_stays_sparse_and_is_read_as_libsvm_text(command):
    rows = sparse.random_array((300, 3000), density=0.01, format="csr", rng=0)
    rows.data = rows.data.round(3) + 1
    labels = np.arange(300) % 2
    dump_svmlight_file(rows, labels, "rows.svm", zero_based=False)
    command(
        "run", "--data", "rows.svm", "--chains", 4, "--time", 9, "--device", "cpu", "--out", "cli"
    )
    outcome = shoal.run((rows.tocoo(), labels), chains=4, time=9, device="cpu")
    assert curves_of(outcome) == Path("cli/curves.csv").read_bytes()
    assert outcome.result["data"]["sparse_values"] > 0
    np.testing.assert_array_equal(
        outcome.predict_proba(rows), outcome.predict_proba(rows.toarray())
    )


def test_folders_pass_both_ways_and_outcomes_pickle(command, visits):
    outcome = shoal.certify(visits, target="ill", budget=1)
    outcome.save("ours")
    visits.to_csv("visits.csv", index=False)
    written = pd.read_csv(io.StringIO(command("predict", "ours", "--data", "visits.csv")))
    assert (outcome.predict(visits) == written["prediction"]).all()
    np.testing.assert_allclose(outcome.predict_proba(visits)[:, 1], written["p_True"], rtol=1e-5)
    assert set(outcome.class_certificates) == {False, True}

    command("certify", "--data", "visits.csv", "--budget", 1, "--out", "theirs")
    loaded = shoal.load("theirs")
    command("run", "--chains", 32, "--out", "theirs")  # which must not change what was loaded
    for other in (loaded, pickle.loads(pickle.dumps(outcome))):
        assert other.certificate == outcome.certificate
        assert str(other) == str(outcome)
        np.testing.assert_array_equal(other.predict_proba(visits), outcome.predict_proba(visits))
    loaded.save("copy")
    assert shoal.load("copy").certificate == outcome.certificate


def test_saving_replaces_no_file_of_the_users():
    outcome = shoal.run(**SMALL)
    Path("mine").mkdir()
    Path("mine/curves.csv").write_text("a,b\n")
    for one in (outcome, pickle.loads(pickle.dumps(outcome))):
        with pytest.raises(shoal.InputError, match="would overwrite"):
            one.save("mine")
    assert Path("mine/curves.csv").read_text() == "a,b\n"


def test_a_folder_of_the_first_release_loads(examples):
    stored = examples.parent / "tests" / "stored" / "version_1"
    outcome = shoal.load(stored / "certify")
    assert "confidence" in str(outcome)
    assert len(outcome.predict(stored / "new_points.csv")) > 0


def test_a_refuted_certificate_is_none_and_a_warning(wdbc):
    wdbc.assign(diagnosis=wdbc["diagnosis"].to_numpy()[::-1]).to_csv("other.csv", index=False)
    wdbc.to_csv("table.csv", index=False)
    with pytest.warns(shoal.FindingWarning, match="refute"):
        outcome = shoal.certify("table.csv", test_data="other.csv", budget=0.3)
    assert outcome.certificate is None and outcome.class_certificates == {}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"prior_std": -1}, "prior_std is -1"),
        ({"prior_sd": 1}, r"nearest is prior.std; help\(shoal.run\)"),
        ({"algorithm": "mala", "batch": 3}, 'batch=3 does not go with algorithm="mala"'),
        ({"hidden": [4], "model": "logistic"}, 'use model="mlp"'),
        ({"model": len}, "Wrap it in shoal.torch.Model"),
        ({"test_data": np.ones((3, 3))}, "test_data takes a path"),
    ],
)
def test_errors_spell_options_as_keywords(options, message):
    with pytest.raises(shoal.InputError, match=message):
        shoal.run(**options)


def test_docstrings_have_the_schemas_options():
    assert "prior_std : X" in shoal.run.__doc__ and "lambda_ : X" in shoal.run.__doc__
    assert "budget : SECONDS" in shoal.certify.__doc__ and "--" + "warm" not in shoal.run.__doc__


def test_other_threads_run_and_ctrl_c_leaves_work_that_resumes(wdbc):
    options = {"chains": 4000, "time": 3000, "device": "cpu", "no_densities": True}

    def interrupt():  # which needs the GIL while the chains run
        while not Path("out/checkpoint.shoal").exists():
            time.sleep(0.005)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        shoal.run(wdbc, target="diagnosis", out="out", **options)
    assert not Path("out/result.json").exists()
    resumed = shoal.resume("out", wdbc)
    assert curves_of(resumed) == curves_of(shoal.run(wdbc, target="diagnosis", **options))


def test_sweep_flow_and_report(wdbc):
    table = shoal.sweep(wdbc, grid={"beta": [20, 80.5], "prior_std": [0.1]}, out="grid", **SMALL)
    assert list(table["beta"]) == [20, 80.5]
    alone = shoal.run(wdbc, beta=80.5, prior_std=0.1, candidates=2, **SMALL)
    assert table["certificate"][1] == alone.certificate == shoal.load("grid/run-002").certificate
    assert "run-002" in shoal.report("grid/run-001", "grid/run-002", out="both.html").read_text()

    curves, densities = shoal.flow(
        synthetic="linear", features=1, no_bias=True, time=3, points=2, batch="full"
    )
    assert curves["kl"].iloc[-1] > 0 and len(densities["posterior"]) == 2


def test_a_notebook_gets_the_card_and_the_figures_with_labels_as_text(wdbc):
    outcome = shoal.certify(wdbc.replace({"benign": "<b>$"}), target="diagnosis", budget=0.3)
    page = outcome._repr_html_()
    assert "&lt;b&gt;$" in page and "<b>" not in page and "shoal report" in page
    axes = outcome.plot()
    axes.figure.canvas.draw()
    assert axes.patches[0].get_width() == outcome.certificate
    run = shoal.run(**SMALL)
    assert run.plot().lines[0].get_ydata().min() == run.certificate


def test_the_package_is_the_command_too_and_imports_no_framework():
    words = [sys.executable, "-m", "shoal", "run", "--chains", "0"]
    refused = subprocess.run(words, capture_output=True, text=True, check=False)
    assert refused.returncode == 2 and "--chains is 0" in refused.stderr
    script = "import shoal, sys; shoal.run(chains=32); "
    script += "print({'jax', 'torch', 'sklearn'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
