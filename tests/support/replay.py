"""Corrections judged on the later ratings of real readers, who in fact saw plain heatmaps."""

from typing import NamedTuple

import numpy as np

from explainee.correction import correct_many, correction_maps, shipped_model
from explainee.correction.readers import OF_BIASES, Belief, published_readers
from explainee.correction.tracking import expected_gain
from explainee.perception.published import follows_the_colours, population_of
from explainee.saliency import ScoredSentence
from explainee.text import word_covariates
from tests.support.sentences import sentence

RATING = "human_importance_rating"


class Replay(NamedTuple):
    foreseen: float
    """The share of the squared word-length slopes, net of noise, that goes with the estimated bias."""
    through_colours: float
    """The same, if a rating moves only by the change of colour times that reader's own slope on colour."""
    among_followers: float
    """That again, for the readers who follow the colours."""
    gain: float
    """The mean change in the correlation of such ratings with the scores."""
    margin: float


def slopes(later, ratings):
    """On saliency, and the squared one on word length less its sampling variance."""
    columns = np.column_stack([np.ones(len(later)), later["saliency"], later["word_length"]])
    line, (squares,), *_ = np.linalg.lstsq(columns, ratings)
    variance = squares / (len(later) - 3) * np.linalg.inv(columns.T @ columns)[2, 2]
    return line[1], line[2] ** 2 - variance


def replay(readers, correct, after=50):
    """`correct(reader, later)` gives the estimated bias in rating points, and the corrected scores."""
    found = []
    for own in readers:
        later = own.iloc[after:]
        given, scores = later[RATING].to_numpy(float), later["saliency"].to_numpy()
        bias, corrected = correct(own, later)
        colour, before = slopes(later, given)
        moved = given + colour * (corrected - scores)
        gain = np.corrcoef(moved, scores)[0, 1] - np.corrcoef(given, scores)[0, 1]
        found.append((before, slopes(later, given - bias)[1], slopes(later, moved)[1], gain))
    before, foreseen, recoloured, gains = np.transpose(found)
    follows = np.array([follows_the_colours(own) for own in readers])
    return Replay(
        1 - foreseen.sum() / before.sum(),
        1 - recoloured.sum() / before.sum(),
        1 - recoloured[follows].sum() / before[follows].sum(),
        gains.mean(),
        margin(gains),
    )


def margin(values):
    """Two standard errors of their mean."""
    return 2 * values.std(ddof=1) / len(values) ** 0.5


def gains_by_own_lines(readers, maps):
    """Each reader's expected gain in tracking within these texts, from their own ratings alone."""
    population, gains = published_readers("en"), []
    texts = [
        population.rows(word_covariates(sentence(" ".join(each.tokens)), "en"), each.scores) for each in maps
    ]
    for own in readers:
        rows = population.rows(own.to_dict("records"), own["saliency"])
        line, (squares,), *_ = np.linalg.lstsq(rows, own[RATING].to_numpy(float))
        reader, noise = Belief(line, np.zeros((len(line), len(line)))), squares / (len(own) - len(line))
        pairs = zip(texts, maps, strict=True)
        gains.append(np.mean([expected_gain(reader, noise, text, each.corrected) for text, each in pairs]))
    return np.array(gains)


def each_reader(ratings):
    return [own for _, own in ratings.groupby("worker_id")]


def populations_without_each(ratings):
    return {who: population_of(ratings[ratings["worker_id"] != who]) for who in ratings["worker_id"].unique()}


def personally(populations, count):
    """From each reader's first ratings. With none, it is the correction for the average of the others."""

    def correct(own, later):
        population, first = populations[own["worker_id"].iloc[0]], own.iloc[:count]
        seen, rows = (population.rows(part.to_dict("records"), part["saliency"]) for part in (first, later))
        belief = population.after(seen, first[RATING].to_numpy(float))
        return rows[:, OF_BIASES] @ belief.mean[OF_BIASES], population.corrected(belief, rows)

    return correct


def by_model(model):
    """For a model in which a word's correction does not depend on the other words' colours."""

    def correct(own, later):
        words, scores = later.drop(columns="display_index").to_dict("records"), later["saliency"]
        results = correct_many(model, [[word] for word in words], [[score] for score in scores])
        latent, corrected = np.transpose([each.bias_before + each.corrected for each in results])
        return latent / np.diff(model.cut_points).mean(), corrected

    return correct


def by_default(study):
    """For the third study, where the scores of each rated word's whole sentence are known."""
    maps = correction_maps([ScoredSentence(tokens=each.forms, scores=scores) for each, scores in study])
    by_id = {each.id: own for (each, _), own in zip(study, maps, strict=True)}
    per_point = np.diff(shipped_model("en").cut_points).mean()

    def correct(own, later):
        places = [
            (by_id[id], int(at) - 1)
            for id, at in zip(later["sentence_id"], later["word_position"], strict=True)
        ]
        latent, corrected = np.transpose([(each.bias_before[at], each.corrected[at]) for each, at in places])
        return latent / per_point, corrected

    return correct
