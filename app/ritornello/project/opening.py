"""From whatever a person opens to a project and a track, with no set-up."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from ritornello.errors import AudioError, ProjectError
from ritornello.files import user_folder
from ritornello.project import disk
from ritornello.project.adding import add_audio
from ritornello.project.audio_files import absolute, audio_under, path_from
from ritornello.project.manifest import MANIFEST, Track
from ritornello.project.names import fingerprint, safe_stem
from ritornello.project.project import ANNOTATIONS, Project
from ritornello.resources import SAMPLE_PROJECTS


@dataclass(frozen=True)
class Opened:
    project: Project
    track: Track | None
    """What was asked for. None for a whole project: show the track last worked on, or the first."""
    pending: tuple[Path, ...] = ()
    """Files and folders to hand to `add_audio` on a worker, once the track shows."""
    notices: tuple[str, ...] = ()


def open_paths(paths: Sequence[Path]) -> Opened:
    """Audio files, folders, a project, its manifest or one of its annotations. It hashes at most one file."""
    for path in paths:
        if disk.stamp(path) is None:
            raise ProjectError(f"{path}: there is no such file or folder.")
    paths = [_out_of_the_samples(absolute(path)) for path in paths]
    first, *others = paths
    folder = first if first.is_dir() else first.parent
    project = find_project(folder)
    if project and first.name == MANIFEST:
        return Opened(project, None, tuple(others), project.problems)
    if project and first.suffix == ".jams" and folder.parent == project.folder / ANNOTATIONS:
        return Opened(project, project.track(first.stem), tuple(others), project.problems)
    if project and (track := project.track_of(first)):
        return Opened(project, track, tuple(others), project.problems)
    writable = project is not None and disk.is_writable(project.folder)
    if project and project.tracks and project.folder in (first, _stand_in(first)):
        return Opened(project, None, tuple(paths) if writable else (), project.problems)
    try:
        audio = _first_audio(paths, project)
    except AudioError:
        if project and first.is_dir():
            return Opened(project, None, (), project.problems)
        raise
    if project and (track := project.track_of(audio)):
        return Opened(project, track, tuple(paths) if writable else (), project.problems)
    notices = project.problems if project else ()
    if not (project and writable):
        project = _new_project(folder, in_place=project is None and disk.is_writable(folder))
        if project.folder != folder:
            notices = (f"{folder} is read-only, so your annotations are kept in {project.folder}.",)
    added = add_audio(project, [audio])
    if not added.tracks:
        raise AudioError(added.problems[0])
    return Opened(added.project, added.tracks[0], tuple(path for path in paths if path != audio), notices)


def find_project(folder: Path) -> Project | None:
    """The project that holds an absolute folder, or that stands in for it because it is read-only."""
    # Opening one stray file in a place like these must not make a project of everything below it.
    catch_alls = {Path.home(), Path(tempfile.gettempdir()).resolve(), Path(folder.anchor)}
    for place in (folder, *(parent for parent in folder.parents if parent not in catch_alls)):
        for home in (place, _stand_in(place)):
            if disk.stamp(home / MANIFEST):
                return Project.load(home)
    return None


def sample_projects() -> list[Path]:
    """The samples that ship with the program. `open_paths` opens each as the person's own copy."""
    return sorted(path.parent for path in SAMPLE_PROJECTS.glob(f"*/{MANIFEST}"))


def _out_of_the_samples(path: Path) -> Path:
    samples = SAMPLE_PROJECTS.resolve()
    if not path.is_relative_to(samples):
        return path
    name, *inner = path.relative_to(samples).parts or (sample_projects()[0].name,)
    copy = user_folder("data").resolve() / "samples" / name
    if not (copy / MANIFEST).exists():
        # The manifest goes last, so an interrupted copy is finished next time. Modes aren't copied.
        for file in sorted((samples / name).rglob("*"), key=lambda file: file.name == MANIFEST):
            target = copy / file.relative_to(samples / name)
            if file.is_file() and not (target.suffix == ".jams" and target.exists()):
                try:
                    target.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(file, target)
                except OSError as error:
                    reason = disk.plain_reason(error)
                    raise ProjectError(f"The sample can't be copied to {copy}: {reason}.") from error
    return copy.joinpath(*inner)


def _stand_in(folder: Path) -> Path:
    name = f"{safe_stem(folder.name)}-{fingerprint(str(folder))}"
    return user_folder("data").resolve() / "projects" / name


def _new_project(folder: Path, *, in_place: bool) -> Project:
    return Project.create(folder) if in_place else Project.create(_stand_in(folder), name=folder.name)


def _first_audio(paths: Sequence[Path], project: Project | None) -> Path:
    """Found before anything is written, so that opening the wrong thing leaves no project behind."""
    from ritornello.audio.decode import probe  # FFmpeg is slow to load

    first_error = None
    for file in chain.from_iterable(_candidates(path, project) for path in paths):
        try:
            probe(file)
        except AudioError as error:
            first_error = first_error or error
        else:
            return file
    raise first_error or AudioError(f"{paths[0]}: there is no audio in this folder.")


def _candidates(path: Path, project: Project | None) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for file in audio_under(path):
        if not (project and path_from(project.folder, file) in project.removed):
            yield file
