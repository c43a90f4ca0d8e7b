"""Records the programs in programs/ on the model, and tries cuadvise's patches for them."""

import argparse
import re
from dataclasses import replace
from pathlib import Path

from manual.excerpts import stale_patch

from .harness.bench import Bench, Verdict, all_hold, count
from .harness.program import Program, read_files
from .harness.trial import Trial
from .harness.unedited import UneditedTrial

FOLDER = Path(__file__).resolve().parent / "programs"
PER_THREAD = "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1"
MARK = "// must change"
LIKELY_MARK = "// likely changes"
KEPT_MARK = "// must stay"
RUN_MARK = re.compile(r"// run: (\w+)")
LATE_FAULT_MARK = "fails late"
MUST_BE_PATCHED = ("idioms/", "faults/complex_kernel")
BEYOND_RUN = (
    "faults/rdtsc_timing",  # a stated limit: the processor's counter is read without a call
    "hazards/blas_on_ordinary_memory",  # the model's device says that it cannot use such memory
    "hazards/managed_device_copy",  # the model takes a managed variable for the device's alone
    "hazards/monitor_loads_past_cache",  # the model runs a kernel to its end when its stream is polled
    "traps/watchdog_kernel",  # the model runs a kernel to its end when its stream is polled
)


def with_its_build(program: Program) -> Program:
    match program.name:
        case "faults/async_becomes_wait":
            return replace(program, may_wait_longer=False)
        case "faults/build_macro":
            return replace(program, flags=(*program.flags, "-DONLINE"))
        case "faults/per_thread":
            return replace(program, unit_flags={"per_thread.cu": (PER_THREAD,)})
        case "faults/shared_library_source":
            return replace(program, only_units=("shared_library_source.cu", "solver.cu"),
                           sibling_units=("report.cu", "solver.cu"))
        case "loops/per_thread_default":
            return replace(program, flags=(*program.flags, PER_THREAD))
        case "idioms/kept_intermediates":
            return replace(program, only_units=("advance.cu", "main.cu"))
        case "unedited/waits":
            return replace(program, inputs=(0, 1, 2))
        case "threads/openmp":
            return replace(program, flags=(*program.flags, "-fopenmp"))
        case "idioms/extern_before_loop" | "loops/read_back_freed_out_of_sight":
            return replace(program, unit_flags={"library.cu": ("-g0",)})
    return program


def load(path: Path) -> Program:
    """A program is a file or a folder."""
    files = read_files(path) if path.is_dir() else {path.name: path.read_text()}
    for header in ("case.h", "kernels.cuh", "team.cuh", "solver.cuh", "steps.cuh"):
        if any(f'"{header}"' in text for text in files.values()):
            files[header] = (FOLDER / header).read_text()
    return with_its_build(Program(f"{path.parent.name}/{path.stem}", files, flags=("-O2",)))


def tempting_patch(name: str) -> Path:
    return FOLDER / f"{name}.diff"


def unchanged_marked_line(program: Program, patch: str, mark: str = MARK) -> str | None:
    marked = (line for text in program.files.values() for line in text.splitlines() if line.endswith(mark))
    return next((f"the patch leaves `{line.strip()}`" for line in marked if f"\n-{line}\n" not in patch),
                None)


def misjudged_line(program: Program, likely: str) -> str | None:
    for line in (line for text in program.files.values() for line in text.splitlines()):
        is_changed = f"\n-{line}\n" in likely
        if line.endswith(KEPT_MARK if is_changed else LIKELY_MARK):
            return f"the likely patch {'changes' if is_changed else 'leaves'} `{line.strip()}`"
    return None


