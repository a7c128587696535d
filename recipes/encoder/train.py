"""Fine-tunes the encoder. After an interruption, the same command resumes.

python -m recipes.encoder.train public DATA_DIR build/base build/public.safetensors
python -m recipes.encoder.train clinics DATA_DIR build/base build/clinics.safetensors \
    build/public.safetensors
"""

from __future__ import annotations

import random
import statistics
import sys
import time
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch.nn.functional import cross_entropy

from rasa_medqa.models.encoder.pieces import PieceTokenizer
from recipes.groups import Group

from . import batches
from .network import EncoderNetwork

_STAGES = {
    "public": batches.public_stage,
    "clinics": batches.clinics_stage,
    "starter": batches.starter_stage,
    "near-misses": batches.near_miss_stage,
    "library": batches.library_stage,
    "closing": batches.closing_stage,
}
_TRANSFORMER_RATE = 1.3e-4
# Each piece is seen seldom, and the layers on top are new, so both learn faster.
_EMBEDDING_RATE = 6e-4
_HEAD_RATE = 1.5e-3
_WARM_UP_STEPS = 20
_CHECKPOINT_STEPS = 25
_LONGEST_TEXT = 128
_COSINE_WEIGHT = 0.5
_WITHOUT_ENTRY_WEIGHT = 0.3
_OFFERS_WEIGHT = 0.4


def loss_of(network: EncoderNetwork, tokenizer: PieceTokenizer, batch: Group) -> torch.Tensor:
    """Each message should choose its entry, and choose none when that is taken away."""
    by_cosine, logits = network(
        [tokenizer(text, limit=_LONGEST_TEXT) for text, _ in (*batch.messages, *batch.offers)],
        [tokenizer(*entry, limit=_LONGEST_TEXT) for entry in batch.entries],
    )
    counts = [len(batch.messages), len(batch.offers)]
    by_cosine, offers_by_cosine = by_cosine.split(counts)
    logits, offers = logits.split(counts)
    none = len(batch.entries)
    targets = torch.tensor([none if index is None else index for _, index in batch.messages])
    covered = targets != none
    without_entry = logits[covered].scatter(1, targets[covered, None], float("-inf"))
    loss = (
        cross_entropy(logits, targets)
        + _COSINE_WEIGHT * cross_entropy(by_cosine[covered], targets[covered])
        - _WITHOUT_ENTRY_WEIGHT * without_entry.log_softmax(1)[:, none].mean()
    )
    if batch.offers:
        best = torch.tensor([index for _, index in batch.offers])
        ranking = cross_entropy(offers[:, :none], best) + cross_entropy(offers_by_cosine, best)
        loss += _OFFERS_WEIGHT * (ranking - offers.log_softmax(1)[:, none].mean() / 2)
    return loss


def optimiser_for(network: EncoderNetwork) -> torch.optim.Optimizer:
    """Return AdamW, with a rate for each kind of weight."""
    by_rate: dict[float, list[torch.Tensor]] = {}
    for name, weight in network.named_parameters():
        rate = _TRANSFORMER_RATE if name.startswith("transformer.") else _HEAD_RATE
        if "word_embeddings" in name:
            rate = _EMBEDDING_RATE
        by_rate.setdefault(rate, []).append(weight)
    kinds = [{"params": weights, "lr": rate} for rate, weights in by_rate.items()]
    return torch.optim.AdamW(kinds, betas=(0.9, 0.98), weight_decay=0.01, fused=True)


def main(stage: str, data: Path, base: Path, out: Path, start: Path | None = None) -> None:
    """Train one stage into `out`, from the weights in `start` if they are given."""
    torch.manual_seed(0)
    plan = _STAGES[stage](data, random.Random(stage))
    network = EncoderNetwork(base).train()
    tokenizer = PieceTokenizer(base)
    done = 0
    if out.exists():
        start = out
        saved: Any = safe_open(out, "pt")  # type: ignore[no-untyped-call]
        done = int(saved.metadata()["steps"])
    if start:
        network.load_state_dict(load_file(start))

    def rate_factor(step: int) -> float:
        return min(1, (step + 1) / _WARM_UP_STEPS) * (1 - (done + step) / len(plan))

    optimiser = optimiser_for(network)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, rate_factor)
    losses = []
    for step, batch in enumerate(plan[done:], done + 1):
        loss = loss_of(network, tokenizer, batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        losses.append(loss.item())
        if step % _CHECKPOINT_STEPS == 0 or step == len(plan):
            save_file(network.state_dict(), out.with_suffix(".draft"), {"steps": str(step)})
            out.with_suffix(".draft").replace(out)
            mean = statistics.mean(losses[-_CHECKPOINT_STEPS:])
            print(f"{time.strftime('%X')} step {step} of {len(plan)}: loss {mean:.3f}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1], *map(Path, sys.argv[2:]))
