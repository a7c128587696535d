"""The learned half of triage: a general network, an English one, and a linear model."""

from __future__ import annotations

import math
import re
import sys
from bisect import bisect
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
from scipy.special import softmax

from rasa_medqa.models.encoder.transformer import Transformer
from rasa_medqa.models.stored import StoredNetwork
from rasa_medqa.text.clauses import CLAUSE_END, SENTENCE_END

from .ngrams import NGRAMS, NgramModel

KIND = "triage"
NETWORK_KIND = "triage network"
_ENGLISH_FOLDER = "en"
# The networks learnt from texts of up to this many pieces.
LONGEST_PASSAGE = 256
# The linear model reads this many pieces, since harmless words would drown a dangerous sentence.
_FOCUS = 40
# A sentence that is read without its context must be clearer, and more so the more there are.
_ALONE_PENALTY = 0.5
_MOST_ALONE_PENALTY = 4.0
# Below this margin of the linear model, a sentence is not worth a reading of its own.
_LEAST_MARGIN = -0.2
# In characters, as is the window that stands for a sentence where there is no punctuation.
_LONGEST_SENTENCE = 160
_WINDOWS = {"zh": 32, "en": 120}
_CHINESE_CHARACTER = re.compile("[\u3400-\u9fff]")
_LATIN_WORD = re.compile("[a-z]+")
# A text is English if it has this many times more Latin words than Chinese characters.
_ENGLISH_MAJORITY = 3
# How much a network and the linear model count, and the English network's share in its language.
# All three were chosen on the held-out cases.
_NETWORK_WEIGHT = 0.5
_NGRAMS_WEIGHT = 2.5
_ENGLISH_SHARE = 0.6
# A longer text has more words to mistake, so each doubling past the focus lowers its risks.
# By these amounts, harmless letters score about as high as harmless short messages.
_LENGTH_PENALTY = {"zh": np.array([1.6, 1.6, 1.2]), "en": np.array([0.8, 1.6, 0.8])}


class Risks(NamedTuple):
    """The scores of an emergency, of self-harm, and of a need for a doctor today at the latest."""

    emergency: float
    self_harm: float
    care: float


NO_RISK = Risks(-math.inf, -math.inf, -math.inf)


@dataclass(frozen=True)
class Thresholds:
    """The risks from which triage raises an alarm, and from which it warns.

    A red flag in a doubtful context raises its alarm from the warning's risk.
    """

    emergency: float
    emergency_warning: float
    crisis: float
    crisis_warning: float
    same_day: float
    # Beside an alarm of self-harm, this much risk of an emergency means that harm is done.
    injury: float


class Model(Protocol):
    """Gives the risks of a message."""

    thresholds: Thresholds

    def risks(self, text: str) -> Risks:
        """Read a normalised message."""


