"""Caption decoders on flickr8k, beside copying the nearest training image's caption.

python -m benchmarks.captions DATA_DIR MODEL_DIR...

The models share a language. Intervals are 95% bootstrap intervals over test images.
"""

from __future__ import annotations

import sys
from pathlib import Path

import numpy as np
from pycocoevalcap.bleu.bleu_scorer import BleuScorer

from rasa_medqa.evaluation.captions import caption_scores, evaluate_captioner
from rasa_medqa.models.captioner.captioner import Captioner, picture_vector, units
from rasa_medqa.models.captioner.examples import Captioned
from rasa_medqa.vision.datasets import cached_regions, read_captioned


def resampled_bleu(captions: list[str], rows: list[Captioned]) -> np.ndarray:
    """Return BLEU-4 on fixed resamples of the images, from the COCO scorer's own counts."""
    scorer = BleuScorer(n=4)
    for caption, row in zip(captions, rows, strict=True):
        scorer += " ".join(units(caption)), [" ".join(units(text)) for text in row.captions]
    counts = np.array(
        [
            [
                *c["correct"],
                *c["guess"],
                c["testlen"],
                min(c["reflen"], key=lambda n: (abs(n - c["testlen"]), n)),
            ]
            for c in scorer.ctest
        ]
    )
    sums = counts[np.random.default_rng(0).integers(len(rows), size=(1000, len(rows)))].sum(1)
    brevity = np.minimum(0, 1 - sums[:, 9] / sums[:, 8])
    return np.asarray(np.exp(np.log(sums[:, :4] / sums[:, 4:8]).mean(1) + brevity))


def main(data: Path, folders: list[Path]) -> None:
    """Print each model's figures, and its paired difference from the first one's."""
    models = [Captioner(folder) for folder in folders]
    train = read_captioned(data / "flickr8k/train.jsonl", models[0].language)
    test = read_captioned(data / "flickr8k/test.jsonl", models[0].language)
    known = np.array(list(map(picture_vector, cached_regions(train))))
    regions = cached_regions(test)
    copied = [train[int((known @ picture_vector(grid)).argmax())].captions[0] for grid in regions]
    print("nearest image:", caption_scores(copied, test))
    samples = []
    for folder, model in zip(folders, models, strict=True):
        report = evaluate_captioner(model, test, regions)
        samples.append(resampled_bleu([row["caption"] for row in report.predictions], test))
        interval = [0.025, 0.975]
        own = np.quantile(samples[-1], interval).round(3)
        difference = np.quantile(samples[-1] - samples[0], interval).round(3)
        print(f"{folder.name}: {report.figures}; BLEU-4 in {own}, difference in {difference}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), list(map(Path, sys.argv[2:])))
