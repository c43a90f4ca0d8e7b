"""Trains a classifier on batches from pageable memory, and fetches its loss and its predictions."""

import time

import torch
from torch.utils.data import DataLoader, TensorDataset


def train(model: torch.nn.Module, batches: DataLoader) -> float:
    """Returns the mean loss of one epoch."""
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    total = 0.0
    for inputs, labels in batches:
        inputs, labels = inputs.to("cuda"), labels.to("cuda")
        loss = torch.nn.functional.cross_entropy(model(inputs), labels)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        total += loss.item()
    return total / len(batches)


@torch.no_grad()
def count_correct(model: torch.nn.Module, batches: DataLoader) -> int:
    """Compares the predictions on the host."""
    return sum(int((model(inputs.to("cuda")).cpu().argmax(1) == labels).sum()) for inputs, labels in batches)


torch.manual_seed(0)
loader = DataLoader(TensorDataset(torch.randn(12800, 784), torch.randint(10, (12800,))), batch_size=64)
network = torch.nn.Sequential(torch.nn.Linear(784, 512), torch.nn.ReLU(), torch.nn.Linear(512, 10)).cuda()
train(network, loader)
start = time.perf_counter()
results = [(train(network, loader), count_correct(network, loader)) for _ in range(4)]
print(f"loss {results[-1][0]:.3f}, {results[-1][1]} correct, in {time.perf_counter() - start:.3f} s")
