"""Prints pip constraints that pin each dependency, and those of the users' extras, to its declared minimum."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
extras = (project["optional-dependencies"][extra] for extra in ("embed", "llm", "parquet", "dask", "deck", "spss"))
for requirement in sorted(set(project["dependencies"]).union(*extras)):
    if ">=" in requirement:  # others are ceilings for one platform
        name, floor = re.sub(r"\[.*\]", "", requirement).split(">=")
        print(f"{name}=={floor}")
