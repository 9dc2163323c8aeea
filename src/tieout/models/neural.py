"""The local models of the extra `neural`. Each is loaded when first asked for, and once."""

import os
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from typing import Any

from pydantic_settings import BaseSettings, SettingsConfigDict

from tieout.errors import TieoutError

_QUIET = {"HF_HUB_DISABLE_TELEMETRY": "1", "TRANSFORMERS_VERBOSITY": "error", "HF_HUB_VERBOSITY": "error"}


class NeuralSettings(BaseSettings):
    """Each is a name on the Hugging Face hub, or a folder."""

    model_config = SettingsConfigDict(env_prefix="TIEOUT_", env_ignore_empty=True)

    embedding_model: str = "sentence-transformers/all-MiniLM-L6-v2"
    reranking_model: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    entailment_model: str = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"


def cross_encoder(name: str) -> Any:
    """A `sentence_transformers.CrossEncoder`. Raises `TieoutError` if the extra or the model is missing."""
    return _load("CrossEncoder", name)


def embedder(name: str) -> Any:
    """A `sentence_transformers.SentenceTransformer`. Raises as `cross_encoder` does."""
    return _load("SentenceTransformer", name)


def similarities(model: Any, query: str, passages: Sequence[str]) -> list[float]:
    """By an `embedder`: the cosine between the query and each passage."""
    vectors = model.encode([query, *passages], normalize_embeddings=True, show_progress_bar=False)
    return [float(cosine) for cosine in vectors[1:] @ vectors[0]]


def relevances(model: Any, query: str, passages: Sequence[str]) -> list[float]:
    """By a `cross_encoder`: how well each passage answers the query, on the model's own scale."""
    scores = model.predict([(query, passage) for passage in passages], show_progress_bar=False)
    if scores.ndim != 1:
        raise TieoutError("TIEOUT_RERANKING_MODEL gives several scores for a passage. Name a model that gives one.")
    return [float(score) for score in scores]


@cache
def _load(kind: str, name: str) -> Any:
    for variable, value in _QUIET.items():
        os.environ.setdefault(variable, value)
    try:
        # By name, so that type checking gives the same result with the extra and without.
        model_class = getattr(import_module("sentence_transformers"), kind)
    except ImportError as error:
        raise TieoutError('--neural needs the extra of that name. Install it with: pip install ".[neural]"') from error
    import_module("transformers.utils.logging").disable_progress_bar()
    location = os.path.expanduser(name)  # noqa: PTH111  A `Path` would turn a hub name's slash round on Windows.
    try:
        try:  # A copy on disk is used without asking the hub, which is quicker and works offline.
            return model_class(location, trust_remote_code=False, local_files_only=True)
        except (OSError, ValueError):
            return model_class(location, trust_remote_code=False)
    except Exception as error:  # The hub's client and each format of weights raise errors of their own.
        cause = str(error).strip().partition("\n")[0][:200].rstrip(".")
        raise TieoutError(
            f"The model {name} cannot be loaded ({cause}). Check its name and the connection to huggingface.co, "
            "or name a folder that holds it."
        ) from error
