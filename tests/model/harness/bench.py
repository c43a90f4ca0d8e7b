"""What all commands share: their options, the tools, and running many trials at once."""

import argparse
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TypeVar

from .compiler import Compiler
from .product import Product
from .program import Program, Trouble
from .trial import Trial
from .unedited import UneditedTrial

Item = TypeVar("Item")


@dataclass
class Verdict:
    name: str
    # What is wrong, if anything is.
    failure: str | None = None
    # For the summary to count.
    tags: set[str] = field(default_factory=set)


@dataclass
class Bench:
    options: argparse.Namespace
    folder: Path
    compiler: Compiler
    product: Product
    # With these, `cuadvise run` tries each fix at every call.
    run_settings: dict[str, str]

    @contextmanager
    def trial(self, program: Program, verdicts: list[Verdict]) -> Iterator[Trial]:
        """Trouble goes into the first verdict. With --keep, a folder stays if it failed or was asked for."""
        folder = self.folder / re.sub(r"\W+", "_", program.name)
        shutil.rmtree(folder, ignore_errors=True)
        try:
            yield Trial(self.compiler, program, folder)
        except Trouble as trouble:
            verdicts[0].failure = f"in {folder.name}, {trouble}"
            verdicts[0].tags.add("trouble")
        has_failed = any(verdict.failure for verdict in verdicts)
        if not (self.options.keep and (has_failed or self.options.names)):
            shutil.rmtree(folder)

    def check_under_run(self, trial: Trial, verdict: Verdict) -> None:
        unedited = UneditedTrial(trial, self.run_settings)
        verdict.failure = unedited.first_difference()
        if unedited.has_changed_calls:
            verdict.tags.add("changed by run")

    def judge_all(self, judge: Callable[["Bench", Item], list[Verdict]],
                  items: Iterable[Item]) -> list[Verdict]:
        verdicts = []
        with ProcessPoolExecutor(self.options.jobs) as pool:
            for verdict in chain.from_iterable(pool.map(partial(judge, self), items)):
                if verdict.failure:
                    print(f"{verdict.name}: {verdict.failure}", flush=True)
                verdicts.append(verdict)
        return verdicts

    def is_chosen(self, name: str) -> bool:
        return not self.options.names or any(word in name for word in self.options.names)


def count(verdicts: list[Verdict], *tags: str) -> int:
    return sum(verdict.tags.issuperset(tags) for verdict in verdicts)


def all_hold(verdicts: list[Verdict]) -> bool:
    failures = sum(verdict.failure is not None for verdict in verdicts)
    print(f"{len(verdicts) - failures} hold, {failures} do not")
    return failures == 0 and len(verdicts) > 0


def add_options(parser: argparse.ArgumentParser) -> None:
    toolkit = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"))
    parser.add_argument("names", nargs="*", help="only the programs whose name holds one of these words")
    parser.add_argument("--build", type=Path, default=Path("build/release"), help="the build with the model")
    parser.add_argument("--cuadvise", type=Path, help="the command to test (default: that of the build)")
    parser.add_argument("--toolkit-headers", type=Path, default=toolkit / "include")
    parser.add_argument("--parse", choices=("with-toolkit", "without-toolkit"))
    parser.add_argument("--only-run", action="store_true", help="try only `cuadvise run`, and no patch")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep programs that fail or are named")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))


@contextmanager
def open_bench(options: argparse.Namespace) -> Iterator[Bench]:
    libraries = options.build.resolve() / "tests/model"
    command = (options.cuadvise or options.build / "bin/cuadvise").resolve()
    with tempfile.TemporaryDirectory(prefix="cuadvise-model-") as name:
        scratch = Path(name).resolve()
        product = Product(command, libraries, scratch / "cache", options.parse == "with-toolkit")
        yield Bench(options, options.keep.resolve() if options.keep else scratch,
                    Compiler(libraries, options.toolkit_headers.resolve(), scratch / "precompiled"),
                    product, product.run_settings(scratch, ["--everywhere"]))
