"""Which versions of the open track are side by side. It keeps their view up to date."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from ritornello.analysis.suggestions.draft import suggest
from ritornello.analysis.suggestions.voice import INSTRUMENT
from ritornello.errors import ProjectError, RitornelloError
from ritornello.formats import registry
from ritornello.measures.boundaries import Trim
from ritornello.measures.consensus import consensus_name, is_consensus
from ritornello.measures.lanes import filled_lanes
from ritornello.model.annotation import Annotation, Status
from ritornello.project.names import folded
from ritornello.ui.arrivals import Arrivals, versions_on_disk
from ritornello.ui.comparing.view import DRAFT, From, Source, View, view_of
from ritornello.ui.jobs import pause_after_edit_s

if TYPE_CHECKING:
    from ritornello.ui.window import Window

_JOB = "track.comparison"


class SideBySide(QObject):
    changed = Signal()

    def __init__(self, window: Window, arrivals: Arrivals) -> None:
        super().__init__(window)
        self._window, self._workspace, self._editor = window, window.workspace, window.editor
        self.sources: list[Source] = []
        """Empty while nothing is compared."""
        self.view: View | None = None
        self.trim = Trim.ENDS
        self._guests: dict[Source, Annotation] = {}
        """Versions that aren't in the project: the draft, and files."""
        self._drafted_from: tuple[object, ...] = ()
        self._then: Callable[[], object] | None = None
        self._changing_version = False
        self._own: Annotation | None = None
        self._editor.changed.connect(self._follow_edits)
        self._workspace.project_opened.connect(self._forget)
        self._workspace.project_changed.connect(self._obey_project)
        self._workspace.track_opened.connect(self._carry_over)
        window.jobs.changed.connect(self._draft_if_stale)
        arrivals.versions_changed.connect(self._refresh)

    @property
    def me(self) -> Source:
        return Source(self._workspace.annotator)

    @property
    def settling(self) -> bool:
        """The editor holds the person's consensus of the two."""
        return bool(self.sources) and self._workspace.version_name != self._workspace.annotator

    @property
    def editing_first(self) -> bool:
        """The first version is the one in the editor, so its lanes are on show already."""
        return self.sources[:1] == [self.me] and not self.settling

    @property
    def only_looking(self) -> bool:
        return bool(self.sources) and not (self.settling or self.editing_first)

    @property
    def still_to_annotate(self) -> bool:
        """Whether the person annotates in this project, and hasn't finished the open track."""
        project = self._workspace.project
        assert project
        return not self._editor.annotation.done and project.annotator_folder(self.me.name).exists()

    def person(self, name: str) -> Source:
        return self.me if folded(name) == folded(self.me.name) else Source(name)

    def people(self) -> list[Source]:
        """Those who have labelled the track, or at least have a file about it. The person comes first."""
        project, track = self._workspace.project, self._workspace.track
        assert project and track
        found = [self.person(name) for name in versions_on_disk(project, track) if not is_consensus(name)]
        started = self.me in found if self.settling else bool(filled_lanes(self._editor.annotation))
        return [self.me] * started + [source for source in found if source != self.me]

    def others(self) -> list[Source]:
        """Every version that isn't a person's."""
        project, track, own = self._workspace.project, self._workspace.track, self._editor.annotation
        assert project and track
        lanes = [lane.name for lane in filled_lanes(own)] * (not self.settling)
        return [
            *(Source(name) for name in versions_on_disk(project, track) if is_consensus(name)),
            *(
                Source(name, From.LANE)
                for name in lanes
                if len(lanes) > 1 and not project.scheme.dimension(name)
            ),
            *(source for source in self._guests if source.kind is From.FILE),
            *[DRAFT] * (project.suggestions and project.has_audio(track)),
        ]

    def show(self, sources: Sequence[Source], *, then: Callable[[], object] | None = None) -> None:
        """`then` is called once they are on show."""
        if self._workspace.version_name != self._workspace.annotator:
            self.stop()
        self._require_permission()
        self.sources, self.view = sorted(sources, key=lambda source: source != self.me), None
        analyst = self._window.analyst
        if DRAFT in sources and analyst.bars is None and not analyst.busy:
            analyst.start()
        self._start(then)

    def show_file(self, path: Path) -> None:
        """Beside the person's own labels, or else beside the first version on show."""

        def take(reading: registry.Reading) -> None:
            several = len(reading.annotations) > 1
            taken = {source.name for source in self.people()}
            names = [each.annotator if several else path.name for each in reading.annotations]
            sources = [
                Source(n if n and n not in taken else f"{n} in {path.name}".strip(), From.FILE) for n in names
            ]
            self._guests |= zip(sources, reading.annotations, strict=True)
            if reading.problems:
                problems = "; ".join(map(str, reading.problems[:3]))
                self._window.notices.post("track.compared-file", f"{path.name}: {problems}", tone="warning")
            beside = [self.me] if self.me in self.people() else self.sources[: int(not several)]
            self._window.attempt(partial(self.show, list(dict.fromkeys([*beside, *sources]))))

        read = partial(
            registry.read, path, scheme=self._editor.scheme, duration=self._editor.annotation.duration
        )
        self._window.jobs.start("track.compared-file", "Reading", lambda progress: read(), take)

    def open_consensus(self) -> None:
        self._open_version(consensus_name(self.me.name))

    def rearrange(self, sources: Sequence[Source], *, then: Callable[[], object] | None = None) -> None:
        """Other versions or another order, with the editor left as it is."""
        self.sources, self.view = list(sources), None
        self._start(then)

    def set_trim(self, trim: Trim) -> None:
        self.trim = trim
        self._refresh()

    def stop(self) -> None:
        if self._workspace.version_name != self._workspace.annotator:
            self._open_version("")
        self._forget()

    def _forget(self) -> None:
        self._window.jobs.cancel(_JOB)
        self.sources, self.view, self._then = [], None, None
        self.changed.emit()

    def _require_permission(self) -> None:
        project = self._workspace.project
        if project is None or project.suggestions:
            return
        if self._editor.annotation.status is Status.IN_PROGRESS or self.still_to_annotate:
            raise ProjectError(
                "This is a blind study: other versions of a track stay hidden until you mark yours as done."
            )

    def _open_version(self, name: str) -> None:
        position, in_sight = self._window.transport.position, self._window.stage.viewport.goal
        self._changing_version = True
        try:
            self._workspace.open_track(self._workspace.track, version_name=name)
        finally:
            self._changing_version = False
        self._window.transport.seek(position)
        self._window.stage.viewport.show(in_sight)

    def _start(self, then: Callable[[], object] | None) -> None:
        self._then = then
        self._window.jobs.cancel(_JOB)
        self.changed.emit()
        self._draft_if_stale()
        self._refresh()

    def _refresh(self, *, after_s: float = 0.0) -> None:
        project, track = self._workspace.project, self._workspace.track
        if not (project and track and self.sources) or (DRAFT in self.sources and DRAFT not in self._guests):
            return
        self._own = self._editor.annotation
        work = partial(
            view_of,
            project,
            track,
            tuple(self.sources),
            me=self.me,
            at_hand=self._guests | ({} if self.settling else {self.me: self._workspace.annotation}),
            trim=self.trim,
            first_on_show=not self.only_looking,
        )
        self._window.jobs.start(_JOB, "", work, self._take, on_error=self._fail, after_s=after_s)

    def _take(self, view: View) -> None:
        then, self._then, self.view = self._then, None, view
        self._window.notices.dismiss(_JOB)
        self.changed.emit()
        if then:
            self._window.attempt(then)

    def _fail(self, error: RitornelloError) -> None:
        """What is on show stays, since a file that is being synced is soon whole again."""
        if self.view is None:
            self._window.attempt(self.stop)
        self._window.notices.post(_JOB, str(error), tone="warning")

    def _follow_edits(self) -> None:
        self._obey_project()
        if self.editing_first and self._editor.annotation is not self._own:
            self._refresh(after_s=pause_after_edit_s(self._editor.annotation.duration))

    def _obey_project(self) -> None:
        project = self._workspace.project
        barred = DRAFT in self.sources or self._editor.annotation.status is Status.IN_PROGRESS
        if self.sources and project and not project.suggestions and barred and not self.settling:
            self._forget()

    def _carry_over(self) -> None:
        """The same people stay on show from track to track, but never on one still to be annotated."""
        if self._changing_version:
            return
        self._guests, self._drafted_from = {}, ()
        wanted, self.sources = self.sources, []
        if (
            wanted
            and self._workspace.track
            and not self.still_to_annotate
            and set(wanted) <= set(self.people())
        ):
            self.rearrange(sorted(wanted, key=lambda source: source != self.me))
        else:
            self._forget()

    def _draft_if_stale(self) -> None:
        """The draft is made without the person's labels, which the suggestions in their lanes follow."""
        analyst = self._window.analyst
        made_from = (analyst.bars, analyst.voice)
        fresh = list(map(id, made_from)) == list(map(id, self._drafted_from))
        if fresh or analyst.bars is None or self.settling or DRAFT not in self.sources:
            return

        def take(draft: Annotation) -> None:
            heard = (lane for lane in draft.lanes if lane.name != INSTRUMENT or made_from[1] is not None)
            self._guests[DRAFT] = replace(draft, lanes=tuple(heard))
            self._refresh()

        self._drafted_from = made_from
        blank = Annotation.blank(self._editor.scheme, self._editor.annotation.duration)
        work = partial(suggest, analyst.bars, blank, granularity=analyst.granularity, voice=analyst.voice)
        self._window.jobs.start("track.draft", "Drafting", lambda progress: work(), take)
