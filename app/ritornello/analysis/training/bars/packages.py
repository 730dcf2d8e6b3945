"""The music in Debian's packages. They are unpacked, not installed."""

from __future__ import annotations

import subprocess
import tempfile
import zipfile
from pathlib import Path

MUSIC = """
    a7xpg-data amoebax-data angrydd ardentryst asc-music bb berusky2-data biniax2-data bomberclone-data
    btanks-data bugsquish caveexpress-data cavepacker-data circuslinux-data colobot-common-sounds
    davegnukem-data dodgindiamond2 drascula-music enigma-data extremetuxracer-data fb-music-high
    fillets-ng-data flare-game flobopuyo freedink-data freedoom freedroid-data freedroidrpg-data
    frozen-bubble-data gemdropx gigalomania-data gl-117-data gunroar-data hedgewars-data heroes-sound-tracks
    hex-a-hop-data hyperrogue-music ironseed-data lincity-ng-data lordsawar-data madbomber-data
    megaglest-data miceamaze mu-cade-data naev-data neverball-common nexuiz-music njam-data noiz2sa-data
    open-invaders-data openclonk-data openttd-openmsx pachi-data parsec47-data pathological
    pekka-kana-2-data penguin-command pianobooster planetblupi-music-midi planetblupi-music-ogg
    plee-the-bear-data powermanga-data rafkill-data redeclipse-data ri-li-data rockdodger rrootage-data
    scorched3d-data simutrans-data singularity-music starfighter-data supertux-data supertuxkart-data
    tecnoballz-data titanion-data torus-trooper-data trackballs-data tumiki-fighters-data tuxmath-data
    tuxtype-data ufoai-music unknown-horizons vectoroids vodovod warmux-data warzone2100-music
    wesnoth-1.16-music widelands-data wizznic-data xmoto-data
""".split()  # noqa: SIM905
SPEECH = "fillets-ng-data-cs"


def fetch(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for package in (*MUSIC, SPEECH):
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


def music_files(folder: Path) -> list[tuple[str, Path]]:
    """Every file of the music packages, with a name for what is made from it."""
    return [
        (f"{package}.{path.stem}", path)
        for package in MUSIC
        for path in sorted((folder / package).rglob("*"))
        if path.is_file() and not path.is_symlink()
    ]
