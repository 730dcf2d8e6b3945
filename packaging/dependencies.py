"""What Ritornello needs, as installed in this environment. Run it to write constraints.txt after testing:

.venv/bin/python packaging/dependencies.py
"""

import tomllib
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

HERE = Path(__file__).resolve().parent
PROJECT = tomllib.loads((HERE.parent / "pyproject.toml").read_text("utf-8"))["project"]

_HEADER = "# The versions that the tests passed with. dependencies.py writes this file.\n"


def installed_for(requirements: Iterable[str]) -> dict[str, metadata.Distribution]:
    """These distributions and all that they need in turn, by name."""
    waiting, found, seen = [Requirement(text) for text in requirements], {}, set()
    while waiting:
        requirement = waiting.pop()
        name = canonicalize_name(requirement.name)
        found[name] = metadata.distribution(name)
        for extra in {"", *requirement.extras}:
            if (name, extra) not in seen:
                seen.add((name, extra))
                needs = map(Requirement, found[name].requires or ())
                waiting += [
                    need for need in needs if not need.marker or need.marker.evaluate({"extra": extra})
                ]
    return dict(sorted(found.items()))


def main() -> None:
    installed = installed_for([*PROJECT["dependencies"], *PROJECT["optional-dependencies"]["dev"]])
    # Without a local part such as +cpu, a pin admits each platform's build.
    pins = [f"{name}=={found.version.partition('+')[0]}\n" for name, found in installed.items()]
    (HERE / "constraints.txt").write_text(_HEADER + "".join(pins), "utf-8")


if __name__ == "__main__":
    main()
