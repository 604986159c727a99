"""A model's files, in a folder or on the Hugging Face hub. Nothing here imports torch."""

import json
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError, RemoteEntryNotFoundError

from kgharvest import ModelError


def model_file(model: str, filename: str) -> Path | None:
    """Return one of a model's files, downloaded if need be, or None if it has no such file."""
    if Path(model).is_dir():
        return path if (path := Path(model, filename)).is_file() else None
    try:
        if (cached := try_to_load_from_cache(model, filename)) is not None:
            return Path(cached) if isinstance(cached, str) else None
        return Path(hf_hub_download(model, filename))
    except RemoteEntryNotFoundError:
        return None
    except (HfHubHTTPError, LocalEntryNotFoundError, ValueError) as error:
        raise ModelError(
            f"the model {model!r} is not a folder, and the Hugging Face hub does not give it "
            f"({type(error).__name__}): check the name, your connection and any licence gate"
        ) from error


def model_json(model: str, filename: str) -> dict[str, Any] | None:
    """Return one of a model's JSON files, or None if it has no such file."""
    if (path := model_file(model, filename)) is None:
        return None
    try:
        return dict(json.loads(path.read_bytes()))
    except (TypeError, ValueError) as error:
        raise ModelError(f"{path} is damaged: {error}") from None


def adapter_config(model: str) -> dict[str, Any] | None:
    """Return an adapter's settings, or None for a whole model."""
    return None if model_file(model, "config.json") else model_json(model, "adapter_config.json")


def model_identity(model: str) -> str:
    """Name a model so that a folder whose files change gets a new name."""
    if not Path(model).is_dir():
        return model
    changed = max((file.stat().st_mtime_ns for file in Path(model).iterdir()), default=0)
    return f"{model}@{changed:x}"
