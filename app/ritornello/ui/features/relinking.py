"""Audio that is missing, can't be decoded, or is another copy than the one that was annotated."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ritornello.errors import RitornelloError
from ritornello.model.time import MILLISECOND, to_seconds
from ritornello.project.audio_files import AUDIO_SUFFIXES
from ritornello.project.copies import OtherCopy, fitted, is_other_copy, other_copy
from ritornello.project.project import Project, Track
from ritornello.project.relinking import Relinked, find_moved_audio, relink
from ritornello.ui.commands import Command
from ritornello.ui.panels.files.choosers import choose_file, choose_folder
from ritornello.ui.panels.files.shift_strip import ShiftStrip
from ritornello.words import counted

if TYPE_CHECKING:
    from ritornello.ui.window import Window

_NO_SOUND = "track.no-sound"
_OTHER_COPY = "track.other-copy"
_UNHEARD = 5 * MILLISECOND


class Relinking:
    def __init__(self, window: Window) -> None:
        self._window, self._workspace = window, window.workspace

    def _open(self) -> tuple[Project, Track]:
        assert self._workspace.project and self._workspace.track
        return self._workspace.project, self._workspace.track

    def explain(self, error: RitornelloError) -> None:
        project, track = self._open()
        if project.has_audio(track):
            self._tell(
                str(error),
                {"Choose another copy…": self.choose_audio, "Try again": self._workspace.load_sound},
            )
        else:
            self._search([], "")

    def _tell(self, text: str, buttons: dict[str, Callable[[], None]]) -> None:
        def answer(run: Callable[[], None]) -> None:
            self._tell(text, buttons)  # It stays until there is sound.
            run()

        answers = {title: partial(answer, run) for title, run in buttons.items()}
        self._window.notices.post(
            _NO_SOUND, f"{text} You can still edit the labels.", tone="warning", buttons=answers
        )

    def search_a_folder(self) -> None:
        choose_folder(
            self._window,
            "Search a folder for missing audio",
            lambda folder: self._search([folder], f" It isn't in {folder} either."),
        )

    def _search(self, folders: Sequence[Path], failure: str) -> None:
        project, track = self._open()
        was_missing = not project.has_audio(track)

        def take(result: Relinked) -> None:
            self._workspace.set_project(result.project)
            still = f" {counted(len(result.missing), 'track')} still missing." * bool(result.missing)
            if result.found or folders:
                self._window.say(f"Found the audio of {counted(len(result.found), 'track')}.{still}")
            if not result.project.has_audio(self._open()[1]):
                buttons = {"Find the file…": self.choose_audio, "Search a folder…": self.search_a_folder}
                self._tell(f"The audio is missing. It was {project.audio_path(track)}.{failure}", buttons)
            elif was_missing:
                self._workspace.load_sound()

        self._window.jobs.start(
            "track.relink", "Looking for audio", partial(find_moved_audio, project, folders), take
        )

    def choose_audio(self) -> None:
        def chosen(path: Path) -> None:
            work = partial(relink, *self._open(), path)
            self._window.jobs.start(
                "track.relink", "Checking the audio", lambda progress: work(), partial(linked, path)
            )

        def linked(path: Path, project: Project) -> None:
            self._workspace.set_project(project)
            self._workspace.load_sound()
            neighbours = partial(find_moved_audio, project, [path.parent])
            self._window.jobs.start(
                "project.relink",
                "Looking for audio",
                neighbours,
                lambda found: self._workspace.set_project(found.project),
            )

        patterns = " ".join(f"*{suffix}" for suffix in AUDIO_SUFFIXES)
        choose_file(
            self._window,
            f"Choose the audio of {self._open()[1].name}",
            f"Audio and video ({patterns})",
            chosen,
        )

    def check_the_copy(self) -> None:
        annotation, sound = self._window.editor.annotation, self._workspace.sound
        for key in (_NO_SOUND, _OTHER_COPY):
            self._window.notices.dismiss(key)
        if sound and is_other_copy(annotation, sound):
            work = partial(other_copy, self._open()[0], annotation, sound)
            self._window.jobs.start(
                "track.offset", "Measuring the offset", lambda progress: work(), self._offer
            )

    def _offer(self, copy: OtherCopy) -> None:
        sound, seconds = self._workspace.sound, to_seconds(copy.offset)
        if sound is None:
            return
        leave = partial(self._workspace.amend, partial(fitted, sound=sound))
        if copy.measured and abs(copy.offset) <= _UNHEARD:
            leave()
            self._window.say("This is another copy of the audio, and it lines up with the labels.")
            return
        if copy.measured:
            found = f"Its music comes {abs(seconds):.3f} s {'later' if seconds > 0 else 'earlier'}."
        elif abs(copy.offset) <= _UNHEARD:
            found = "It is just as long, but the offset couldn't be measured."
        else:
            way = "longer" if seconds > 0 else "shorter"
            found = f"It is {abs(seconds):.3f} s {way}; the offset couldn't be measured."
        strip = ShiftStrip.of(self._window)
        buttons: dict[str, Callable[[], object]] = {}
        if copy.measured:
            buttons[f"Shift by {seconds:+.3f} s"] = partial(strip.shift, copy.offset)
        buttons |= {"Try a shift…": partial(strip.ask, copy.offset), "Leave the labels": leave}
        text = f"This isn't the copy of the audio that was annotated. {found}"
        self._window.notices.post(_OTHER_COPY, text, tone="warning", buttons=buttons)


def install(window: Window) -> None:
    relinking, workspace = Relinking(window), window.workspace
    workspace.sound_failed.connect(lambda error: relinking.explain(error))
    workspace.sound_ready.connect(lambda: relinking.check_the_copy())
    window.add_strip(strip := ShiftStrip(window))
    strip.shifted.connect(lambda: window.notices.dismiss(_OTHER_COPY))
    window.commands.add(
        Command(
            "audio.choose",
            "Choose this track's audio…",
            "File/audio",
            relinking.choose_audio,
            enabled=lambda: workspace.track,
        ),
        Command(
            "audio.search",
            "Search a folder for missing audio…",
            "File/audio",
            relinking.search_a_folder,
            enabled=lambda: workspace.track,
        ),
        Command(
            "edit.shift",
            "Shift labels and bars…",
            "Edit/lanes",
            strip.ask,
            enabled=lambda: not window.editor.locked,
        ),
    )
