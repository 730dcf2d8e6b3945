"""Reads weights without running any code that the file holds."""

from __future__ import annotations

import json
import pickle
import struct
import warnings
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from ritornello.errors import ModelError

# What torch's restricted reader lets through when it is given arbitrary bytes.
_UNREADABLE = (
    RuntimeError,
    EOFError,
    LookupError,
    ValueError,
    TypeError,
    AttributeError,
    OSError,
    struct.error,
)


def read_checkpoint(path: Path) -> dict[str, Any]:
    """A safetensors file, or a torch file of only tensors and plain values."""
    import torch

    try:
        if path.suffix == ".safetensors":
            from safetensors.torch import load_file

            return load_file(path)
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            checkpoint = torch.load(path, map_location="cpu", weights_only=True)
    except pickle.UnpicklingError as error:
        if "GLOBAL" not in str(error):
            raise _damaged(path) from error
        raise ModelError(f"{path}: loading this would run code that it holds, so it is refused.") from error
    except (SafetensorError, *_UNREADABLE) as error:
        raise _damaged(path) from error
    if not isinstance(checkpoint, dict):
        raise _damaged(path)
    return checkpoint


def tensor_names(path: Path) -> list[str]:
    if path.suffix != ".safetensors":
        checkpoint = read_checkpoint(path)
        nested = checkpoint.get("state_dict")
        return [str(name) for name in (nested if isinstance(nested, dict) else checkpoint)]
    try:
        with safe_open(path, "numpy") as file:
            return list(file.keys())
    except SafetensorError as error:
        raise _damaged(path) from error


def read_settings(path: Path) -> dict[str, Any]:
    try:
        settings = json.loads(path.read_bytes())
    except OSError as error:
        raise ModelError(f"{path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise ModelError(f"{path}: this isn't JSON ({error}).") from error
    if not isinstance(settings, dict):
        raise ModelError(f"{path}: this isn't a JSON object.")
    return settings


def device() -> str:
    """A GPU where torch has one."""
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def _damaged(path: Path) -> ModelError:
    return ModelError(f"{path}: this isn't a file of weights, or it is damaged.")
