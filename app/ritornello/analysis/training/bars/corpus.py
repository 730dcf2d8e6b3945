"""Which music the tracker learns from, and which is held out. Every step skips what is already there."""

from __future__ import annotations

import subprocess
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from ritornello.analysis.training.bars import modules, recordings
from ritornello.analysis.training.bars.batches import Example
from ritornello.analysis.training.bars.beatless import make_beatless
from ritornello.analysis.training.bars.examples import seed_of
from ritornello.analysis.training.bars.renders import make_render, make_whole
from ritornello.analysis.training.bars.teacher import Teacher

PACKAGES = """
    a7xpg-data btanks-data bugsquish circuslinux-data colobot-common-sounds drascula-music
    extremetuxracer-data fb-music-high fillets-ng-data freedroid-data frozen-bubble-data gemdropx gl-117-data
    gunroar-data hedgewars-data hyperrogue-music ironseed-data lincity-ng-data madbomber-data mu-cade-data
    nexuiz-music njam-data noiz2sa-data open-invaders-data openttd-openmsx parsec47-data pathological
    pekka-kana-2-data planetblupi-music-midi ri-li-data rrootage-data simutrans-data singularity-music
    starfighter-data supertux-data supertuxkart-data tecnoballz-data titanion-data torus-trooper-data
    trackballs-data tumiki-fighters-data tuxmath-data vectoroids warmux-data warzone2100-music
    xmoto-data
""".split()  # noqa: SIM905
SINGER_FOR_TRAINING = "us_coulton"
_RENDERS_OF_EACH = {"rwc_pop": 2, "rwc_other": 1, "pop909": 1}
_BEATLESS_TAKES = 24
_SMALLEST_RECORDING_BYTES = 400_000
_MODEL_LABELLED = ("recordings", "sung")

Job = Callable[[], None]


def held_out(folder: Path) -> list[Path]:
    """Every fifth track of a set is never trained on."""
    return sorted(folder.glob("*.json"))[::5]


def _for_training(folder: Path) -> list[Path]:
    return sorted(set(folder.glob("*.json")) - set(held_out(folder)))


def fetch_packages(folder: Path) -> None:
    """Unpack Debian's packages into `folder`, without installing them."""
    folder.mkdir(parents=True, exist_ok=True)
    for package in PACKAGES:
        if (folder / package).exists():
            continue
        with tempfile.TemporaryDirectory(dir=folder) as temporary:
            unpacked = Path(temporary, package)
            subprocess.run(["apt-get", "download", package], cwd=temporary, check=True)
            subprocess.run(["dpkg-deb", "-x", next(Path(temporary).glob("*.deb")), unpacked], check=True)
            for archive in list(unpacked.rglob("*.pk3")):
                with zipfile.ZipFile(archive) as zipped:
                    zipped.extractall(archive.with_suffix(""))
            unpacked.rename(folder / package)


def missing_examples(
    corpus: Path, renders: Path, work: Path, teacher: Teacher, soundfonts: list[Path]
) -> Iterator[Job]:
    def job(kind: str, name: str, source: Path, make: Callable[[Path, Path], None]) -> Iterator[Job]:
        target = work / "examples" / kind / f"{name}.npz"
        if not target.exists():
            yield partial(make, source, target)

    record = partial(recordings.make_recording, listener=teacher, longest_s=110)
    render = partial(make_render, soundfonts=soundfonts)
    for package in PACKAGES:
        for source in sorted((work / "debian" / package).rglob("*")):
            name, suffix = f"{package}.{source.stem}", source.suffix.lower()
            if source.is_symlink():
                continue
            if suffix in recordings.SUFFIXES and source.stat().st_size >= _SMALLEST_RECORDING_BYTES:
                yield from job("recordings", name, source, record)
            elif suffix in modules.SUFFIXES:
                yield from job("modules", name, source, modules.make_module)
            elif suffix == ".mid":
                yield from job("game_midi", name, source, render)
    for source in sorted((corpus / "recorded_vocals").glob(f"{SINGER_FOR_TRAINING}*.opus")):
        yield from job("sung", source.stem, source, partial(record, longest_s=300))
    for name, takes in _RENDERS_OF_EACH.items():
        for track in _for_training(corpus / name):
            for take in range(takes):
                yield from job(name, f"{track.stem}.{take}", track, render)
    for take in range(_BEATLESS_TAKES):
        yield from job("beatless", str(take), work, lambda _, target: make_beatless(target))
    for track in _for_training(corpus / "rwc_pop"):
        yield from job("whole_pop", track.stem, track, partial(make_whole, renders=renders / "rwc_pop"))


def recorded_examples(work: Path) -> list[Path]:
    return [path for kind in _MODEL_LABELLED for path in sorted((work / "examples" / kind).glob("*.npz"))]


def load_examples(work: Path, labels: Path, *, validation: bool) -> dict[str, list[Example]]:
    """By kind. A sixth of the pieces is set aside, for choosing between designs."""
    examples: dict[str, list[Example]] = {}
    for path in sorted((work / "examples").glob("*/*.npz")):
        kind = path.parent.name
        piece = path.stem.rpartition(".")[0] if kind in _RENDERS_OF_EACH else path.stem
        set_aside = kind != "sung" and seed_of(piece) % 6 == 0
        label = labels / path.name if kind in _MODEL_LABELLED else None
        if set_aside == validation and (label is None or label.exists()):
            examples.setdefault(kind, []).append(Example.load(path, label))
    return examples
