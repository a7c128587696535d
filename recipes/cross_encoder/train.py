"""Trains the cross-encoder's adapters. After an interruption, the same command resumes.

python -m recipes.cross_encoder.train build/pairs.jsonl build/shipped \
    rasa_medqa/pretrained/encoder build/cross-encoder
"""

from __future__ import annotations

import hashlib
import json
import random
import statistics
import sys
import time
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch.nn.functional import binary_cross_entropy_with_logits

from rasa_medqa.models.encoder.pieces import JoinedPieces, PieceTokenizer

from .network import CrossEncoderNetwork

Batch = list[tuple[JoinedPieces, bool]]
_PIECES_A_BATCH = 1800
_RATE = 1e-3
_WARM_UP_STEPS = 30
_CHECKPOINT_STEPS = 50


def batches(examples: Path, tokenizer: PieceTokenizer) -> list[Batch]:
    """Pass once over the examples, in a random order."""
    rows = [json.loads(line) for line in examples.read_bytes().splitlines()]
    random.Random(0).shuffle(rows)
    plan: list[Batch] = [[]]
    for row in rows:
        if sum(len(pieces.ids) for pieces, _ in plan[-1]) >= _PIECES_A_BATCH:
            plan.append([])
        plan[-1] += [(tokenizer.joined(text, *entry), answers) for text, entry, answers in row]
    return plan


def save(network: CrossEncoderNetwork, encoder: Path, out: Path, steps: int) -> None:
    """Write a folder that `StoredNetwork` reads, and that names the encoder it belongs to."""
    out.mkdir(parents=True, exist_ok=True)
    weights = out / "weights.safetensors"
    save_file({name: own.detach().half() for name, own in network.trained().items()}, weights)
    encoder_graph = json.loads((encoder / "model.json").read_text())["sha256"]["network.onnx"]
    description = {
        "format": 1,
        "kind": "cross-encoder",
        "sha256": {weights.name: hashlib.sha256(weights.read_bytes()).hexdigest()},
        "encoder": encoder_graph[:16],
        "steps": steps,
    }
    (out / "model.json").write_text(json.dumps(description))


def resume(network: CrossEncoderNetwork, out: Path) -> int:
    """Load what an earlier run has saved, and return its number of steps."""
    if not (out / "model.json").exists():
        return 0
    saved = load_file(out / "weights.safetensors")
    for name, own in network.trained().items():
        own.data.copy_(saved[name])
    return int(json.loads((out / "model.json").read_text())["steps"])


def main(examples: Path, base: Path, encoder: Path, out: Path) -> None:
    """`base` is what `recipes.encoder.resume` made of `encoder`."""
    torch.manual_seed(0)
    plan = batches(examples, PieceTokenizer(base))
    network = CrossEncoderNetwork(base).train()
    done = resume(network, out)

    def rate_factor(step: int) -> float:
        return min(1, (step + 1) / _WARM_UP_STEPS) * (1 - (done + step) / len(plan))

    weights = list(network.trained().values())
    optimiser = torch.optim.AdamW(weights, _RATE, betas=(0.9, 0.98), weight_decay=0, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, rate_factor)
    losses = []
    for step, batch in enumerate(plan[done:], done + 1):
        logits = network([pieces for pieces, _ in batch])
        targets = torch.tensor([float(answers) for _, answers in batch])
        loss = binary_cross_entropy_with_logits(logits, targets)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        losses.append(loss.item())
        if step % _CHECKPOINT_STEPS == 0 or step == len(plan):
            save(network, encoder, out, step)
            mean = statistics.mean(losses[-_CHECKPOINT_STEPS:])
            print(f"{time.strftime('%X')} step {step} of {len(plan)}: loss {mean:.3f}", flush=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
