"""Captum's methods on a batch of sentences with equally many word pieces, which needs no padding."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from explainee.errors import import_extra
from explainee.saliency.classifier import SPECIAL, Classifier, Encoding

torch = import_extra("torch", "saliency")
captum = import_extra("captum.attr", "saliency")

STEPS_A_STRETCH = 8
MAX_STEPS = 1024


@dataclass(frozen=True)
class Attribution:
    pieces: list[float]
    completeness_error: float | None = None
    steps: int | None = None


class Batch:
    """Explains the logit of `label`, or of each sentence's predicted class, against a blank baseline."""

    def __init__(self, classifier: Classifier, encodings: Sequence[Encoding], label: int | None) -> None:
        self.classifier = classifier
        self.ids = torch.tensor([encoding.ids for encoding in encodings], device=classifier.device)
        self.owners = torch.tensor([encoding.owners for encoding in encodings], device=classifier.device)
        self.inputs = classifier.embedding(self.ids)
        self.baselines = classifier.embedding(self.ids.where(self.owners == SPECIAL, classifier.blank_id))
        highest, predicted = classifier.logits(self.inputs, self.ids).max(dim=1)
        self.targets = predicted if label is None else torch.full_like(predicted, label)
        self.rejected = (highest < 0) & (label is None and classifier.judges_each_label)
        """Where the prediction is a no to the target, which is explained by the logit's negative."""
        self.rows_at_once = rows_at_once(classifier, self.ids.shape[1])

    def output(self, embeddings: Any, sentences: Any) -> Any:
        logits = self.classifier.logits(embeddings, self.ids[sentences])
        chosen = logits.gather(1, self.targets[sentences, None])[:, 0]
        return torch.where(self.rejected[sentences], -chosen, chosen)

    @property
    def labels(self) -> list[str]:
        names = (self.classifier.labels[target] for target in self.targets.tolist())
        return [f"not {name}" if no else name for name, no in zip(names, self.rejected.tolist(), strict=True)]

    def indices(self, sentences: Sequence[int]) -> Any:
        return torch.tensor(sentences, device=self.classifier.device)


def rows_at_once(classifier: Classifier, pieces: int) -> int:
    """Enough word pieces in one pass to keep the device busy, few enough for a large model's memory."""
    return max(1, (1024 if classifier.device.type == "cpu" else 4096) // pieces)


def gradient_x_input(batch: Batch) -> list[Attribution]:
    attributions = captum.InputXGradient(batch.output).attribute(
        batch.inputs.clone().requires_grad_(), additional_forward_args=(batch.indices(range(len(batch.ids))),)
    )
    return [Attribution(pieces) for pieces in attributions.sum(dim=2).tolist()]


def occlusion(batch: Batch) -> list[Attribution]:
    """How far the output falls when all pieces of a token are blanked."""
    results = []
    for sentence, owners in enumerate(batch.owners):
        _, groups, sizes = owners.unique(return_inverse=True, return_counts=True)
        drops = captum.FeatureAblation(batch.output).attribute(
            batch.inputs[sentence, None],
            baselines=batch.baselines[sentence, None],
            feature_mask=groups[None, :, None],
            additional_forward_args=(batch.indices([sentence]),),
            perturbations_per_eval=batch.rows_at_once,
        )
        # Captum gives each piece its token's whole drop, and pieces are summed later.
        results.append(Attribution((drops[0, :, 0] / sizes[groups]).tolist()))
    return results


@dataclass(frozen=True)
class Stretch:
    """A part of the straight path from baseline (0) to input (1), and its integral."""

    start: float
    end: float
    pieces: Any
    change: float
    """Of the output along the stretch. Exact attributions would sum to it."""
    miss: float


def integrated_gradients(batch: Batch, tolerance: float) -> list[Attribution]:
    """Integrate each sentence's path, halving its worst stretch until the attributions are complete.

    A transformer's output often leaps within a short part of the path. More steps help only there.
    """
    paths: list[list[Stretch]] = [[] for _ in batch.ids]
    to_halve = [(sentence, 0.0, 1.0) for sentence in range(len(paths))]
    while to_halve:
        halves = [
            (sentence, *bounds)
            for sentence, start, end in to_halve
            for bounds in ((start, (start + end) / 2), ((start + end) / 2, end))
        ]
        for first in range(0, len(halves), batch.rows_at_once):
            some = halves[first : first + batch.rows_at_once]
            for (sentence, _, _), stretch in zip(some, _integrate(batch, some), strict=True):
                paths[sentence].append(stretch)
        to_halve = []
        for sentence, path in enumerate(paths):
            # Misses are summed without sign, so that two large ones cannot pass by cancelling.
            missed = _relative(sum(abs(stretch.miss) for stretch in path), path)
            if missed >= tolerance and len(path) * STEPS_A_STRETCH < MAX_STEPS:
                path.sort(key=lambda stretch: abs(stretch.miss))
                worst = path.pop()
                to_halve.append((sentence, worst.start, worst.end))
    return [
        Attribution(
            torch.stack([stretch.pieces for stretch in path]).sum(dim=0).tolist(),
            completeness_error=_relative(abs(sum(stretch.miss for stretch in path)), path),
            steps=len(path) * STEPS_A_STRETCH,
        )
        for path in paths
    ]


def _relative(miss: float, path: list[Stretch]) -> float:
    # Below the floor, a change of the output is lost in single-precision rounding.
    return miss / max(abs(sum(stretch.change for stretch in path)), 1e-4)


def _integrate(batch: Batch, wanted: list[tuple[int, float, float]]) -> list[Stretch]:
    sentences = batch.indices([sentence for sentence, _, _ in wanted])
    bounds = batch.inputs.new_tensor([bounds for _, *bounds in wanted]).T[:, :, None, None]
    starts, ends = torch.lerp(batch.baselines[sentences], batch.inputs[sentences], bounds)
    attributions = captum.IntegratedGradients(batch.output).attribute(
        ends,
        baselines=starts,
        additional_forward_args=(sentences,),
        n_steps=STEPS_A_STRETCH,
        internal_batch_size=batch.rows_at_once,
    )
    pieces = attributions.detach().sum(dim=2)
    changes = (batch.output(ends, sentences) - batch.output(starts, sentences)).tolist()
    return [
        Stretch(start, end, row, change, miss=float(row.sum()) - change)
        for (_, start, end), row, change in zip(wanted, pieces, changes, strict=True)
    ]
