"""Gradient × input, occlusion and integrated gradients, for a batch of sentences of any lengths."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline

from explainee.errors import import_extra
from explainee.saliency.classifier import SPECIAL, Classifier, Encoding

torch = import_extra("torch", "saliency")

FIRST_STEPS = 9
MAX_STEPS = 1024
# Each round halves the worst stretches that hold this share of the excess miss. More would waste steps, and
# less would take more rounds.
HALVED_SHARE = 0.7
# Single precision cannot tell points of the path apart that are much closer.
SHORTEST_STRETCH = 2.0**-20


@dataclass(frozen=True)
class Attribution:
    pieces: list[float]
    completeness_error: float | None = None
    steps: int | None = None


class Blend(NamedTuple):
    """One input to the model, between a sentence and its baseline."""

    sentence: int
    shares: np.ndarray
    """For each piece, from 0 for the baseline's embedding to 1 for its own."""


class Batch:
    """Explains the logit of `label`, or of each sentence's predicted class, against a blank baseline."""

    def __init__(self, classifier: Classifier, encodings: Sequence[Encoding], label: int | None) -> None:
        self.classifier = classifier
        self.encodings = encodings
        self.whole = [self.on_path(sentence, 1) for sentence in range(len(encodings))]
        logits = np.array(self._in_passes(self.whole, lambda blends: self._logits(blends).tolist()))
        self.targets = logits.argmax(axis=1) if label is None else np.full(len(logits), label)
        rejected = (logits.max(axis=1) < 0) & (label is None and classifier.judges_each_label)
        self.signs = np.where(rejected, -1, 1)
        """−1 where the prediction is a no to the target, which is explained by the logit's negative."""

    @property
    def labels(self) -> list[str]:
        names = (self.classifier.labels[target] for target in self.targets)
        return [f"not {name}" if sign < 0 else name for name, sign in zip(names, self.signs, strict=True)]

    def on_path(self, sentence: int, share: float) -> Blend:
        return Blend(sentence, np.full(len(self.encodings[sentence].ids), share))

    def outputs(self, blends: Sequence[Blend]) -> list[float]:
        return self._in_passes(blends, lambda some: self._explained(some, self._logits(some)).tolist())

    def slopes(self, blends: Sequence[Blend], *, from_baseline: bool) -> list[tuple[float, np.ndarray]]:
        """Return each output, and each piece's gradient times its embedding, less the baseline's if asked."""

        def run(some: Sequence[Blend]) -> list[tuple[float, np.ndarray]]:
            blended, inputs, baselines = self._embeddings(some)
            outputs = self._explained(some, self.classifier.logits(blended.requires_grad_(), self._ids(some)))
            (gradients,) = torch.autograd.grad(outputs.sum(), blended)
            products = (gradients * (inputs - baselines if from_baseline else inputs)).sum(dim=2)
            rows = zip(some, outputs.tolist(), products.cpu().double().numpy(), strict=True)
            return [(output, row[: len(blend.shares)]) for blend, output, row in rows]

        with torch.enable_grad():
            return self._in_passes(blends, run)

    def _in_passes(self, blends: Sequence[Blend], run: Callable[[Sequence[Blend]], list[Any]]) -> list[Any]:
        lengths = [len(blend.shares) for blend in blends]
        return self.classifier.in_passes(lengths, lambda indices: run([blends[index] for index in indices]))

    def _ids(self, blends: Sequence[Blend]) -> list[list[int]]:
        return [self.encodings[blend.sentence].ids for blend in blends]

    def _embeddings(self, blends: Sequence[Blend]) -> tuple[Any, Any, Any]:
        """Return the padded embeddings of the blends, of their sentences and of their baselines."""
        ids, _ = self.classifier.padded(self._ids(blends))
        shares, is_text = np.ones(ids.shape, dtype=np.float32), np.zeros(ids.shape, dtype=bool)
        for row, blend in enumerate(blends):
            shares[row, : len(blend.shares)] = blend.shares
            is_text[row, : len(blend.shares)] = np.not_equal(self.encodings[blend.sentence].owners, SPECIAL)
        inputs = self.classifier.embedding(ids)
        blank_ids = ids.masked_fill(torch.as_tensor(is_text, device=ids.device), self.classifier.blank_id)
        baselines = self.classifier.embedding(blank_ids)
        return torch.lerp(baselines, inputs, inputs.new_tensor(shares)[:, :, None]), inputs, baselines

    def _logits(self, blends: Sequence[Blend]) -> Any:
        return self.classifier.logits(self._embeddings(blends)[0], self._ids(blends))

    def _explained(self, blends: Sequence[Blend], logits: Any) -> Any:
        sentences = [blend.sentence for blend in blends]
        targets = torch.as_tensor(self.targets[sentences], device=logits.device)
        return logits.gather(1, targets[:, None])[:, 0] * logits.new_tensor(self.signs[sentences])


