"""The operator's own encoder and language model, as the settings name them."""

from __future__ import annotations

import hashlib
import logging
import re
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from rasa_medqa.answering.external_reranker import COSINES, UNFITTED, ExternalReranker
from rasa_medqa.answering.reranker import Reranker
from rasa_medqa.answering.rerankers import is_character_matcher
from rasa_medqa.answering.selector import Selector
from rasa_medqa.errors import MedqaError
from rasa_medqa.files.atomic import read_versioned, write_versioned
from rasa_medqa.models.encoder.encoder import Encoder, shipped_encoder
from rasa_medqa.models.stored import DESCRIPTION
from rasa_medqa.openai_server import OpenAiServer
from rasa_medqa.terms.tokenizer import Tokenizer

from .settings import Settings
from .template import STARTER

if TYPE_CHECKING:
    from rasa_medqa.models.encoder.external import SentenceEncoder

FORMAT = 1
_NAME_DIGITS = 16
_HUB_NAME = re.compile(r"\w[\w.-]*/[\w.-]+")
_CLINICS = STARTER / "recipes/data/clinics-held-out"
# Four weights need only a few hundred messages, and each costs the operator's encoder a call.
_FITTED_ON = {
    "zh": ("county-peoples-hospital", "paediatric-chain", "womens-clinic"),
    "en": ("en-urgent-care",),
}

logger = logging.getLogger(__name__)


def selector_of(settings: Settings) -> Selector | None:
    """Return the language model that settles doubts, if there is one."""
    if not settings.selector_url:
        return None
    server = OpenAiServer(
        "selector",
        settings.selector_url,
        settings.selector_model,
        settings.selector_key,
        settings.selector_timeout,
    )
    return Selector(server)


@cache
def _onnx_encoder(root: Path, name: str, pooling: str, device: str) -> SentenceEncoder:
    from rasa_medqa.models.encoder.onnx_folder import OnnxEncoder, download

    folder = root / Path(name).expanduser()
    if not folder.is_dir():
        if not _HUB_NAME.fullmatch(name):
            raise MedqaError(f"The encoder's folder {folder} does not exist.")
        folder = download(name)
    return OnnxEncoder(folder, pooling, device)


def encoder_of_entries(root: Path, settings: Settings) -> Encoder:
    """Return the shipped encoder, paired with the operator's if the settings name one."""
    shipped = shipped_encoder(settings.device)
    name = settings.encoder
    if not name:
        return shipped
    from rasa_medqa.models.encoder.external import EmbeddingsServer, PairedEncoder

    if name.startswith(("http://", "https://")):
        server = OpenAiServer("encoder", name, settings.encoder_model, settings.encoder_key)
        return PairedEncoder(shipped, EmbeddingsServer(server))
    onnx = _onnx_encoder(root.resolve(), name, settings.encoder_pooling, settings.device)
    return PairedEncoder(shipped, onnx)


def with_encoder(
    reranker: Reranker, matcher: Path, encoder: Encoder, tokenizer: Tokenizer, state: Path
) -> Reranker:
    """Return a reranker that also weighs what the operator's encoder says."""
    if is_character_matcher(matcher):
        raise MedqaError(
            "The setting `encoder` does not work with a matcher of release 0.1. "
            "Run `medqa matcher rollback` until the shipped one is live."
        )
    digest = hashlib.sha256(f"{encoder.fingerprint} {tokenizer.language.code}".encode())
    for description in sorted(matcher.rglob(DESCRIPTION)):
        digest.update(description.read_bytes())
    path = state / "encoders" / f"{digest.hexdigest()[:_NAME_DIGITS]}.json"
    unfitted = ExternalReranker(reranker, encoder, UNFITTED.copy)
    return ExternalReranker(reranker, encoder, partial(_weights, path, unfitted, tokenizer))


def _weights(path: Path, unfitted: Reranker, tokenizer: Tokenizer) -> dict[str, float]:
    """Return the decision's weights from their file, and fit them first if there is none."""
    from rasa_medqa.evaluation.encoder_fit import clinic_trials, fit_weights

    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_name("fitting.lock")):
        if not path.exists():
            logger.info("Fitting the decision for this encoder. That is done once.")
            trials = []
            for clinic in _FITTED_ON[tokenizer.language.code]:
                trials += clinic_trials(_CLINICS / f"{clinic}.tsv", tokenizer, unfitted)
            weights = fit_weights(trials)
            write_versioned(path, FORMAT, weights)
            if not any(weights[name] for name in COSINES):
                logger.warning("This encoder added nothing in the fit, so it gets no weight.")
    return read_versioned(path, FORMAT)
