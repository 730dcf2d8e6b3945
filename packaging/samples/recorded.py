"""Writes sample_projects/second-birth: a recording from Debian, and two of the program's readings of it.

    python packaging/samples/recorded.py

It runs on Debian, whose package it downloads, after `ritornello models get voice`.
"""

import shutil
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

from example_project import start_afresh, write_examples

from ritornello.analysis.features import features_of
from ritornello.analysis.pipeline import analyse
from ritornello.analysis.suggestions.analysis import analyse_bars
from ritornello.analysis.suggestions.draft import suggest
from ritornello.model import review
from ritornello.model.annotation import Annotation
from ritornello.project.cache import Cache
from ritornello.resources import default_scheme

PACKAGE = "marsshooter-data"
RECORDING = "usr/share/games/marsshooter/audio/music/08_second_birth.ogg"

README = """\
# Second Birth

A song by Obsidian Shell, from the album *Angelic Asylum*. Copyright 2011 Obsidian Shell, under
[CC BY-SA 3.0](https://creativecommons.org/licenses/by-sa/3.0/). The file is `08_second_birth.ogg` from
Debian's `marsshooter-data`, renamed and otherwise unchanged. Ritornello's MIT licence doesn't cover it, and
the band has no connection with Ritornello.

Both annotations are examples made by a program, `packaging/samples/recorded.py`, not by people. Nobody has
checked them by ear, so expect mistakes to mend.

| Annotator | What it is |
|---|---|
| `example-a` | Ritornello's own bars and suggestions, with the voice model, all accepted. |
| `example-b` | The same bars, with finer suggestions and without the voice model. |
"""


def without_labels(draft: Annotation) -> Annotation:
    return replace(Annotation.blank(default_scheme(), draft.duration), grid=draft.grid)


def accepted(draft: Annotation) -> Annotation:
    scheme, blank = default_scheme(), without_labels(draft)
    return review.accept(blank, scheme, review.pending(blank, scheme, draft))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["apt-get", "download", PACKAGE], cwd=folder, check=True)
        subprocess.run(["dpkg-deb", "-x", next(Path(folder).glob("*.deb")), folder], check=True)
        audio = start_afresh("second-birth") / "second-birth.ogg"
        shutil.copyfile(Path(folder, RECORDING), audio)
    cache = Cache.default()
    sound = cache.sound(audio)
    learned = analyse(sound, tracker="built-in", cache=cache)
    bars = analyse_bars(features_of(sound, cache=cache), learned.grid)
    finer = suggest(bars, without_labels(learned), granularity=0.25)
    write_examples(audio, [accepted(learned), accepted(finer)], name="Second Birth", readme=README)


if __name__ == "__main__":
    main()
