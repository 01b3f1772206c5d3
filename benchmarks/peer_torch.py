"""The small workloads in PyTorch: a few steps of a shard of chains, fused by torch.compile."""

from collections.abc import Iterator
from functools import partial

import torch
from torch import Tensor

from algorithms import State
from sides import CORES, Form, Side, time_shards
from workloads import SGLD, STEPS_APART, TIMES, Workload

STEPS_A_CALL = 5  # which spreads the cost of a call


def open_device(device: str) -> str:
    """The library's version, and what it runs on."""
    if device == "cuda" and not torch.cuda.is_available():
        raise RuntimeError("it finds no GPU")
    if device == "cuda":
        torch.set_float32_matmul_precision("high")  # TF32
    # Past eight forms of one function, torch.compile would refuse to compile it.
    torch._dynamo.config.recompile_limit = 64
    return f"{torch.__version__} on {torch.cuda.get_device_name() if device == 'cuda' else device}"


def prepare(device: str, shard_chains: int, workload: Workload) -> Side:
    rows, targets = (torch.from_numpy(array).to(device) for array in workload.data())
    inputs, hidden, classes = workload.inputs, workload.hidden, workload.classes
    one_hot = (targets[:, None] == torch.arange(classes, device=device)).float()

    # Sums of products fuse, where a batch of such small matrix products would not.
    def linear_gradient(x: Tensor, batches: Tensor) -> Tensor:
        features, y = rows[batches], targets[batches]
        score = (features * x[:, None]).sum(2)
        slope = -y * torch.sigmoid(-y * score) if workload.model == "logistic" else score - y
        return (slope[:, :, None] * features).mean(1)

    def network_gradient(x: Tensor, batches: Tensor) -> Tensor:
        first, second, bias = x.split([inputs * hidden, hidden * classes, classes], dim=1)
        first, second = first.view(-1, inputs, hidden), second.view(-1, hidden, classes)
        features = rows[batches]
        units = torch.relu(features @ first)
        chances = torch.softmax(units @ second + bias[:, None], dim=2)
        slopes = (chances - one_hot[batches]) / workload.batch
        back = (slopes @ second.mT) * (units > 0)
        parts = [features.mT @ back, units.mT @ slopes, slopes.sum(1)]
        return torch.cat([part.flatten(1) for part in parts], dim=1)

    gradient = network_gradient if hidden else linear_gradient

    def steps(state: State) -> State:
        for _ in range(STEPS_A_CALL):
            batches = torch.randint(workload.rows, (shard_chains, workload.batch), device=device)
            state = SGLD.step(state, partial(gradient, batches=batches), torch.randn_like(state[0]))
        return state

    def moments(x: Tensor, bound: Tensor) -> Tensor:
        values = torch.stack([bound, (x * x).sum(1)])
        return torch.stack([values.mean(1), (values * values).mean(1)], dim=1)

    fused_steps = torch.compile(steps, fullgraph=True, dynamic=False)

    def shard(seed: int) -> Tensor:
        torch.set_num_threads(CORES)  # which a large workload lowers
        torch.manual_seed(seed)
        normals = partial(torch.randn, shard_chains, workload.parameters, device=device)
        state = SGLD.start(normals, torch.zeros(shard_chains, device=device))
        seen = [moments(*state)]
        for _ in TIMES[1:]:
            for _ in range(STEPS_APART // STEPS_A_CALL):
                state = fused_steps(state)
            seen.append(moments(*state))
        return torch.stack(seen).cpu()

    shard(0)
    return Side(
        lambda job: time_shards(shard, workload, job, shard_chains, threads=1),
        shard_chains,
        f"shards of {shard_chains}",
    )


def forms(workload: Workload, device: str) -> Iterator[Form]:
    # On a CPU, PyTorch's own threads share one shard.
    for shard_chains in workload.shards(device):
        yield partial(prepare, device, shard_chains * (CORES if device == "cpu" else 1))
