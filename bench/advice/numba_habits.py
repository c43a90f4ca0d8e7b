"""Each piece of advice for Numba, before and after. pairs.py says how to run it."""

from typing import Any

import numpy
from numba import cuda

import pairs

Array = Any
STEPS = 300
SIZE = 1 << 20
GRID = (SIZE // 256, 256)

table = (numpy.arange(SIZE) % 7).astype(numpy.float32)
batches = [table + number for number in range(4)]
table_on_gpu = cuda.to_device(table)


def add_elements(a: Array, b: Array) -> None:
    i = cuda.grid(1)
    a[i] += b[i]


def add_elements_repeatedly(a: Array, b: Array, times: int) -> None:
    i = cuda.grid(1)
    for _ in range(times):
        a[i] += b[i]


def note_element(log: Array, step: int, a: Array) -> None:
    log[step] = a[1]


add = cuda.jit(add_elements)
add_repeatedly = cuda.jit(add_elements_repeatedly)
note = cuda.jit(note_element)


def new_sums() -> Array:
    return cuda.to_device(numpy.zeros_like(table))


def host_arrays() -> Array:
    sums = numpy.zeros_like(table)
    for _ in range(STEPS):
        add[GRID](sums, table)
    return sums


def host_arrays_after() -> Array:
    sums = numpy.zeros_like(table)
    a, b = cuda.to_device(sums), cuda.to_device(table)
    for _ in range(STEPS):
        add[GRID](a, b)
    return a.copy_to_host(sums)


def round_trip() -> Array:
    sums = new_sums()
    for _ in range(STEPS):
        kept = sums.copy_to_host()
        sums = cuda.to_device(kept)
        add[GRID](sums, table_on_gpu)
    return sums.copy_to_host()


def round_trip_after() -> Array:
    sums = new_sums()
    for _ in range(STEPS):
        add[GRID](sums, table_on_gpu)
    return sums.copy_to_host()


def constant() -> Array:
    sums = new_sums()
    for _ in range(STEPS):
        add[GRID](sums, cuda.to_device(table))
    return sums.copy_to_host()


def constant_after() -> Array:
    sums = new_sums()
    on_gpu = cuda.to_device(table)
    for _ in range(STEPS):
        add[GRID](sums, on_gpu)
    return sums.copy_to_host()


def buffers() -> Array:
    sums = new_sums()
    for step in range(STEPS):
        add[GRID](sums, cuda.to_device(batches[step % 4]))
    return sums.copy_to_host()


def buffers_after() -> Array:
    sums = new_sums()
    on_gpu = cuda.device_array_like(batches[0])
    for step in range(STEPS):
        on_gpu.copy_to_device(batches[step % 4])
        add[GRID](sums, on_gpu)
    return sums.copy_to_host()


def item() -> Array:
    sums = new_sums()
    log = numpy.empty(STEPS, numpy.float32)
    for step in range(STEPS):
        add[GRID](sums, table_on_gpu)
        log[step] = sums[1]
    return log


def item_after() -> Array:
    sums = new_sums()
    log = cuda.device_array(STEPS, numpy.float32)
    for step in range(STEPS):
        add[GRID](sums, table_on_gpu)
        note[1, 1](log, step, sums)
    return log.copy_to_host()


def pageable() -> float:
    sums = new_sums()
    total = 0.0
    for _ in range(STEPS):
        add[GRID](sums, table_on_gpu)
        total += float(sums.copy_to_host().max())
    return total


def pageable_after() -> float:
    sums = new_sums()
    result = cuda.pinned_array(sums.shape, sums.dtype)
    total = 0.0
    for _ in range(STEPS):
        add[GRID](sums, table_on_gpu)
        total += float(sums.copy_to_host(result).max())
    return total


def synchronize() -> Array:
    sums = new_sums()
    for _ in range(STEPS):
        add_repeatedly[GRID](sums, table_on_gpu, 20)
        cuda.synchronize()
    return sums.copy_to_host()


def synchronize_after() -> Array:
    sums = new_sums()
    for _ in range(STEPS):
        add_repeatedly[GRID](sums, table_on_gpu, 20)
    return sums.copy_to_host()


def launches() -> Array:
    sums = new_sums()
    for _ in range(10 * STEPS):
        add[GRID](sums, table_on_gpu)
    return sums.copy_to_host()


def launches_after() -> Array:
    sums = new_sums()
    add_repeatedly[GRID](sums, table_on_gpu, 10 * STEPS)
    return sums.copy_to_host()


pairs.run("numba", globals(), lambda result: result)
