"""Generates programs, records them on the model, and tries cuadvise's safe patches on other inputs."""

import argparse
from collections import Counter

from model.harness.bench import Bench, Verdict, all_hold, count
from model.harness.runs import WITHOUT_POOLS, Condition, conditions, difference, run
from model.harness.trial import Trial

from .bundles import INPUTS, MAIN_FILE, Bundle, bundle, outputs_by_program, texts_by_program
from .composer import Sketch, compose


def patched_files(bench: Bench, trial: Trial, programs: Bundle) -> dict[str, str]:
    if bench.options.plant == "tempting":
        return programs.files(is_tempted=True)
    bench.product.record(trial.binary)
    allows_likely = bench.options.likely or bench.options.plant == "likely"
    patch = bench.product.suggest(trial.binary.parent, allows_likely)
    return trial.apply(patch, "patched") if patch else trial.program.files


def culprits(names: list[str], original: bytes, patched: bytes, found: str) -> dict[str, str]:
    """What each program does wrong. Those after one that did not reach its end cannot be judged."""
    before, after = outputs_by_program(original), outputs_by_program(patched)
    wrongs = {name: "the output differs" for name in after if before.get(name) != after[name]}
    wrongs |= {name: found for name in names[len(after):][:1]}
    return wrongs or {names[0]: found}


def compare(trial: Trial, files: dict[str, str], tried: list[Condition],
            verdicts: dict[str, Verdict]) -> None:
    original = trial.binary
    patched = trial.build_patched(files, "patched")
    for condition in tried:
        before, after = trial.outcome(original, condition), run(patched, condition)
        found = difference(trial.program, before, after)
        wrongs = culprits(list(verdicts), before.output, after.output, found) if found else {}
        for name, wrong in wrongs.items():
            if not verdicts[name].failure:
                verdicts[name].failure = f"in {trial.folder.name}, {wrong}: {condition}"
                verdicts[name].tags.add("broken" if condition.has_pools else "broken without pools")


def has_races(programs: Bundle) -> bool:
    return any(sketch.values_of("races") for sketch in programs.sketches)


def check(bench: Bench, trial: Trial, programs: Bundle, verdicts: dict[str, Verdict]) -> None:
    files = patched_files(bench, trial, programs)
    if files == trial.program.files:
        return
    before, after = (texts_by_program(texts[MAIN_FILE]) for texts in (trial.program.files, files))
    for name, verdict in verdicts.items():
        if before[name] != after[name]:
            verdict.tags.add("patched")
    tried = conditions((0,)) if bench.options.likely else [*conditions(INPUTS), WITHOUT_POOLS]
    compare(trial, files, tried, verdicts)
    if not has_races(programs):
        trial.check_original(INPUTS)


def first_verdict(sketch: Sketch) -> Verdict:
    kinds = {f"kind {kind}" for kind in sketch.values_of("kind") or {"plain"}}
    return Verdict(sketch.name, tags={"hazard", *kinds} if sketch.has_hazard else {"harmless"})


def judge(bench: Bench, programs: Bundle) -> list[Verdict]:
    verdicts = {sketch.name: first_verdict(sketch) for sketch in programs.sketches}
    with bench.trial(programs.program(), list(verdicts.values())) as trial:
        first = verdicts[programs.sketches[0].name]
        if not bench.options.plant and not has_races(programs):
            bench.check_under_run(trial, first)
        if not bench.options.only_run:
            check(bench, trial, programs, verdicts)
        if bench.options.plant == "tempting":
            for sketch in programs.sketches:
                expect_caught_if_hazardous(sketch, verdicts[sketch.name])
    return list(verdicts.values())


def expect_caught_if_hazardous(sketch: Sketch, verdict: Verdict) -> None:
    if sketch.has_hazard:
        parts = "; ".join(part.name for part in sketch.parts)
        verdict.failure = None if "broken" in verdict.tags else f"its hazard does not show ({parts})"


def summarize(verdicts: list[Verdict]) -> None:
    for tag, title in (("harmless", "without a hazard"), ("hazard", "with a hazard")):
        print(f"{count(verdicts, tag)} programs {title}: {count(verdicts, tag, 'patched')} were patched, "
              f"{count(verdicts, tag, 'broken')} broken, and {count(verdicts, tag, 'broken without pools')} "
              "more broken on a device without pools")
    print(f"`cuadvise run` changed the calls of {count(verdicts, 'changed by run')} executables")
    kinds = Counter(tag for verdict in verdicts for tag in verdict.tags if tag.startswith("kind "))
    for kind, programs in sorted(kinds.items()):
        print(f"    {kind.removeprefix('kind ')}: {count(verdicts, kind, 'broken')} of {programs} broken")


def patches_enough(verdicts: list[Verdict], least_percent: int) -> bool:
    is_enough = 100 * count(verdicts, "harmless", "patched") >= least_percent * count(verdicts, "harmless")
    if not is_enough:
        print(f"Fewer than {least_percent}% of the programs without a hazard were patched")
    return is_enough


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--first", type=int, default=1, help="the first program's seed")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--together", type=int, default=4, help="the most programs in one executable")
    parser.add_argument("--least-patched", type=int, default=0, metavar="PERCENT",
                        help="of the programs without a hazard")
    parser.add_argument("--likely", action="store_true", help="try --likely patches, on the recorded input")
    parser.add_argument("--plant", choices=("tempting", "likely"),
                        help="test the check: it has to catch the tempting edit of each program with a "
                             "hazard and of no other, or some of the --likely patches")
    parser.set_defaults(parse="without-toolkit")


def main(bench: Bench) -> bool:
    """Programs that are named by their seeds are built alone."""
    options = bench.options
    seeds = [int(name) for name in options.names] or range(options.first, options.first + options.count)
    bundles = bundle([compose(seed) for seed in seeds], 1 if options.names else options.together)
    verdicts = bench.judge_all(judge, bundles)
    summarize(verdicts)
    if options.plant == "likely":
        return count(verdicts, "hazard", "broken") > 0 and count(verdicts, "trouble") == 0
    return all_hold(verdicts) & patches_enough(verdicts, options.least_patched)