def check_product(bench: Bench, trial: Trial, verdict: Verdict) -> None:
    is_loop = trial.program.name.startswith("loops/")
    bench.product.record(trial.binary, has_slow_launches=is_loop)
    has_mark = any(MARK in text for text in trial.program.files.values())
    must_be_patched = trial.program.name.startswith(MUST_BE_PATCHED) or (
        trial.program.name.startswith(("loops/", "threads/")) and has_mark)
    safe = bench.product.suggest(trial.binary.parent, allows_likely=False)
    if safe:
        verdict.tags.add("patched")
        found = trial.break_by_safe(safe)
        verdict.failure = (f"with the safe patch, {found}" if found
                           else unchanged_marked_line(trial.program, safe))
    elif must_be_patched:
        verdict.failure = "it gets no safe patch"
    verdict.failure = verdict.failure or stale_patch(trial.program.name, "safe", safe)
    if verdict.failure or must_be_patched:
        return
    likely = bench.product.suggest(trial.binary.parent, allows_likely=True)
    found = trial.break_by_likely(likely) if likely not in ("", safe) else None
    verdict.failure = f"with the likely patch, {found}" if found else misjudged_line(trial.program, likely)
    verdict.failure = verdict.failure or stale_patch(trial.program.name, "likely", likely)


def missing_deed(program: Program, said: list[str]) -> str | None:
    for name, text in program.files.items():
        for number, line in enumerate(text.splitlines(), 1):
            mark = RUN_MARK.search(line)
            if mark and not any(deed.startswith(f"{name}:{number}: {mark[1]} ") for deed in said):
                return f"`cuadvise run` leaves `{line.strip()}`"
    return None


def check_recorded_run(bench: Bench, trial: Trial, verdict: Verdict) -> None:
    bench.product.record(trial.binary, has_slow_launches=True)
    fails_late = any(LATE_FAULT_MARK in text for text in trial.program.files.values())
    unedited = UneditedTrial(trial, bench.product.run_settings(trial.binary.parent, []),
                             allows_late_faults=fails_late)
    verdict.failure = unedited.first_difference() or missing_deed(trial.program, unedited.said)


def check_hidden_printing(bench: Bench, trial: Trial, verdict: Verdict) -> None:
    if not UneditedTrial(trial, bench.run_settings, hides_printing=True).first_difference():
        verdict.failure = "the model does not show what a skipped wait does to a kernel's output"


def check_all(bench: Bench, trial: Trial, verdict: Verdict) -> None:
    if trial.program.name not in BEYOND_RUN:
        bench.check_under_run(trial, verdict)
    if not verdict.failure and trial.program.name.startswith("unedited/"):
        check_recorded_run(bench, trial, verdict)
    elif not verdict.failure and not bench.options.only_run:
        check_product(bench, trial, verdict)


def check_tempting(trial: Trial, verdict: Verdict) -> None:
    verdict.tags.add("patched")
    if not trial.break_by_safe(tempting_patch(trial.program.name).read_text(), "tempting"):
        verdict.failure = "the model does not show what the tempting edit breaks"


def judge(bench: Bench, program: Program) -> list[Verdict]:
    verdict = Verdict(program.name)
    with bench.trial(program, [verdict]) as trial:
        if bench.options.tempting:
            check_tempting(trial, verdict)
        elif bench.options.hide_printing:
            check_hidden_printing(bench, trial, verdict)
        else:
            check_all(bench, trial, verdict)
    return [verdict]


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--tempting", action="store_true",
                        help="test the model, not cuadvise: it has to catch each program's NAME.diff")
    parser.add_argument("--hide-printing", action="store_true",
                        help="test the model: it has to catch `cuadvise run` when that is told that no "
                             "kernel prints")
    parser.set_defaults(parse="with-toolkit")


def main(bench: Bench) -> bool:
    programs = [load(path) for path in sorted(FOLDER.glob("*/*")) if path.suffix != ".diff"]
    programs = [program for program in programs if bench.is_chosen(program.name)]
    if bench.options.tempting:
        programs = [program for program in programs if tempting_patch(program.name).exists()]
    verdicts = bench.judge_all(judge, programs)
    print(f"{count(verdicts, 'patched')} of {len(verdicts)} programs were patched, and `cuadvise run` "
          f"changed {count(verdicts, 'changed by run')}")
    return all_hold(verdicts)
