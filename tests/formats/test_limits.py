import gzip
import subprocess
import sys

import pytest

from ritornello.formats import limits
from tests.formats.fuzzing import fuzz

CAPPED = """
import resource, sys
from pathlib import Path
from ritornello.errors import FormatError
from tests.formats.making import read
mapped = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (mapped + (600 << 20),) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
for name in sys.argv[1:]:
    try:
        read(Path(name))
    except FormatError as error:
        print(error)
"""

ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))


def hostile_files():
    return {
        "entities": (f'<!DOCTYPE sv [<!ENTITY e0 "ha">{ENTITIES}]><sv>&e12;</sv>', "declares entities"),
        "outside": ('<!DOCTYPE sv [<!ENTITY e SYSTEM "secret.txt">]><sv>&e;</sv>', "declares entities"),
        "defaults": (
            f'<!DOCTYPE sv [<!ATTLIST a b CDATA "{"x" * 4000}">]><sv>{"<a/>" * 9999}</sv>',
            "declares",
        ),
        "deep-xml": ("<sv>" + "<a>" * 100_000, "nested XML"),
        "many-tags": ("<sv>" + "<a/>" * limits.TAGS, "XML tags"),
        "deep-json": ('{"annotations": ' + "[" * 100_000, "nested more than"),
        "quite-deep-json": ('{"annotations": [], "sandbox": {"a": ' + "[" * 99 + "]" * 99 + "}}", "nested"),
        "many-lists": ('{"annotations": [' + "[]," * limits.CONTAINERS + "[]]}", "objects and lists"),
        "long-number": ('{"annotations": ' + "9" * 100_000 + "}", "too long"),
        "many-lines": ("0 1 a\n" * (2 * limits.ROWS + 1), "lines"),
        "many-lanes": ("start,end,label,lane\n" + "".join(f"0,1,a,{n}\n" for n in range(2000)), "lanes"),
        "many-tiers": ('"ooTextFile" "TextGrid" 0 1 1e300', "tiers"),
        "bomb": (gzip.compress(bytes(16 << 20), 1) * 256, "at most 128 MB"),
    }


@pytest.mark.skipif(sys.platform != "linux", reason="The caps are Linux's")
def test_files_past_the_limits_are_refused_under_a_cap_on_memory_and_time(tmp_path, pytestconfig):
    causes = {}
    for name, (content, cause) in hostile_files().items():
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        causes[tmp_path / name] = cause
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    causes[tmp_path / "huge"] = "at most 128 MB"
    command = [sys.executable, "-c", CAPPED, *causes]
    done = subprocess.run(command, capture_output=True, text=True, cwd=pytestconfig.rootpath)
    assert (done.returncode, done.stderr) == (0, "")
    for (path, cause), message in zip(causes.items(), done.stdout.splitlines(), strict=True):
        assert message.startswith(f"{path}: ") and cause in message


def test_damaged_files_end_in_a_result_or_a_clear_error(tmp_path):
    results, refusals = fuzz(tmp_path, rounds=1000, seed=1)
    assert min(results, refusals) > 100
