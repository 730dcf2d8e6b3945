"""Finds an embedding by what a person gives: our name for it, a hub's, a plug-in's, or a path."""

from __future__ import annotations

from dataclasses import dataclass
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from ritornello.analysis.embeddings.barwise_tf import BarwiseTf
from ritornello.analysis.embeddings.embedder import Embedder
from ritornello.analysis.embeddings.matpac import Matpac
from ritornello.analysis.embeddings.precomputed import SUFFIXES, Precomputed
from ritornello.analysis.embeddings.stock_networks import stock_network
from ritornello.analysis.models.catalogue import CONFIG, HUB_WEIGHTS, PREPROCESSOR, is_model_name, model_named
from ritornello.analysis.models.store import ModelStore, weights_in
from ritornello.errors import ModelError

BASELINE = BarwiseTf.name
PLUG_IN_GROUP = "ritornello.embeddings"


@dataclass(frozen=True)
class EmbeddingChoice:
    name: str
    title: str
    installed: bool


def embedding_choices() -> list[EmbeddingChoice]:
    """Every embedding that has a name, the baseline first."""
    store = ModelStore.default()
    return [
        EmbeddingChoice(BASELINE, "Barwise TF", True),
        *(
            EmbeddingChoice(each.name, each.title, store.has(each.name))
            for each in store.models()
            if each.embeds
        ),
        *(EmbeddingChoice(each.name, each.name, True) for each in entry_points(group=PLUG_IN_GROUP)),
    ]


def embedder_named(name: str) -> Embedder:
    """Names come before paths, so write `./mert` for a folder called that."""
    if name.lower() == BASELINE:
        return BarwiseTf()
    store = ModelStore.default()
    model = model_named(name) if is_model_name(name) else None
    if model and model in store.models():
        if not model.embeds:
            raise ModelError(f"{model.title} isn't an embedding. Choose from {_names()}.")
        weights = weights_in(store.path(name), model.weights_files)
        return (stock_network if model.settings_files else Matpac)(model.name, weights, store.identity(name))
    for plug_in in entry_points(group=PLUG_IN_GROUP, name=name):
        return _plugged_in(plug_in)
    if name and (path := Path(name).expanduser()).exists():
        return _at_path(name, path)
    if model and model.repository and not name.endswith(SUFFIXES):
        raise ModelError(
            f"{name} is neither a folder nor an installed model. "
            f"If it is on the hub, run: ritornello models get {name}"
        )
    raise ModelError(f"There is no embedding, file or folder called {name!r}. Choose from {_names()}.")


def is_light(name: str | None) -> bool:
    """A network takes a gigabyte in each process, and uses every core or the GPU by itself."""
    return name is None or isinstance(embedder_named(name), BarwiseTf | Precomputed)


def _names() -> str:
    return ", ".join(choice.name for choice in embedding_choices())


def _at_path(name: str, path: Path) -> Embedder:
    if (path / CONFIG).is_file() and not _holds_arrays(path):
        weights = weights_in(path, HUB_WEIGHTS)
        return stock_network(name, weights, _stamp(weights, path / CONFIG, path / PREPROCESSOR))
    if _holds_arrays(path):
        return Precomputed(name, path)
    checkpoints = sorted(path.glob("*.pt")) if path.is_dir() else [path]
    if len(checkpoints) == 1 and checkpoints[0].suffix == ".pt":
        return Matpac(name, checkpoints[0], _stamp(checkpoints[0]))
    raise ModelError(
        f"{path}: expected a model's folder with {CONFIG}, one MATPAC .pt file, or .npy or .npz files."
    )


def _holds_arrays(path: Path) -> bool:
    if any((path / weights).is_file() for weights in HUB_WEIGHTS):
        return False
    return any(file.suffix in SUFFIXES for file in (path.iterdir() if path.is_dir() else [path]))


def _stamp(*files: Path) -> str:
    """Stands in for a hash, which would take a second each time."""
    present = [file for file in files if file.exists()]
    return " ".join(f"{file.resolve()} {file.stat().st_size} {file.stat().st_mtime_ns}" for file in present)


def _plugged_in(plug_in: EntryPoint) -> Embedder:
    try:
        embedder = plug_in.load()()
    except (ImportError, AttributeError, TypeError) as error:
        raise ModelError(f"The plug-in {plug_in.name} ({plug_in.value}) can't be loaded: {error}") from error
    if not isinstance(embedder, Embedder):
        raise ModelError(f"The plug-in {plug_in.name} ({plug_in.value}) doesn't make an Embedder.")
    embedder.name = plug_in.name
    return embedder
