"""Each piece of advice for JAX, before and after. pairs.py says how to run it."""

import os
from typing import Any

import jax
import jax.numpy as jnp
import numpy

import pairs

Array = Any
STEPS = 300

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
random = numpy.random.default_rng(0)
table = random.standard_normal((1024, 1024), numpy.float32)
weights = jax.device_put(table / 32)
vectors = [jax.device_put(random.standard_normal(1024, numpy.float32)) for _ in range(8)]


def mask() -> Array:
    total = jnp.zeros(())
    for step in range(STEPS):
        y = vectors[step % 2]
        total += y[y > 0].sum()
    return total


def mask_after() -> Array:
    total = jnp.zeros(())
    for step in range(STEPS):
        y = vectors[step % 2]
        total += jnp.where(y > 0, y, 0).sum()
    return total


def round_trip() -> Array:
    y = weights
    for _ in range(STEPS):
        kept = numpy.asarray(jnp.tanh(y))
        y = jnp.dot(kept, weights)
    return y[0]


def round_trip_after() -> Array:
    y = weights
    for _ in range(STEPS):
        y = jnp.dot(jnp.tanh(y), weights)
    return y[0]


def constant() -> Array:
    total = jnp.zeros(1024)
    for step in range(STEPS):
        total += jnp.dot(table, vectors[step % 8])
    return total


def constant_after() -> Array:
    total = jnp.zeros(1024)
    on_gpu = jax.device_put(table)
    for step in range(STEPS):
        total += jnp.dot(on_gpu, vectors[step % 8])
    return total


def item() -> Array:
    return [float(jnp.dot(weights, weights).sum()) for _ in range(STEPS)]


def item_after() -> Array:
    return jax.device_get([jnp.dot(weights, weights).sum() for _ in range(STEPS)])


def small_operations(x: Array) -> Array:
    for _ in range(10):
        x = jnp.sin(x) * 0.5 + x
    return x


compiled_operations = jax.jit(small_operations)


def launches() -> Array:
    total = jnp.zeros(1024)
    for step in range(STEPS):
        total += small_operations(vectors[step % 8])
    return total


def launches_after() -> Array:
    total = jnp.zeros(1024)
    for step in range(STEPS):
        total += compiled_operations(vectors[step % 8])
    return total


pairs.run("jax", globals(), numpy.asarray)