def gradient_x_input(batch: Batch) -> list[Attribution]:
    return [Attribution(pieces.tolist()) for _, pieces in batch.slopes(batch.whole, from_baseline=False)]


def occlusion(batch: Batch) -> list[Attribution]:
    """Return how far the output falls when all pieces of a token are blanked, shared among those pieces."""
    occluded = [
        Blend(sentence, np.not_equal(encoding.owners, token))
        for sentence, encoding in enumerate(batch.encodings)
        for token in sorted(set(encoding.owners) - {SPECIAL})
    ]
    outputs = batch.outputs([*batch.whole, *occluded])
    drops = [np.zeros(len(encoding.ids)) for encoding in batch.encodings]
    for (sentence, kept), output in zip(occluded, outputs[len(drops) :], strict=True):
        drops[sentence][~kept] = (outputs[sentence] - output) / np.sum(~kept)
    return [Attribution(pieces.tolist()) for pieces in drops]


class Path:
    """The straight path from a sentence's baseline (0) to the sentence (1), known at some points.

    Each piece's slopes are integrated as a cubic spline. Between two neighbouring points, the integrals of
    all pieces should add up to the change in output, and their miss shows where more points are needed.
    """

    def __init__(self, tolerance: float) -> None:
        self.tolerance = tolerance
        self.known: dict[float, tuple[float, np.ndarray]] = {}
        self.wanted: list[float] = np.linspace(0, 1, FIRST_STEPS).tolist()
        self.attribution = Attribution([])

    def add(self, found: Sequence[tuple[float, np.ndarray]]) -> None:
        """Take the output and slopes at the wanted points, integrate again, and choose the next points."""
        self.known.update(zip(self.wanted, found, strict=True))
        self.wanted = []
        points = np.array(sorted(self.known))
        outputs, slopes = map(np.array, zip(*map(self.known.__getitem__, points), strict=True))
        if not (np.isfinite(outputs).all() and np.isfinite(slopes).all()):
            self.attribution = Attribution([np.nan] * slopes.shape[1])
            return
        integrals = CubicSpline(points, slopes).antiderivative()(points)
        # Below the floor, a change of the output is lost in single-precision rounding.
        misses = np.diff(integrals.sum(axis=1) - outputs) / max(abs(outputs[-1] - outputs[0]), 1e-4)
        self.attribution = Attribution(integrals[-1].tolist(), float(abs(misses.sum())), len(points))
        # Misses are summed without sign, so that two large ones cannot pass by cancelling.
        sizes = np.abs(misses)
        # Where the output jumps, as in a mixture of experts, no number of steps removes the miss.
        reducible = np.where(np.diff(points) > SHORTEST_STRETCH, sizes, 0)
        if sizes.sum() >= self.tolerance and reducible.sum() >= self.tolerance / 4:
            order = np.argsort(-reducible)[: np.count_nonzero(reducible)]
            excess = min(sizes.sum() - self.tolerance, reducible.sum())
            enough = np.searchsorted(reducible[order].cumsum(), HALVED_SHARE * excess)
            worst = order[: min(enough + 1, MAX_STEPS - len(points))]
            self.wanted = ((points[worst] + points[worst + 1]) / 2).tolist()


def integrated_gradients(batch: Batch, tolerance: float) -> list[Attribution]:
    """Integrate each sentence's path, halving its worst stretches until the attributions are complete.

    A transformer's output often leaps within a short part of the path. More steps help only there.
    """
    paths = [Path(tolerance) for _ in batch.encodings]
    while blends := [batch.on_path(index, at) for index, path in enumerate(paths) for at in path.wanted]:
        found = iter(batch.slopes(blends, from_baseline=True))
        for path in paths:
            if path.wanted:
                path.add(list(islice(found, len(path.wanted))))
    return [path.attribution for path in paths]
