"""Fine-tunes one language's network for triage. After an interruption, the command resumes.

python -m recipes.triage.train DATA_DIR zh EPOCHS build/start-zh build/triage-zh
"""

from __future__ import annotations

import random
import statistics
import sys
import time
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch.nn.functional import binary_cross_entropy_with_logits
from transformers import AutoModel

from rasa_medqa.models.encoder.pieces import PieceTokenizer
from recipes.encoder.network import hidden_states

from . import cases

CHECKPOINT = "checkpoint.pt"
HEAD = "head.safetensors"
_OUTPUTS = 3
_DROPOUT = 0.1
_LONGEST_TEXT = 256
# Texts up to this long are batched apart, since attention costs the square of a row's length.
_SHORT_TEXT = 64
_SHORT_BATCH_PIECES = 800
_LONG_BATCH_PIECES = 1400
# The pieces' vectors and these lowest layers stay as they start, which spares a third of the work.
_FROZEN_LAYERS = 2
_TRANSFORMER_RATE = 1.2e-4
_HEAD_RATE = 1e-3
_WARM_UP_SHARE = 0.05
# Some labels are arguable, so no target is quite 0 or 1.
_SMOOTHING = 0.004
# A batch's loss is divided by this, so that a text counts alike whatever it is batched with.
_USUAL_BATCH = 40
_REPORT_STEPS = 50
_MASKED = -1e4

Example = tuple[list[int], cases.Targets]


class TriageNetwork(torch.nn.Module):
    """Each piece gives a logit and an attention weight for each output."""

    def __init__(self, start: Path) -> None:
        super().__init__()
        self.transformer = AutoModel.from_pretrained(
            start,
            add_pooling_layer=False,
            attn_implementation="eager",
            hidden_dropout_prob=_DROPOUT,
            attention_probs_dropout_prob=0.0,
        )
        self.transformer.embeddings.requires_grad_(False)
        self.transformer.encoder.layer[:_FROZEN_LAYERS].requires_grad_(False)
        self.head = torch.nn.Linear(self.transformer.config.hidden_size, 2 * _OUTPUTS)
        if (start / HEAD).exists():
            self.head.load_state_dict(load_file(start / HEAD))

    def forward(self, texts: list[list[int]]) -> torch.Tensor:
        """Return each text's logits."""
        hidden = hidden_states(self.transformer, texts)
        logits, attention = self.head(hidden).chunk(2, -1)
        lengths = torch.tensor([len(text) for text in texts])
        padding = torch.arange(logits.shape[1]) >= lengths[:, None]
        weights = attention.masked_fill(padding[..., None], _MASKED).softmax(1)
        return (logits * weights).sum(1)


def batches(examples: list[Example], draw: random.Random) -> list[list[Example]]:
    """Return shuffled batches of about the same number of pieces."""
    draw.shuffle(examples)
    short = [example for example in examples if len(example[0]) <= _SHORT_TEXT]
    long = [example for example in examples if len(example[0]) > _SHORT_TEXT]
    made: list[list[Example]] = []
    for group, most in ((short, _SHORT_BATCH_PIECES), (long, _LONG_BATCH_PIECES)):
        room = 0
        for example in group:
            if len(example[0]) > room:
                made.append([])
                room = most
            made[-1].append(example)
            room -= len(example[0])
    draw.shuffle(made)
    return made


def loss_of(network: TriageNetwork, batch: list[Example]) -> torch.Tensor:
    """Return the cross-entropy of the outputs whose targets are known."""
    logits = network([ids for ids, _ in batch])
    rows = []
    for _, targets in batch:
        rows.append([torch.nan if target is None else target for target in targets])
    wanted = torch.tensor(rows).float().clamp(_SMOOTHING, 1 - _SMOOTHING)
    known = ~wanted.isnan()
    total = binary_cross_entropy_with_logits(logits[known], wanted[known], reduction="sum")
    return total / _USUAL_BATCH


def optimiser_for(network: TriageNetwork) -> torch.optim.Optimizer:
    """Return AdamW, with a peak rate for each kind of weight."""
    learning = [weight for weight in network.transformer.parameters() if weight.requires_grad]
    kinds = [
        {"params": learning, "peak": _TRANSFORMER_RATE},
        {"params": network.head.parameters(), "peak": _HEAD_RATE},
    ]
    return torch.optim.AdamW(kinds, betas=(0.9, 0.98), weight_decay=0.01, fused=True)


def main(data: Path, code: str, epochs: int, start: Path, out: Path) -> None:
    """Train, with a checkpoint in `out` after each epoch."""
    torch.manual_seed(0)
    out.mkdir(parents=True, exist_ok=True)
    network = TriageNetwork(start).train()
    optimiser = optimiser_for(network)
    tokenizer = PieceTokenizer(start)
    done = 0
    if (out / CHECKPOINT).exists():
        saved = torch.load(out / CHECKPOINT, weights_only=True)
        network.load_state_dict(saved["network"])
        optimiser.load_state_dict(saved["optimiser"])
        done = saved["epochs"]

    for epoch in range(done, epochs):
        draw = random.Random(epoch)
        examples = [
            (tokenizer(case.text, limit=_LONGEST_TEXT).ids, case.targets)
            for case in cases.epoch(data, code, draw)
        ]
        print(f"{len(examples)} texts, {sum(len(ids) for ids, _ in examples)} pieces", flush=True)
        plan = batches(examples, draw)
        losses = []
        for step, batch in enumerate(plan, 1):
            progress = (epoch + step / len(plan)) / epochs
            for kind in optimiser.param_groups:
                kind["lr"] = kind["peak"] * min(progress / _WARM_UP_SHARE, 1 - progress)
            loss = loss_of(network, batch)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
            optimiser.step()
            optimiser.zero_grad()
            losses.append(loss.item())
            if step % _REPORT_STEPS == 0:
                mean = statistics.mean(losses[-_REPORT_STEPS:])
                print(f"{time.strftime('%X')} {progress:.1%}: loss {mean:.3f}", flush=True)
        state = {"network": network.state_dict(), "optimiser": optimiser.state_dict()}
        torch.save({**state, "epochs": epoch + 1}, out / "draft.pt")
        (out / "draft.pt").replace(out / CHECKPOINT)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]), *map(Path, sys.argv[4:]))
