"""Runs the habits of one framework. Each is a function NAME, with its fixes in NAME_after and the like.

Without an argument, each habit runs once, which suits `cuadvise record`. With one, each habit and each fix
is timed after a first run, and the fix has to return what the habit did.
"""

import sys
import time
import traceback
from typing import Any, Callable

import numpy

Function = Callable[[], Any]
FIX_ENDINGS = ("_after", "_compiled", "_graph")


def prepare_next() -> None:
    """Stands for host work that needs nothing from the GPU."""
    end = time.perf_counter() + 200e-6
    while time.perf_counter() < end:
        pass


def measure(function: Function, fetch: Callable[[Any], Any], rounds: int) -> tuple[Any, float]:
    """Returns the last round's result on the host, and its milliseconds."""
    for _ in range(rounds):
        begun = time.perf_counter()
        result = numpy.array(fetch(function()))
        milliseconds = (time.perf_counter() - begun) * 1e3
    return result, milliseconds


def try_habit(framework: str, name: str, functions: dict[str, Any], fetch: Callable[[Any], Any]) -> bool:
    """Returns whether all its fixes gave its result."""
    compares = len(sys.argv) > 1
    expected, milliseconds = measure(functions[name], fetch, 2 if compares else 1)
    print(f"{framework} {name} {milliseconds:.1f} ms", flush=True)
    all_agree = True
    for fix in (name + ending for ending in FIX_ENDINGS if compares and name + ending in functions):
        result, milliseconds = measure(functions[fix], fetch, 2)
        agrees = result.shape == expected.shape and numpy.allclose(result, expected, rtol=1e-3, atol=1e-3)
        print(f"{framework} {fix} {milliseconds:.1f} ms, {'same' if agrees else 'OTHER'} result", flush=True)
        all_agree = all_agree and agrees
    return all_agree


def run(framework: str, functions: dict[str, Any], fetch: Callable[[Any], Any]) -> None:
    """`fetch` waits for a result and brings it to the host. A habit that fails does not stop the others."""
    failures = 0
    for name in [name for name in functions if name + "_after" in functions]:
        try:
            failures += not try_habit(framework, name, functions, fetch)
        except Exception:
            traceback.print_exc()
            failures += 1
    sys.exit(1 if failures else 0)
