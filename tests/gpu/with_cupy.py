"""A CuPy loop that uploads the same table at every step."""

import cupy
import numpy


def look_up(steps: int) -> int:
    """Returns the sum of one entry for each step."""
    table = numpy.arange(1 << 22, dtype=numpy.int32)
    on_device = cupy.empty(table.shape, dtype=table.dtype)
    total = cupy.zeros(1, dtype=cupy.int64)
    for step in range(steps):
        on_device.set(table)  # //! copy.duplicate
        total += on_device[step]
    return int(total[0])


print(f"total {look_up(40)}")
