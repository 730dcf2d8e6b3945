"""The user's own copies of pretrained models. Nothing but `get` touches the network.

A model is a folder with a record of its files. It is put together aside, checked, and only then moved in.
"""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ritornello.analysis.models import catalogue
from ritornello.analysis.models.catalogue import Model, is_model_name, model_named
from ritornello.analysis.models.weights import read_settings, tensor_names
from ritornello.errors import ModelError
from ritornello.files import content_hash, user_folder, write_atomically
from ritornello.progress import Progress, no_progress

_RECORD = "ritornello.json"


class ModelStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @classmethod
    def default(cls) -> ModelStore:
        return cls(user_folder("data") / "models")

    def models(self) -> list[Model]:
        """The catalogue, then the others that are installed."""
        names = sorted(record.parent.name.replace("--", "/") for record in self.folder.glob(f"*/{_RECORD}"))
        others = [model_named(name) for name in names if is_model_name(name) and self.has(name)]
        return [*catalogue.CATALOGUE, *(model for model in others if model not in catalogue.CATALOGUE)]

    def has(self, name: str) -> bool:
        return bool(self._record(model_named(name)))

    def path(self, name: str) -> Path:
        """The folder of an installed model."""
        model = model_named(name)
        if not self._record(model):
            size = f" ({model.megabytes} MB; licence: {model.licence})" if model.megabytes else ""
            command = f"get {model.name}" if model.published else f"add {model.name} PATH"
            raise ModelError(f"{model.title} isn't installed{size}. Run: ritornello models {command}")
        return self._home(model)

    def identity(self, name: str) -> str:
        """Follows the content of its files, for cache keys."""
        self.path(name)
        return " ".join(sorted(str(file["sha256"]) for file in self._record(model_named(name)).values()))

    def size_bytes(self, name: str) -> int:
        """On disk, or 0 if it isn't installed."""
        return sum(file["bytes"] for file in self._record(model_named(name)).values())

    def get(self, name: str, *, progress: Progress = no_progress) -> Path:
        """Download it unless it is installed. After a failure or a cancellation, a new call carries on."""
        from ritornello.analysis.models.download import NotPublished, download  # requests is slow to load

        model = model_named(name)
        if self.has(name):
            return self._home(model)
        if not model.published:
            names = ", ".join(known.name for known in catalogue.CATALOGUE)
            raise ModelError(
                f"There is no model called {name!r}. Choose from {names}, or a hub's OWNER/NAME."
            )
        with self._assembling(model, "download") as aside:
            for file_name in model.settings_files:
                download(model.address(file_name), aside / file_name, progress=lambda _: progress(0.0))
            for file_name in model.weights_files:
                try:
                    download(
                        model.address(file_name), aside / file_name, sha256=model.sha256, progress=progress
                    )
                    break
                except NotPublished:
                    if file_name == model.weights_files[-1]:
                        raise
            try:
                _check(model, [*(aside / each for each in model.settings_files), aside / file_name])
            except ModelError as error:
                shutil.rmtree(aside)
                cause = str(error).removeprefix(f"{aside}{os.sep}")
                raise ModelError(f"The download of {model.title} was deleted. {cause}") from error
        return self._home(model)

    def add(self, name: str, source: Path, *, progress: Progress = no_progress) -> Path:
        """Copy in a file of weights or a model's folder, in place of any model of that name."""
        model = model_named(name)
        if not source.exists():
            raise ModelError(f"{source}: No such file or directory.")
        weights = source if source.is_file() else weights_in(source, model.weights_files)
        files = {file_name: weights.with_name(file_name) for file_name in model.settings_files}
        safe = weights.suffix == ".safetensors"
        kept_as = [each for each in model.weights_files if each.endswith(".safetensors") == safe]
        if not kept_as:
            raise ModelError(f"{weights}: {model.title} needs a file like {model.weights_files[0]}.")
        files[kept_as[0]] = weights
        _check(model, list(files.values()))
        with self._assembling(model, "copy") as aside:
            for left_over in aside.iterdir():
                left_over.unlink()
            for index, (file_name, path) in enumerate(files.items()):
                progress(index / len(files))
                shutil.copyfile(path, aside / file_name)
        return self._home(model)

    def remove(self, name: str, *, progress: Progress = no_progress) -> bool:
        """Delete it and any unfinished download. Returns whether there was either."""
        model = model_named(name)
        folders = [each for each in (self._home(model), self._aside(model, "download")) if each.exists()]
        with self._changing(model):
            for index, folder in enumerate(folders):
                progress(index / len(folders))
                shutil.rmtree(folder)
        return bool(folders)

    def _home(self, model: Model) -> Path:
        return self.folder / model.name.replace("/", "--")

    def _aside(self, model: Model, purpose: str) -> Path:
        return self.folder / f".{self._home(model).name}.{purpose}"

    def _record(self, model: Model) -> dict[str, dict[str, int]]:
        """Size and hash by file name. It is empty unless every file is there at that size."""
        home = self._home(model)
        try:
            record = read_settings(home / _RECORD)
            whole = all((home / name).stat().st_size == file["bytes"] for name, file in record.items())
        except (ModelError, OSError, KeyError, TypeError):
            return {}
        return record if whole else {}

    @contextmanager
    def _changing(self, model: Model) -> Iterator[None]:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with FileLock(self._aside(model, "lock"), timeout=0):
                yield
        except Timeout as error:
            raise ModelError(f"{model.title} is already being downloaded or changed.") from error
        except OSError as error:
            raise ModelError(f"{error.filename or self.folder}: {error.strerror or error}.") from error

    @contextmanager
    def _assembling(self, model: Model, purpose: str) -> Iterator[Path]:
        with self._changing(model):
            aside, home = self._aside(model, purpose), self._home(model)
            aside.mkdir(exist_ok=True)
            yield aside
            files = [aside / name for name in (*model.settings_files, *model.weights_files)]
            record = {
                path.name: {"bytes": path.stat().st_size, "sha256": content_hash(path)}
                for path in files
                if path.exists()
            }
            write_atomically(aside / _RECORD, json.dumps(record, indent=1).encode())
            if home.exists():
                shutil.rmtree(home)
            aside.rename(home)


def weights_in(folder: Path, file_names: tuple[str, ...]) -> Path:
    for name in file_names:
        if (folder / name).is_file():
            return folder / name
    raise ModelError(f"{folder}: there is no {' or '.join(file_names)} in this folder.")


def _check(model: Model, files: list[Path]) -> None:
    """The last file holds the weights."""
    for path in files[:-1]:
        read_settings(path)
    if not any(name.endswith(model.telltale) for name in tensor_names(files[-1])):
        raise ModelError(f"{files[-1]}: these aren't the weights of {model.title}.")
