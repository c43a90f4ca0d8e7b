#!/usr/bin/env python3
"""Runs programs and their patched forms on a model of CUDA. model/README.md has examples."""

import argparse
import sys

sys.dont_write_bytecode = True

from generated import campaign  # noqa: E402
from model import edit_cases, recorded_programs, rules  # noqa: E402
from model.harness import bench  # noqa: E402

COMMANDS = {"edits": edit_cases, "programs": recorded_programs, "generated": campaign, "rules": rules}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    for name, module in COMMANDS.items():
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        bench.add_options(command)
        module.add_options(command)
    options = parser.parse_args()
    with bench.open_bench(options) as opened:
        return 0 if COMMANDS[options.command].main(opened) else 1


if __name__ == "__main__":
    sys.exit(main())
