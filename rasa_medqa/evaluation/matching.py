"""Measures the matcher alone, on question pairs or on answer selection."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from rasa_medqa.files.tables import Row, read_table
from rasa_medqa.models.matcher.character_matcher import CharacterMatcher
from rasa_medqa.models.matcher.matcher import Matcher
from rasa_medqa.models.matcher.pairs import Pair, read_pairs
from rasa_medqa.models.matcher.selection import Bm25, own_and_rivals, pair_logits, scorer_for
from rasa_medqa.progress import track
from rasa_medqa.terms.tokenizer import Tokenizer

from .report import Report, f_score, share, some

# Each question's own answer is ranked against this many others.
_RIVALS = 99
_SELECTION = {"question": (), "answer_id": (), "candidates": ()}


def evaluate_matcher(
    matcher: Matcher | CharacterMatcher, tokenizer: Tokenizer, path: Path
) -> Report:
    """Measure a matcher on question pairs or on answer selection, as the file's columns say."""
    if path.suffix == ".jsonl":
        rows = some(read_table(path, _SELECTION, []), path)
        if "candidates" in rows[0].values:
            return _given_candidates(matcher, tokenizer, rows, path.with_name("answers.jsonl"))
    pairs = list(read_pairs(path))
    if answered := [pair for pair in pairs if pair.is_answer]:
        questions = [pair.a for pair in answered]
        answers = [pair.b for pair in answered]
        return _selection(matcher, tokenizer, questions, answers, own_and_rivals(answered, _RIVALS))
    return _question_pairs(matcher, tokenizer, pairs)


def _question_pairs(
    matcher: Matcher | CharacterMatcher, tokenizer: Tokenizer, pairs: list[Pair]
) -> Report:
    logits = pair_logits(scorer_for(matcher, tokenizer), pairs)
    guesses = logits > 0
    truth = np.array([pair.same for pair in pairs])
    figures = {
        "accuracy": share(guesses == truth),
        **f_score(int((guesses & truth).sum()), int(guesses.sum()), int(truth.sum())),
    }
    return Report(
        figures,
        [
            {
                "a": pair.a,
                "b": pair.b,
                "same": pair.same,
                "predicted": bool(logit > 0),
                "score": float(logit),
            }
            for pair, logit in zip(pairs, logits, strict=True)
        ],
    )


def _given_candidates(
    matcher: Matcher | CharacterMatcher, tokenizer: Tokenizer, rows: list[Row], answers_file: Path
) -> Report:
    stored = read_table(answers_file, {"id": (), "answer": ("text",)}, ["id", "answer"])
    answers = {row.text("id", required=True): row.text("answer", required=True) for row in stored}
    numbers = {answer_id: number for number, answer_id in enumerate(answers)}
    candidates = []
    for row in rows:
        ids = list(dict.fromkeys([row.text("answer_id", required=True), *row.items("candidates")]))
        if unknown := [answer_id for answer_id in ids if answer_id not in numbers]:
            raise row.error(f"{answers_file} has no answer {unknown[0]}")
        candidates.append([numbers[answer_id] for answer_id in ids])
    questions = [row.text("question", required=True) for row in rows]
    return _selection(matcher, tokenizer, questions, list(answers.values()), candidates)


def _selection(
    matcher: Matcher | CharacterMatcher,
    tokenizer: Tokenizer,
    questions: list[str],
    answers: list[str],
    candidates: list[list[int]],
) -> Report:
    """Rank each question's candidates. The right one is the first, and a tie counts against it."""
    weight = matcher.description["bm25_weight"]
    score = scorer_for(matcher, tokenizer)
    index = Bm25(answers, tokenizer.language)
    blends = []
    for question, chosen in track(
        zip(questions, candidates, strict=True), "Scoring", len(questions)
    ):
        # Scaled by the question's length, so that one weight suits short and long ones.
        overlap = index.scores(question)[chosen] / np.sqrt(len(question) + 1)
        blends.append(score(question, [answers[i] for i in chosen], True) + weight * overlap)
    ahead = [int((scores[1:] >= scores[0]).sum()) for scores in blends]
    comparisons = sum(len(scores) - 1 for scores in blends)
    figures = {
        "top1": share(count == 0 for count in ahead),
        "top3": share(count < 3 for count in ahead),
        "pairwise": 1 - sum(ahead) / max(comparisons, 1),
    }
    return Report(
        figures,
        [
            {
                "question": question,
                "rank": count + 1,
                "predicted": answers[chosen[int(scores.argmax())]],
            }
            for question, count, chosen, scores in zip(
                questions, ahead, candidates, blends, strict=True
            )
        ],
    )
