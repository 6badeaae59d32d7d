"""Cross-validation by participant: does the model predict new readers better than the signal alone?"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from explainee.errors import InputError
from explainee.progress import Progress, silent
from explainee.stats.builtin import predict_with_each
from explainee.stats.frame import ModelFrame, groupings

FOLDS = 5
MIN_PARTICIPANTS = 5
# One rating that a model all but ruled out must not outweigh all the others.
LEAST_PROBABILITY = 1e-6


@dataclass(frozen=True)
class Score:
    """Over the held-out ratings. Lower is better."""

    log_loss: float
    """The mean negative log probability (or density) of the rating that was given, in nats."""
    error: float
    """The root mean square distance of the expected rating from the one given, in rating points."""


@dataclass(frozen=True)
class Validation:
    folds: int
    model: Score
    saliency_alone: Score
    """Of the model that has the signal and no other covariate. fit.json gives it this name."""
    gain_interval: tuple[float, float]
    """The 95% interval of `gain`, with participants as the independent units."""
    participant_gains: tuple[float, ...]
    """Each participant's own gain, in the order of the frame's levels."""
    rival: str
    """That model in words."""

    @property
    def gain(self) -> float:
        return self.saliency_alone.log_loss - self.model.log_loss

    def describe(self) -> str:
        low, high = self.gain_interval
        answer = (
            "better than" if low > 0 else "worse than" if high < 0 else "not clearly better or worse than"
        )
        better = sum(gain > 0 for gain in self.participant_gains)
        return (
            f"In {self.folds}-fold cross-validation by participant, the model predicts new readers {answer} "
            f"{self.rival}. Its log loss is {self.model.log_loss:.3f} against "
            f"{self.saliency_alone.log_loss:.3f}, a gain of {self.gain:.3f} (95% interval {low:.3f} to "
            f"{high:.3f}), and its error is {self.model.error:.2f} rating points against "
            f"{self.saliency_alone.error:.2f}. It is the better one for {better} of "
            f"{len(self.participant_gains)} participants."
        )


def cross_validate(
    frame: ModelFrame, *, folds: int = FOLDS, seed: int = 0, progress: Progress = silent
) -> Validation:
    """Fits by the built-in engine. With too few participants, raises an InputError that says so."""
    (loss, score), (rival_loss, rival_score) = _held_out([frame, _signal_alone(frame)], folds, seed, progress)
    gains, counts = np.bincount(frame.participants, rival_loss - loss), np.bincount(frame.participants)
    signal = frame.specification.signal
    rival = f"{frame.specification.label(signal)} alone" if signal else "one without covariates"
    interval = _mean_interval(gains, counts)
    each = tuple((gains / counts).tolist())
    return Validation(min(folds, len(counts)), score, rival_score, interval, each, rival)


def predictive_terms(frame: ModelFrame, first: str, progress: Progress = silent) -> ModelFrame:
    """The model of the signal alone, with each further term that clearly helps to predict new readers.

    Terms join one at a time, that with the largest sure gain first, while its 95% interval lies above zero.
    The covariate `first` joins as soon as it helps, although one that goes with it may help more.
    """
    model, counts = _signal_alone(frame), np.bincount(frame.participants)
    while candidates := [term for term in frame.terms if term not in model.terms]:
        wider = [
            replace(frame, terms=tuple(each for each in frame.terms if each in (*model.terms, term)))
            for term in candidates
        ]
        loss, *losses = (each for each, _ in _held_out([model, *wider], FOLDS, 0, progress))
        sure_gains = [
            _mean_interval(np.bincount(frame.participants, loss - own), counts)[0] for own in losses
        ]
        if max(sure_gains) <= 0:
            break
        preferred = [
            term.covariates == (first,) and gain > 0
            for term, gain in zip(candidates, sure_gains, strict=True)
        ]
        model = wider[np.argmax(preferred if any(preferred) else sure_gains)]
    return model


def _held_out(
    models: list[ModelFrame], folds: int, seed: int, progress: Progress
) -> list[tuple[np.ndarray, Score]]:
    """For each model of the same rows: every row's log loss when its participant is left out, and in all."""
    frame = models[0]
    participants = int(frame.participants.max()) + 1
    if participants < MIN_PARTICIPANTS:
        raise InputError(
            f"Cross-validation needs {MIN_PARTICIPANTS} participants, and these ratings have {participants}."
        )
    if folds < 2:
        raise InputError("Cross-validation needs at least 2 folds.")
    folds = min(folds, participants)
    fold = np.random.default_rng(seed).permutation(participants)[frame.participants] % folds
    held_out = [np.flatnonzero(fold == number) for number in range(folds)]
    models = [_with_shared_scale(model, fold) for model in models]
    results = []
    for forecasts in predict_with_each(models, held_out, progress):
        loss, expected = _judged(models[0], np.vstack(forecasts)[np.concatenate(held_out).argsort()])
        misses = expected - frame.ratings
        results.append((loss, Score(float(loss.mean()), float(np.sqrt(np.mean(misses**2))))))
    return results


def _judged(frame: ModelFrame, forecast: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's log loss, and its expected rating."""
    if frame.family == "continuous":
        mean, deviation = forecast.T
        surprise = np.minimum(((frame.ratings - mean) / deviation) ** 2 / 2, -np.log(LEAST_PROBABILITY))
        return surprise + np.log(deviation * np.sqrt(2 * np.pi)), mean
    given = forecast[np.arange(len(forecast)), frame.categories]
    return -np.log(given.clip(min=LEAST_PROBABILITY)), forecast @ frame.scale_points


def _signal_alone(frame: ModelFrame) -> ModelFrame:
    """The same curve of the signal for each condition and the same random effects, and no other covariate."""
    specification = frame.specification
    kept = {specification.signal, specification.condition.column, *specification.groups}
    kept.update(groupings(specification))
    return replace(frame, terms=tuple(t for t in frame.terms if set(t.covariates) <= kept))


def _with_shared_scale(frame: ModelFrame, fold: np.ndarray) -> ModelFrame:
    """A rating that only one fold gave cannot be learned from the others: it joins the nearest that can."""
    if frame.family == "continuous":
        return frame
    ratings = frame.ratings
    folds_with = pd.Series(fold).groupby(ratings).nunique()
    shared = folds_with.index[folds_with > 1].to_numpy()
    if len(shared) < (2 if frame.family == "binary" else 3):
        needed = "two" if frame.family == "binary" else "three"
        raise InputError(f"Cross-validation needs {needed} different ratings that several participants gave.")
    nearest = shared[np.abs(ratings[:, None] - shared).argmin(axis=1)]
    return replace(frame, rows=frame.rows.assign(**{frame.specification.outcome.column: nearest}))


def _mean_interval(totals: np.ndarray, counts: np.ndarray) -> tuple[float, float]:
    """The 95% interval of a mean over ratings, from each participant's total and number of ratings."""
    mean, groups = totals.sum() / counts.sum(), len(counts)
    error = np.sqrt(np.sum((totals - mean * counts) ** 2) * groups / (groups - 1)) / counts.sum()
    margin = stdtrit(groups - 1, 0.975) * error
    return float(mean - margin), float(mean + margin)