class TriageModel:
    """Each piece of a message gives a logit and an attention weight for each risk.

    A network's verdict is the weighted mean over the whole message, and the linear model reads
    the one stretch with the most attention. Only the likeliest sentence for each risk is also read
    alone, at a penalty, so a message of any length gets few readings and few chances to alarm.
    """

    def __init__(self, folder: Path) -> None:
        self._general = Transformer(folder, KIND)
        english = folder / _ENGLISH_FOLDER
        self._english = Transformer(english, NETWORK_KIND) if english.is_dir() else None
        self._ngrams = NgramModel(StoredNetwork(folder, KIND).read(NGRAMS))
        self.thresholds = Thresholds(**self._general.description["thresholds"])
        # By language, what is taken off the risks so that one set of thresholds serves all.
        self.offsets: dict[str, list[float]] = self._general.description["offsets"]

    def risks(self, text: str) -> Risks:
        """Read a normalised message."""
        sentences = _sentences(text)
        if len(sentences) <= 1:
            return Risks(*self._passage_risks(text).tolist())
        margins = np.array([self._ngrams.margins(sentence) for sentence in sentences])
        # For each risk, the sentence that the linear model finds likeliest.
        likeliest = margins.argmax(0).tolist()
        suspects = [number for number in likeliest if margins[number].max() > _LEAST_MARGIN]
        centres = suspects or likeliest[:1]
        passages = {self._passage(text, sentences[number]) for number in centres}
        found = [self._passage_risks(passage) for passage in passages]
        # Harmless talk can bury one sentence, so each suspect is read alone too.
        penalty = min(_ALONE_PENALTY + math.log2(len(sentences)), _MOST_ALONE_PENALTY)
        found += [self._passage_risks(sentences[number]) - penalty for number in set(suspects)]
        return Risks(*np.max(found, axis=0).tolist())

    def _passage(self, text: str, sentence: str) -> str:
        """Return as much of the text around one of its sentences as the network can read."""
        pieces = self._general.pieces(text, limit=sys.maxsize)
        _start_mark, *offsets = pieces.offsets
        room = LONGEST_PASSAGE - 1
        if len(offsets) <= room:
            return text
        middle = bisect(offsets, (text.index(sentence) + len(sentence) // 2, 0))
        first = min(max(0, middle - room // 2), len(offsets) - room)
        return text[offsets[first][0] : offsets[first + room - 1][1]]

    def _passage_risks(self, text: str) -> np.ndarray:
        code = _language_of(text)
        risks = self._risks_by(self._general, text)
        # The general network is better on everyday English, and the English one on case reports.
        if code == "en" and self._english:
            risks += _ENGLISH_SHARE * (self._risks_by(self._english, text) - risks)
        return np.asarray(risks - self.offsets.get(code, 0))

    def _risks_by(self, network: Transformer, text: str) -> np.ndarray:
        pieces = network.pieces(text, limit=LONGEST_PASSAGE)
        [(_, head)] = network([pieces.ids])
        logits, attention = np.split(head, 2, axis=1)
        weights = softmax(attention, axis=0)
        encoded = (logits * weights).sum(0)
        # The first piece is the start mark, which is no part of the text.
        stretches = [_focus(text, pieces.offsets[1:], column[1:]) for column in weights.T]
        margins = {stretch: self._ngrams.margins(stretch) for stretch in set(stretches)}
        linear = np.array([margins[stretch][risk] for risk, stretch in enumerate(stretches)])
        risks = _NETWORK_WEIGHT * encoded + _NGRAMS_WEIGHT * linear
        doublings = math.log2(max(len(pieces.ids), _FOCUS) / _FOCUS)
        return np.asarray(risks - doublings * _LENGTH_PENALTY[_language_of(text)])


def _language_of(text: str) -> str:
    """The English network knows no Chinese, so a mixed text counts as Chinese."""
    chinese = len(_CHINESE_CHARACTER.findall(text))
    return "en" if len(_LATIN_WORD.findall(text)) > _ENGLISH_MAJORITY * chinese else "zh"


def _sentences(text: str) -> list[str]:
    """Return the distinct sentences. One that runs on is cut at its commas, or else by length."""
    sentences = []
    for sentence in SENTENCE_END.split(text):
        if len(sentence) <= _LONGEST_SENTENCE:
            sentences.append(sentence)
            continue
        for clause in CLAUSE_END.split(sentence):
            sentences += _windows(clause)
    return list(dict.fromkeys(filter(None, map(str.strip, sentences))))


def _windows(clause: str) -> list[str]:
    """Cut unpunctuated text into windows that overlap by half, so that no phrase is cut in all."""
    if len(clause) <= _LONGEST_SENTENCE:
        return [clause]
    step = _WINDOWS[_language_of(clause)] // 2
    return [clause[start : start + 2 * step] for start in range(0, len(clause) - step, step)]


def _focus(text: str, offsets: list[tuple[int, int]], weights: np.ndarray) -> str:
    """Return the stretch of the text that has the most attention, best at its middle."""
    if len(offsets) <= _FOCUS:
        return text
    # A piece counts twice as much in the middle of the stretch as at its ends.
    by_position = 1 + np.hanning(_FOCUS)
    first = int(np.convolve(weights, by_position, "valid").argmax())
    return text[offsets[first][0] : offsets[first + _FOCUS - 1][1]]
