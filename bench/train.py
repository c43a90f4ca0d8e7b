"""A small PyTorch training loop. Prints its time after a warm-up, and its peak memory."""
import resource
import time

import torch


def main() -> None:
    torch.manual_seed(0)
    layers = [torch.nn.Sequential(torch.nn.Linear(1024, 1024), torch.nn.ReLU()) for _ in range(8)]
    model = torch.nn.Sequential(*layers).cuda()
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    batches = [torch.randn(256, 1024) for _ in range(8)]

    def train(steps: int) -> None:
        for step in range(steps):
            batch = batches[step % len(batches)].cuda()
            optimizer.zero_grad()
            loss = (model(batch) - batch).square().mean()
            loss.backward()
            optimizer.step()
            loss.item()

    train(20)
    start = time.perf_counter()
    train(300)
    print("result", time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)


if __name__ == "__main__":
    main()
