"""Each piece of advice for PyTorch, before and after. pairs.py says how to run it."""

import functools
from typing import Any

import torch
from torch import Tensor

import pairs

STEPS = 300
DEVICE = "cuda"

torch.manual_seed(0)
weights = torch.randn(1024, 1024, device=DEVICE) / 32
vectors = list(torch.randn(8, 4096, device=DEVICE))
host_batches = [torch.randn(1024, 1024) for _ in range(4)]
host_rows = [torch.randn(256) for _ in range(32)]


def zeros(*shape: int) -> Tensor:
    return torch.zeros(shape, device=DEVICE)


def product(step: int) -> Tensor:
    return weights @ weights * (1 + step % 7)


def empty_cache() -> Tensor:
    total = zeros()
    for _ in range(STEPS):
        total += torch.ones(1 << 24, device=DEVICE).mean()
        torch.cuda.empty_cache()
    return total


def empty_cache_after() -> Tensor:
    total = zeros()
    for _ in range(STEPS):
        total += torch.ones(1 << 24, device=DEVICE).mean()
    return total


def synchronize() -> Tensor:
    total = zeros(1024)
    for step in range(STEPS):
        total += product(step)[0]
        torch.cuda.synchronize()
    return total


def synchronize_after() -> Tensor:
    total = zeros(1024)
    for step in range(STEPS):
        total += product(step)[0]
    return total


def round_trip() -> Tensor:
    y = weights
    for _ in range(STEPS):
        kept = torch.tanh(y).cpu()
        y = kept.to(DEVICE) @ weights
    return y[0]


def round_trip_after() -> Tensor:
    y = weights
    for _ in range(STEPS):
        y = torch.tanh(y) @ weights
    return y[0]


def pieces() -> Tensor:
    total = zeros(32, 256)
    for _ in range(STEPS):
        total += torch.stack([row.to(DEVICE) for row in host_rows])
    return total


def pieces_after() -> Tensor:
    total = zeros(32, 256)
    for _ in range(STEPS):
        total += torch.stack(host_rows).to(DEVICE)
    return total


def constant() -> Tensor:
    total = zeros(3)
    for step in range(STEPS):
        y = product(step)
        scale = torch.tensor([1.0, 2.0, 3.0], device=DEVICE)
        count = torch.tensor([step], device=DEVICE)
        total += y[0, :3] * scale * count
    return total


def constant_after() -> Tensor:
    total = zeros(3)
    scale = torch.tensor([1.0, 2.0, 3.0], device=DEVICE)
    for step in range(STEPS):
        y = product(step)
        count = torch.full((1,), step, device=DEVICE)
        total += y[0, :3] * scale * count
    return total


def resident() -> Tensor:
    total = zeros(1024)
    for step in range(STEPS):
        total += host_batches[0].to(DEVICE) @ weights[step]
    return total


def resident_after() -> Tensor:
    total = zeros(1024)
    table = host_batches[0].to(DEVICE)
    for step in range(STEPS):
        total += table @ weights[step]
    return total


def pageable() -> Tensor:
    total = zeros(1024)
    for step in range(STEPS):
        total += (host_batches[step % 4].to(DEVICE) @ weights)[0]
    return total


def pageable_after() -> Tensor:
    """Nothing writes to the pinned batches, so none has to wait for its copy."""
    total = zeros(1024)
    pinned = [batch.pin_memory() for batch in host_batches]
    for step in range(STEPS):
        total += (pinned[step % 4].to(DEVICE, non_blocking=True) @ weights)[0]
    return total


def mask() -> Tensor:
    total = zeros()
    for step in range(STEPS):
        y = product(step)[0]
        total += y[y > 0].sum()
    return total


def mask_after() -> Tensor:
    total = zeros()
    for step in range(STEPS):
        y = product(step)[0]
        total += torch.where(y > 0, y, 0).sum()
    return total


def nonzero() -> Tensor:
    total = zeros()
    for step in range(STEPS):
        y = product(step)[step]
        total += torch.nonzero(y > 0).sum()
    return total


def nonzero_after() -> Tensor:
    total = zeros()
    for step in range(STEPS):
        y = product(step)[step]
        total += torch.nonzero_static(y > 0, size=len(y)).clamp(min=0).sum()
    return total


def branch() -> Tensor:
    best = zeros()
    for step in range(STEPS):
        loss = product(step)[step].min()
        if loss < best:
            best = loss
    return best


