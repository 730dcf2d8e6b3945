"""Damages sample files at random. Each must end in a result that can be saved, or in a clear error.

python -m tests.formats.fuzzing ROUNDS [SEED]
"""

import json
import random
import sys
import tempfile
from pathlib import Path

from ritornello.errors import FormatError
from ritornello.formats import catalogue, jams
from ritornello.formats.writing import Media
from ritornello.resources import default_scheme
from tests.formats.making import example, labels, read
from tests.formats.test_reading import SAMPLES

PIECES = [
    *(bytes([byte]) for byte in b"\t\n\r ,;\"'\\-.:#()<>{}[]=&\0\xff\xe9"),
    *(
        text.encode()
        for text in ("0", "1", "1e999", "9" * 400, "NaN", "end", "V1", "CSLoop1", "٣", "²", "\u2028")
    ),
]
JSON_VALUES = [
    None,
    True,
    -1,
    0,
    1.5,
    1e308,
    10**400,
    float("nan"),
    "",
    "x",
    "\ud800",
    [],
    [[]],
    [1, 2],
    {},
    {"a": []},
]


def seeds():
    written = (known.module.write(example(), Media()) for known in catalogue.WRITABLE)
    typed = (
        "0\tA, a, (sax\n4\tb, sax)\n9\tEnd",
        "t;beat\n0,5;1\n1,0;2\n",
        "time,label,lane\n0,a,x\n1:02,end,x\n",
    )
    return [*written, *(text.encode() for text in (*SAMPLES.values(), *typed))]


def damaged_bytes(content, rng):
    for _ in range(rng.randint(1, 4)):
        start = rng.randrange(len(content) + 1)
        end = start + rng.choice((0, 0, 1, 1, 3, 20, 10_000))
        elsewhere = content[rng.randrange(len(content) + 1) :][: rng.randint(1, 40)]
        content = (
            content[:start]
            + rng.choice([b"", elsewhere, rng.choice(PIECES), rng.choice(PIECES)])
            + content[end:]
        )
    return content


def damaged_json(content, rng):
    """Still JSON, so that the damage reaches past the parser."""
    document = json.loads(content)
    for _ in range(rng.randint(1, 3)):
        parent = document
        while True:
            key = rng.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
            if not (isinstance(parent[key], dict | list) and parent[key] and rng.random() < 0.85):
                break
            parent = parent[key]
        if isinstance(parent, dict) and rng.random() < 0.2:
            key = rng.choice(
                ["extra", "unsure", "metres", "anchors", "rejected", "sandbox", "curator", "annotator"]
            )
        parent[key] = json.loads(json.dumps(rng.choice(JSON_VALUES)))
    return json.dumps(document).encode()


def fuzz(folder, *, rounds, seed):
    """Returns how many files were read, and how many refused."""
    rng, samples, scheme, results = random.Random(seed), seeds(), default_scheme(), 0
    for _ in range(rounds):
        content = (
            damaged_json(samples[0], rng) if rng.random() < 0.2 else damaged_bytes(rng.choice(samples), rng)
        )
        path = folder / f"fuzzed{rng.choice(('.txt', '.txt', '.csv', '.lab', '.beats'))}"
        path.write_bytes(content)
        forced = rng.choice(catalogue.FORMATS).name if rng.random() < 0.1 else None
        try:
            annotation = read(path, format=forced).annotation
        except FormatError as error:
            assert str(error).startswith(str(path))
        else:
            results += 1
            assert labels(jams.from_bytes(jams.to_bytes(annotation), scheme=scheme)) == labels(annotation)
            rng.choice(catalogue.WRITABLE).module.write(annotation, Media())
    return results, rounds - results


if __name__ == "__main__":
    scratch = Path(tempfile.mkdtemp())
    print(f"The last input is in {scratch}.")
    print("Read, refused:", fuzz(scratch, rounds=int(sys.argv[1]), seed=sys.argv[-1]))
