"""Each piece of advice for CuPy, before and after. pairs.py says how to run it."""

from typing import Any

import cupy
import cupyx
import numpy

import pairs

Array = Any
STEPS = 300

random = numpy.random.default_rng(0)
table = random.standard_normal((1024, 1024), numpy.float32)
weights = cupy.asarray(table / 32)
vectors = list(cupy.asarray(random.standard_normal((8, 4096), numpy.float32)))


def product(step: int) -> Array:
    return weights @ weights * (1 + step % 7)


def round_trip() -> Array:
    y = weights
    for _ in range(STEPS):
        kept = cupy.asnumpy(cupy.tanh(y))
        y = cupy.asarray(kept) @ weights
    return y[0]


def round_trip_after() -> Array:
    y = weights
    for _ in range(STEPS):
        y = cupy.tanh(y) @ weights
    return y[0]


def constant() -> Array:
    total = cupy.zeros(1024)
    for step in range(STEPS):
        total += cupy.asarray(table) @ weights[step]
    return total


def constant_after() -> Array:
    total = cupy.zeros(1024)
    on_gpu = cupy.asarray(table)
    for step in range(STEPS):
        total += on_gpu @ weights[step]
    return total


def mask() -> Array:
    total = cupy.zeros(())
    for step in range(STEPS):
        y = product(step)[0]
        total += y[y > 0].sum()
    return total


def mask_after() -> Array:
    total = cupy.zeros(())
    for step in range(STEPS):
        y = product(step)[0]
        total += cupy.where(y > 0, y, 0).sum()
    return total


def item() -> float:
    total = 0.0
    for step in range(STEPS):
        total += float(product(step)[0].sum())
    return total


def item_after() -> float:
    total = cupy.zeros(())
    for step in range(STEPS):
        total += product(step)[0].sum()
    return float(total)


def part() -> float:
    return sum(float(product(step).get()[0].sum()) for step in range(STEPS))


def part_after() -> float:
    return sum(float(product(step)[0].get().sum()) for step in range(STEPS))


def pageable() -> float:
    return sum(float(product(step).get().max()) for step in range(STEPS))


def pageable_after() -> float:
    result = cupyx.empty_pinned(weights.shape, weights.dtype)
    return sum(float(product(step).get(out=result).max()) for step in range(STEPS))


def upload_each_step(batch: Array) -> float:
    """The sum's float() waits for the copy, so the next step may write to the batch."""
    batch[:] = table
    on_gpu = cupy.empty_like(weights)
    total = 0.0
    for step in range(STEPS):
        batch[:, 0] = step
        on_gpu.set(batch)
        total += float(on_gpu.sum())
    return total


def upload() -> float:
    return upload_each_step(numpy.empty(table.shape, table.dtype))


def upload_after() -> float:
    return upload_each_step(cupyx.empty_pinned(table.shape, table.dtype))


def synchronize() -> Array:
    total = cupy.zeros(1024)
    for step in range(STEPS):
        total += product(step)[0]
        cupy.cuda.Device().synchronize()
    return total


def synchronize_after() -> Array:
    total = cupy.zeros(1024)
    for step in range(STEPS):
        total += product(step)[0]
    return total


def small_operations(x: Array) -> Array:
    for _ in range(10):
        x = cupy.sin(x) * 0.5 + x
    return x


fused_operations = cupy.fuse(small_operations)


def launches() -> Array:
    total = cupy.zeros(4096)
    for step in range(STEPS):
        total += small_operations(vectors[step % 8])
    return total


def launches_after() -> Array:
    total = cupy.zeros(4096)
    for step in range(STEPS):
        total += fused_operations(vectors[step % 8])
    return total


def launches_graph() -> Array:
    """A graph keeps using its temporary arrays, so they come from a pool that nothing else draws on."""
    pool = cupy.cuda.MemoryPool()
    with cupy.cuda.Stream() as stream:
        total = cupy.zeros(4096)
        fixed_x = cupy.zeros_like(vectors[0])
        with cupy.cuda.using_allocator(pool.malloc):
            small_operations(fixed_x)
            stream.begin_capture()
            y = small_operations(fixed_x)
            graph = stream.end_capture()
        for step in range(STEPS):
            fixed_x[:] = vectors[step % 8]
            graph.launch()
            total += y
        stream.synchronize()
    return total


pairs.run("cupy", globals(), cupy.asnumpy)
