"""A training loop that fetches its loss at every step."""

import time

import torch


def prepare_next_batch() -> None:
    """Stands for loading data: host work that the GPU does not need to wait for."""
    time.sleep(0.002)


def train(steps: int) -> float:
    """Returns the mean loss."""
    torch.manual_seed(0)
    layers = [torch.nn.Linear(4096, 4096), torch.nn.ReLU(), torch.nn.Linear(4096, 1)]
    model = torch.nn.Sequential(*layers).cuda()
    optimizer = torch.optim.SGD(model.parameters(), lr=1e-4)
    inputs = torch.randn(4096, 4096, device="cuda")
    total = 0.0
    for _ in range(steps):
        prepare_next_batch()
        loss = model(inputs).square().mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        total += loss.item()  # //! sync.readback
    return total / steps


print(f"mean loss {train(40):.3f}")
