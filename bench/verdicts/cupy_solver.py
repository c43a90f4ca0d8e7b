"""Solves a 1D Laplacian by conjugate gradients in CuPy, with its scalars on the host."""

import time

import cupy
import numpy


def laplacian(vector: cupy.ndarray) -> cupy.ndarray:
    """Returns the matrix times the vector."""
    result = 2 * vector
    result[1:] -= vector[:-1]
    result[:-1] -= vector[1:]
    return result


def solve(right_side: numpy.ndarray, most_steps: int) -> numpy.ndarray:
    """Returns the solution so far."""
    residual = cupy.asarray(right_side)
    direction = residual.copy()
    solution = cupy.zeros_like(residual)
    norm = float(residual @ residual)
    for _ in range(most_steps):
        product = laplacian(direction)
        step = norm / float(direction @ product)
        solution += step * direction
        residual -= step * product
        previous_norm, norm = norm, float(residual @ residual)
        if norm < 1e-20:
            break
        direction = residual + norm / previous_norm * direction
    return solution.get()


values = numpy.random.default_rng(0).random(1 << 16)
solve(values, 2)
start = time.perf_counter()
print(f"sum {solve(values, 3000).sum():.6e} in {time.perf_counter() - start:.3f} s")