def branch_after() -> Tensor:
    best = zeros()
    for step in range(STEPS):
        loss = product(step)[step].min()
        best = torch.where(loss < best, loss, best)
    return best


def item() -> float:
    total = 0.0
    for step in range(STEPS):
        total += product(step).sum().item()
    return total


def item_after() -> float:
    total = torch.zeros((), dtype=torch.float64, device=DEVICE)
    for step in range(STEPS):
        total += product(step).sum().detach()
    return float(total.item())


def part() -> float:
    return sum(float(product(step).cpu()[0].sum()) for step in range(STEPS))


def part_after() -> float:
    return sum(float(product(step)[0].cpu().sum()) for step in range(STEPS))


def download() -> float:
    return sum(float(product(step).cpu().numpy().max()) for step in range(STEPS))


def download_after() -> float:
    result = torch.empty(weights.shape, pin_memory=True)
    return sum(float(result.copy_(product(step)).numpy().max()) for step in range(STEPS))


def late_read() -> float:
    total = 0.0
    for step in range(STEPS):
        result = product(step).cpu()
        pairs.prepare_next()
        total += float(result.numpy().max())
    return total


def late_read_after() -> float:
    total = 0.0
    for step in range(STEPS):
        result = product(step).to("cpu", non_blocking=True)
        pairs.prepare_next()
        torch.cuda.current_stream().synchronize()
        total += float(result.numpy().max())
    return total


def small_operations(x: Tensor) -> Tensor:
    for _ in range(10):
        x = torch.sin(x) * 0.5 + x
    return x


@functools.cache
def compiled_operations() -> Any:
    return torch.compile(small_operations, mode="reduce-overhead")


def launches() -> Tensor:
    total = zeros(4096)
    for step in range(STEPS):
        total += small_operations(vectors[step % 8])
    return total


def launches_after() -> Tensor:
    total = zeros(4096)
    fixed_x = zeros(4096)
    small_operations(fixed_x)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        y = small_operations(fixed_x)
    for step in range(STEPS):
        fixed_x.copy_(vectors[step % 8])
        graph.replay()
        total += y
    return total


def launches_compiled() -> Tensor:
    total = zeros(4096)
    for step in range(STEPS):
        total += compiled_operations()(vectors[step % 8])
    return total


def new_training() -> tuple[Any, Any]:
    torch.manual_seed(1)
    model = torch.nn.Sequential(*[torch.nn.Linear(64, 64) for _ in range(6)]).to(DEVICE)
    return model, torch.optim.SGD(model.parameters(), lr=0.01)


def train(model: Any, optimizer: Any, batch: Tensor) -> None:
    optimizer.zero_grad()
    loss = model(batch.view(64, 64)).square().mean()
    loss.backward()
    optimizer.step()


def backward() -> Tensor:
    model, optimizer = new_training()
    for step in range(STEPS):
        train(model, optimizer, vectors[step % 8])
    return model[-1].bias.detach()


def backward_after() -> Tensor:
    first_steps = 3
    model, optimizer = new_training()
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        for step in range(first_steps):
            train(model, optimizer, vectors[step % 8])
    torch.cuda.current_stream().wait_stream(side)
    fixed_batch = zeros(4096)
    optimizer.zero_grad()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        train(model, optimizer, fixed_batch)
    for step in range(first_steps, STEPS):
        fixed_batch.copy_(vectors[step % 8])
        graph.replay()
    return model[-1].bias.detach()


@functools.cache
def language_model() -> Any:
    """A small one with random weights. Only this pair needs transformers."""
    import transformers

    torch.manual_seed(2)
    config = transformers.LlamaConfig(
        num_hidden_layers=4, hidden_size=128, intermediate_size=256, num_attention_heads=4, vocab_size=1000)
    return transformers.LlamaForCausalLM(config).to(DEVICE).eval()


def generate_tokens(**options: str) -> Tensor:
    prompt = torch.arange(3, 19, device=DEVICE).view(2, 8)
    return language_model().generate(
        prompt, min_new_tokens=100, max_new_tokens=100, do_sample=False, pad_token_id=0, **options)


def generate() -> Tensor:
    return generate_tokens()


def generate_after() -> Tensor:
    return generate_tokens(cache_implementation="static")


pairs.run("torch", globals(), lambda result: torch.as_tensor(result).cpu().numpy())
