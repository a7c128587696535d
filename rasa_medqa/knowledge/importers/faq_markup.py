"""Reads schema.org's FAQPage and QAPage markup, as JSON-LD or as microdata."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from bs4 import BeautifulSoup, Tag

from rasa_medqa.files.tables import Row

_SAVED_FROM = re.compile(r"saved from url=\(\d+\)(https?://\S+)")
_ANSWERS = ("acceptedAnswer", "suggestedAnswer")


def _listed(value: Any) -> list[Any]:
    if isinstance(value, list):
        return value
    return [value] if value else []


def _objects(node: Any) -> Iterator[dict[str, Any]]:
    if isinstance(node, dict):
        yield node
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from _objects(child)


def _linked_questions(soup: BeautifulSoup) -> list[dict[str, Any]]:
    """Read JSON-LD. Objects with one `@id` are one thing, wherever on the page they stand."""
    objects = []
    for script in soup.select('script[type="application/ld+json"]'):
        with suppress(ValueError, RecursionError):
            objects += list(_objects(json.loads(script.string or "", strict=False)))
    things: dict[str, dict[str, Any]] = {}
    for number, found in enumerate(objects):
        name = str(found.get("@id") or f"_:unnamed-{number}")
        # Some sites give all their questions the page's own address.
        earlier = things.get(name, {})
        if "name" in found and "name" in earlier and earlier["name"] != found["name"]:
            name = f"_:unnamed-{number}"
        things.setdefault(name, {}).update(found)

    def resolved(answer: Any) -> Any:
        if not isinstance(answer, dict):
            return things.get(str(answer))
        return things.get(str(answer.get("@id")), {}) | answer

    questions = []
    for thing in things.values():
        if any(str(kind).endswith("Question") for kind in _listed(thing.get("@type"))):
            answers = {kind: list(map(resolved, _listed(thing.get(kind)))) for kind in _ANSWERS}
            questions.append(thing | answers)
    return questions


def _microdata(scope: Tag) -> dict[str, Any]:
    """Return an item's properties in the shape that JSON-LD gives them."""
    item: dict[str, Any] = {}
    for tag in scope.select("[itemprop]"):
        if tag.find_parent(itemscope=True) is scope:
            for name in str(tag["itemprop"]).split():
                if tag.has_attr("itemscope"):
                    item.setdefault(name, []).append(_microdata(tag))
                else:
                    item.setdefault(name, tag.get("content") or tag.decode_contents())
    return item


def _best_answer(question: dict[str, Any]) -> Any:
    """Return the accepted answer, or else the suggested one with the most votes."""
    for kind in _ANSWERS:
        if answers := [a for a in _listed(question.get(kind)) if isinstance(a, dict)]:
            votes = [str(answer.get("upvoteCount")).strip() for answer in answers]
            counts = [int(vote) if vote.isdecimal() else 0 for vote in votes]
            return answers[counts.index(max(counts))].get("text")
    return ""


def own_address(soup: BeautifulSoup) -> str:
    """Return the address that a saved page names for itself, if any."""
    if own := soup.select_one('link[rel="canonical"][href^="http"], meta[property="og:url"]'):
        return str(own.get("href") or own.get("content") or "")
    saved = _SAVED_FROM.search(str(soup.find(string=_SAVED_FROM)))
    return saved[1] if saved else ""


def marked_rows(soup: BeautifulSoup, place: str, link: str) -> list[Row]:
    """Return the questions that a page marks as such."""
    questions = _linked_questions(soup)
    questions += map(_microdata, soup.select('[itemscope][itemtype$="/Question"]'))
    rows = []
    for number, question in enumerate(questions, 1):
        values = {
            "question": question.get("name") or question.get("text"),
            "answer": _best_answer(question),
            "source": link,
            "link": link,
        }
        rows.append(Row(f"{place}, question {number}", values))
    return rows
