"""The encoder in PyTorch, with the simple token attention that it is trained through."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch.nn import functional
from transformers import AutoModel

from rasa_medqa.models.encoder.pieces import ANSWER_WEIGHT, PADDING, Pieces
from rasa_medqa.models.encoder.vectors import TOKEN_WIDTH

# Rows are a multiple of this long, so that the matrix library meets few shapes.
_ROW_STEP = 64
# Cosines lie close together, and a softmax needs them far apart.
_SCALE = 20.0
_MASKED = -1e4


@dataclass(frozen=True)
class Encoded:
    """Unit vectors of texts and of their tokens, with masks of all tokens and the question's."""

    sentences: torch.Tensor
    tokens: torch.Tensor
    mask: torch.Tensor
    question_mask: torch.Tensor


def hidden_states(transformer: torch.nn.Module, texts: Sequence[Sequence[int]]) -> torch.Tensor:
    """Return the last layer's vectors for texts of piece ids, padded to the longest.

    Several texts share a row and attend only to themselves, which spares nearly all padding.
    """
    longest = max(map(len, texts))
    width = _ROW_STEP * math.ceil(longest / _ROW_STEP)
    used: list[int] = []
    starts = torch.zeros(len(texts), dtype=torch.long)
    for number in sorted(range(len(texts)), key=lambda number: -len(texts[number])):
        length = len(texts[number])
        row = next((row for row, taken in enumerate(used) if taken + length <= width), len(used))
        if row == len(used):
            used.append(0)
        starts[number] = row * width + used[row]
        used[row] += length

    ids = torch.full((len(used), width), PADDING)
    positions = torch.zeros_like(ids)
    owners = torch.full_like(ids, -1)
    for number, (text, start) in enumerate(zip(texts, starts.tolist(), strict=True)):
        place = slice(start, start + len(text))
        ids.view(-1)[place] = torch.tensor(text)
        positions.view(-1)[place] = torch.arange(len(text))
        owners.view(-1)[place] = number
    # Texts that share a row must not attend to each other.
    is_other_text = owners[:, None, :, None] != owners[:, None, None, :]
    mask = is_other_text.float() * _MASKED

    embedded = transformer.embeddings(ids, torch.zeros_like(ids), positions)
    hidden = transformer.encoder(embedded, mask).last_hidden_state
    places = (starts[:, None] + torch.arange(longest)).clamp(max=ids.numel() - 1)
    return functional.embedding(places, hidden.flatten(0, 1))


def _mean(vectors: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    return (vectors * mask[..., None]).sum(1) / mask.sum(1, keepdim=True).clamp(min=1)


class EncoderNetwork(torch.nn.Module):
    """The transformer and the projection ship. The rest only serves training."""

    def __init__(self, base: Path) -> None:
        super().__init__()
        self.transformer = AutoModel.from_pretrained(
            base,
            add_pooling_layer=False,
            attn_implementation="eager",
            hidden_dropout_prob=0.0,
            attention_probs_dropout_prob=0.0,
        )
        self.projection = torch.nn.Linear(self.transformer.config.hidden_size, TOKEN_WIDTH)
        torch.nn.init.orthogonal_(self.projection.weight)
        self.importance = torch.nn.Linear(self.transformer.config.hidden_size, 1)
        torch.nn.init.zeros_(self.importance.weight)
        # The shares of the cosine, the message's matched tokens, and the question's.
        self.shares = torch.nn.Parameter(torch.tensor([0.42, 0.51, 0.13]))
        self.no_answer = torch.nn.Parameter(torch.tensor(0.76))

    def encode(self, texts: Sequence[Pieces]) -> tuple[Encoded, torch.Tensor]:
        """Return the texts' vectors, and the logits of their tokens' importance."""
        hidden = hidden_states(self.transformer, [text.ids for text in texts])
        positions = torch.arange(hidden.shape[1])
        mask = positions < torch.tensor([[len(text.ids)] for text in texts])
        question_mask = positions < torch.tensor([[text.question_length] for text in texts])
        pooled = _mean(hidden, question_mask) + ANSWER_WEIGHT * _mean(hidden, mask & ~question_mask)
        encoded = Encoded(
            sentences=functional.normalize(pooled, dim=-1),
            tokens=functional.normalize(self.projection(hidden), dim=-1),
            mask=mask,
            question_mask=question_mask,
        )
        return encoded, self.importance(hidden)[..., 0]

    def forward(
        self, messages: Sequence[Pieces], entries: Sequence[Pieces]
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Return logits by cosine alone, and with token attention and a last column for none."""
        asked, asked_importance = self.encode(messages)
        stored, stored_importance = self.encode(entries)
        cosine = asked.sentences @ stored.sentences.T
        grid = torch.einsum("mid,ejd->meij", asked.tokens, stored.tokens)

        asked_best = grid.masked_fill(~stored.mask[None, :, None, :], -1).amax(3)
        asked_weights = asked_importance.masked_fill(~asked.mask, _MASKED).softmax(1)
        asked_matched = (asked_best * asked_weights[:, None]).sum(2)

        stored_best = grid.masked_fill(~asked.mask[:, None, :, None], -1).amax(2)
        stored_weights = stored_importance.masked_fill(~stored.question_mask, _MASKED).softmax(1)
        stored_matched = (stored_best * stored_weights[None]).sum(2)

        scores = torch.stack([cosine, asked_matched, stored_matched], -1) @ self.shares
        with_none = torch.cat([scores, self.no_answer.expand(len(scores), 1)], 1)
        return _SCALE * cosine, _SCALE * with_none
