"""cuadvise, used as a user would."""

import os
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .program import Trouble

PATIENCE_SECONDS = 300
# A sanitized cuadvise has to accept preloaded libraries.
SANITIZER_OPTIONS = "verify_asan_link_order=0"


@dataclass
class Product:
    command: Path
    libraries: Path
    cache: Path
    parses_with_toolkit: bool

    def run(self, arguments: list[str], folder: Path, variables: dict[str, str]) -> str:
        environment = {**os.environ, "XDG_CACHE_HOME": str(self.cache), "ASAN_OPTIONS": SANITIZER_OPTIONS,
                       **variables}
        try:
            result = subprocess.run([self.command, *arguments], cwd=folder, env=environment, text=True,
                                    stdin=subprocess.DEVNULL, capture_output=True, timeout=PATIENCE_SECONDS,
                                    check=False)
        except subprocess.TimeoutExpired as error:
            raise Trouble(f"cuadvise {arguments[0]} hangs") from error
        if result.returncode != 0:
            raise Trouble(f"cuadvise {arguments[0]} ends with {result.returncode}:\n{result.stderr[-2000:]}")
        return result.stdout

    def record(self, binary: Path, has_slow_launches: bool = False) -> None:
        """The model opens guarded pages for its work, which it could not do with protection keys."""
        model = str(self.libraries / "libcuda.so.1")
        variables = {"CUADVISE_CUPTI": model, "CUADVISE_NO_PROTECTION_KEYS": "1"}
        if has_slow_launches:
            variables["CUDA_MODEL_SLOW_LAUNCHES"] = "1"
        self.cache.mkdir(exist_ok=True)
        if not any(self.cache.glob("cuadvise/costs-" + "?" * 16)):
            # The calibration has to find the model, and read its clock. That misdates the recording.
            self.run(["record", f"./{binary.name}"], binary.parent, variables | {"LD_PRELOAD": model})
        self.run(["record", f"./{binary.name}"], binary.parent, variables)

    def run_settings(self, folder: Path, options: list[str]) -> dict[str, str]:
        """The variables with which a program runs as it does under `cuadvise run`."""
        words = shlex.split(self.run(["run", "--environment", *options], folder, {}))
        return {name: value for name, _, value in (word.partition("=") for word in words[1::2])}

    def suggest(self, folder: Path, allows_likely: bool) -> str:
        arguments = ["suggest", "--patch", *(["--likely"] if allows_likely else [])]
        if self.parses_with_toolkit:
            return self.run(arguments, folder, {})
        return self.run(arguments, folder,
                        {"LD_PRELOAD": str(self.libraries / "libhide_toolkit.so")})
