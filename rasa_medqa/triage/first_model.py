"""Opens a triage model of the first release: a CNN, blended with a linear model of n-grams.

None ships any more. `medqa eval triage --model` can still measure one that a user has kept.
"""

from __future__ import annotations

import zlib
from pathlib import Path

import numpy as np
import safetensors.numpy
from scipy.special import logit, softmax

from rasa_medqa.models.intent.classifier import KIND, Classifier
from rasa_medqa.models.stored import StoredNetwork
from rasa_medqa.terms.lexicon import Lexicon
from rasa_medqa.terms.tokenizer import Tokenizer
from rasa_medqa.text.language import Language
from rasa_medqa.text.sentence import Sentence

from .levels import CRISIS, EMERGENCY
from .model import NO_RISK, Risks, Thresholds

LINEAR = "linear.safetensors"
BUCKETS = 1 << 19
# It read windows of this many characters, and the worst one counted.
_WINDOW_CHARACTERS = {"zh": 64, "en": 220}
_STRIDE_SHARE = 5 / 8


def _buckets(text: str, language: Language) -> list[int]:
    """Hash the runs of up to three units, pairs across a gap, and what follows a denial."""
    units = language.units(text)
    padded = ["^", *units, "$"]
    grams = language.search_grams(units) if language.has_spaces else []
    for length in (1, 2, 3):
        for start in range(len(padded) - length + 1):
            grams.append(language.word_separator.join(padded[start : start + length]))
    for place, unit in enumerate(units):
        grams += [f"{unit}*{other}" for other in units[place + 2 : place + 5]]
    for denial in language.negation.after_denial.finditer(text):
        grams += [f"!!!{unit}" for unit in language.units(denial[1])]
    return sorted({zlib.crc32(gram.encode("utf-8", "replace")) % BUCKETS for gram in grams})


class FirstModel:
    """A `Model` for one language. It gives no risk for a message in another."""

    thresholds = Thresholds(
        emergency=logit(0.4),
        emergency_warning=logit(0.08),
        crisis=logit(0.2),
        crisis_warning=logit(0.08),
        same_day=np.inf,
        injury=logit(0.4),
    )

    def __init__(self, folder: Path, language: Language) -> None:
        self._linear = safetensors.numpy.load(StoredNetwork(folder, KIND).read(LINEAR))
        self._cnn = Classifier(folder)
        self._language = language
        self._tokenizer = Tokenizer(Lexicon(), language)

    def _probabilities(self, text: str) -> np.ndarray:
        language = self._language
        sentence = Sentence(text, (), language) if language.has_spaces else self._tokenizer(text)
        logits = self._linear["cnn_weight"] * np.log(self._cnn.probabilities([sentence])[0])
        buckets = _buckets(text, language)
        idf = self._linear["rarity"][buckets].astype(float)
        margins = idf @ self._linear["weights"][buckets] / (np.linalg.norm(idf) or 1)
        return np.asarray(softmax(logits + margins + self._linear["bias"]))

    def risks(self, text: str) -> Risks:
        """Return the risks of a normalised message."""
        if not self._language.is_written_in(text):
            return NO_RISK
        width = _WINDOW_CHARACTERS[self._language.code]
        stride = int(width * _STRIDE_SHARE)
        starts = range(0, max(1, len(text) - width + stride), stride)
        windows = [text[start : start + width] for start in starts]
        worst = np.max([self._probabilities(window) for window in windows], axis=0)
        logits = dict(zip(self._cnn.labels, logit(worst).tolist(), strict=True))
        return Risks(logits[EMERGENCY], logits[CRISIS], -np.inf)
