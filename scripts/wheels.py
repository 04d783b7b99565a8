"""Checks that the core dependencies resolve to wheels alone, on each system and Python that the README names.

It asks uv, since pip reads only this machine's markers.
"""

import os
import subprocess
import sys
from pathlib import Path

PYTHONS = {
    "x86_64-pc-windows-msvc": ("3.11", "3.12", "3.13", "3.14"),
    "aarch64-apple-darwin": ("3.11", "3.12", "3.13", "3.14"),
    "x86_64-apple-darwin": ("3.11", "3.12", "3.13"),
}
OLDEST_MACOS = "13.0"


def resolves(platform: str, python: str) -> bool:
    project = Path(__file__).parents[1] / "pyproject.toml"
    command = [sys.executable, "-m", "uv", "pip", "compile", project, "--only-binary", ":all:", "--no-annotate"]
    command += ["--python-platform", platform, "--python-version", python]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS}
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    numba = next((line for line in done.stdout.splitlines() if line.startswith("numba==")), "")
    print(f"{platform}, Python {python}: {done.stderr if done.returncode else f'wheels alone, with {numba}'}")
    return done.returncode == 0


if __name__ == "__main__":
    results = [resolves(platform, python) for platform, pythons in PYTHONS.items() for python in pythons]
    sys.exit(not all(results))
