"""Adds to a YAML file by inserting text, so that its comments and layout stay as they are."""

from __future__ import annotations

import io
import json
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.nodes import CollectionNode, MappingNode, Node, ScalarNode
from ruamel.yaml.representer import RoundTripRepresenter

Items = Sequence[Any] | Mapping[str, Any]
_INDENT = 2
_NEVER_FOLD = 100_000


class _Representer(RoundTripRepresenter):
    def ignore_aliases(self, data: object) -> bool:
        """An anchor of ours could take the name of one of theirs."""
        return True


def _block(items: Items, column: int) -> str:
    """Write items in block style, indented to a column."""
    yaml = YAML()
    yaml.Representer = _Representer
    yaml.width = _NEVER_FOLD  # type: ignore[assignment]
    yaml.indent(mapping=_INDENT, sequence=2 * _INDENT, offset=_INDENT)
    stream = io.StringIO()
    yaml.dump(items, stream)
    return textwrap.indent(textwrap.dedent(stream.getvalue()), " " * column)


def _flow(items: Items) -> str:
    """Write items in flow style, without the brackets around them."""
    return json.dumps(items, ensure_ascii=False)[1:-1]


def _end(node: Node) -> int:
    """Return where a node's own text ends. A block's mark lies after the comments that follow."""
    if not isinstance(node, CollectionNode) or node.flow_style:
        return int(node.end_mark.index)
    if not isinstance(node, MappingNode):
        return max(map(_end, node.value))
    key, value = node.value[-1]
    is_blank = isinstance(value, ScalarNode) and not value.value and not value.style
    # An alias carries the marks of its anchor, which lie earlier.
    return _end(key) if is_blank else max(_end(key), _end(value))


class YamlText:
    """A document whose top level is a mapping. Its lines end in a line feed."""

    def __init__(self, text: str) -> None:
        self.text = text if not text or text.endswith("\n") else text + "\n"

    @property
    def content(self) -> dict[str, Any]:
        """What the text says now."""
        return dict(YAML(typ="safe", pure=True).load(self.text) or {})

    def _root(self) -> Any:
        return YAML(typ="safe", pure=True).compose(self.text)

    def _find(self, key: str) -> tuple[Any, Any] | None:
        root = self._root()
        pairs = root.value if isinstance(root, MappingNode) else []
        return next((pair for pair in pairs if pair[0].value == key), None)

    def _replace(self, start: int, end: int, text: str) -> None:
        self.text = self.text[:start] + text + self.text[end:]

    def _line_start(self, index: int) -> int:
        return self.text.rfind("\n", 0, index) + 1

    def _next_line(self, index: int) -> int:
        return self.text.index("\n", index - 1) + 1

    def _extend_flow(self, node: Any, items: Items) -> None:
        if node.value:
            last = node.value[-1]
            place = _end(last[1] if isinstance(node, MappingNode) else last)
            self._replace(place, place, ", " + _flow(items))
        else:
            place = node.end_mark.index - 1
            self._replace(place, place, _flow(items))

    def put(self, key: str, value: object) -> None:
        """Add a key that the document lacks, at its end."""
        root = self._root()
        if isinstance(root, MappingNode) and root.flow_style:
            self._extend_flow(root, {key: value})
        else:
            self.text += ("\n" if self.text else "") + _block({key: value}, 0)

    def extend(self, key: str, items: Items) -> None:
        """Append to the list or the mapping under `key`, which may be absent or null."""
        if not items:
            return
        found = self._find(key)
        if not found:
            self.put(key, items)
            return
        key_node, value = found
        if isinstance(value, ScalarNode):
            self._fill(key_node, value, items, is_flow=bool(self._root().flow_style))
        elif value.flow_style:
            self._extend_flow(value, items)
        else:
            place = self._next_line(_end(value))
            self._replace(place, place, _block(items, self._column(value)))

    def _column(self, block: Any) -> int:
        first = block.value[0][0] if isinstance(block, MappingNode) else block.value[0]
        line = self.text[self._line_start(first.start_mark.index) :]
        return len(line) - len(line.lstrip(" "))

    def _fill(self, key: Any, null: Any, items: Items, *, is_flow: bool) -> None:
        """Put items in the place of a key's null."""
        start, end = null.start_mark.index, null.end_mark.index
        if is_flow:
            self._replace(start, end, json.dumps(items, ensure_ascii=False))
            return
        if null.value:
            self._replace(self.text.index(":", key.end_mark.index) + 1, end, "")
        place = self._next_line(key.end_mark.index)
        self._replace(place, place, _block(items, _INDENT))

    def prepend(self, key: str, items: Sequence[Any]) -> None:
        """Put items at the head of the list under `key`."""
        found = self._find(key)
        if not items or not found or not self.content[key]:
            self.extend(key, items)
            return
        key_node, value = found
        if value.flow_style:
            place = value.start_mark.index + 1
            self._replace(place, place, _flow(items) + ", ")
        else:
            place = self._next_line(key_node.end_mark.index)
            self._replace(place, place, _block(items, self._column(value)))

    def comment_out(self, key: str, position: int) -> None:
        """Turn an item of the list under `key` into a comment. One in brackets is removed."""
        found = self._find(key)
        assert found
        _, items = found
        if items.flow_style:
            kept = self.content[key]
            del kept[position]
            self._replace(items.start_mark.index + 1, items.end_mark.index - 1, _flow(kept))
            return
        item = items.value[position]
        start = self._line_start(self.text.rindex("-", 0, item.start_mark.index))
        end = self._next_line(_end(item))
        self._replace(start, end, textwrap.indent(self.text[start:end], "# "))
