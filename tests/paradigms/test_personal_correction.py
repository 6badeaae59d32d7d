"""Calibration, and the trials that are corrected for the participant afterwards."""

import io

import numpy as np
import pandas as pd
import pytest

import explainee
from annotation.models import Trial
from annotation.services import erasure, exports
from annotation.services.simulation import fill_with_simulated
from explainee.correction.readers import OF_BIASES, published_readers
from explainee.errors import InputError
from recruiting.services import lifecycle
from studies.registry import task_of
from tests.support.items import edit_design
from tests.support.studies import Visitor

PERSONAL = "saliency-personal"


def table(study, name):
    return pd.read_csv(io.StringIO("".join(exports.DOWNLOADS[name](study))), keep_default_na=False)


def calibrate(study, name, slope):
    """A reader to whom each character is worth `slope` rating points."""
    visitor = Visitor(study, id=name).begin()
    for trial in visitor.participant.trials.filter(role="calibration").order_by("position"):
        length = len(trial.shown["tokens"][trial.shown["target"]])
        rating = np.clip(round(4 + 5 * (trial.shown["saliency"] - 0.5) + slope * (length - 5)), 1, 7)
        assert "corrected" not in trial.shown
        assert visitor.send(trial.position, {"rating": int(rating)}).status_code == 200
    return visitor


def test_each_participant_sees_and_stores_a_correction_of_their_own(make_study):
    study = make_study("personal-correction", items=60)
    shifts = {}
    for name, slope in (("biased", 0.25), ("fair", 0)):
        visitor = calibrate(study, name, slope)
        for trial in visitor.participant.trials.filter(answer__isnull=True).order_by("position"):
            html = visitor.client.get(visitor.api).json()["html"]
            trial.refresh_from_db()
            drawn = trial.shown.get("corrected", trial.shown["scores"])
            assert all(f'xp-r{round(255 * score)}"' in html.replace(" xp-target", "") for score in drawn)
            assert ("reader" in trial.shown) == (trial.condition == PERSONAL)
            visitor.send(trial.position, {"rating": trial.shown.get("expected", 4)})
        rows = table(study, "ratings.csv")
        own = rows[
            (rows.worker_id == visitor.participant.pseudonym) & (rows.visualization_condition == PERSONAL)
        ]
        assert len(own) == 20 and own.reader_word_length.nunique() == 1
        shifts[name] = np.polyfit(own.word_length, own.shown_saliency - own.saliency, 1)[0]

    assert shifts["biased"] < -0.02
    assert shifts["fair"] == pytest.approx(0, abs=0.008)
    assert len(table(study, "calibration.csv")) == 2 * 50


def test_withdrawal_removes_what_was_shown_and_the_readers_model(make_study):
    study = make_study("personal-correction", items=9)
    visitor = calibrate(study, "P", 0.2).answer()
    assert Trial.objects.filter(shown__has_key="reader").exists()

    erasure.withdraw(visitor.participant)

    assert not Trial.objects.exists()
    assert table(study, "calibration.csv").empty


def test_the_chosen_words_tell_more_than_random_ones(make_study):
    study = make_study("personal-correction", items=None)
    task, people, rng = task_of(study), published_readers("en"), np.random.default_rng(0)
    chosen = Visitor(study, id="P").begin().participant.trials.filter(role="calibration")

    def doubt(words):
        covariance = people.after(
            people.rows(words, np.linspace(0, 1, 50)[np.arange(50) * 17 % 50]), [4] * 50
        ).covariance
        return np.trace(covariance[OF_BIASES, OF_BIASES] @ people.word_covariance)

    every_word = [word for item in task.items for word in item.data.covariates]
    ours = [task.items_by_pk[each.item_id].data.covariates[each.shown["target"]] for each in chosen]
    assert doubt(ours) < min(doubt(rng.choice(every_word, 50)) for _ in range(20))


def test_a_personal_condition_needs_its_calibration(make_study, researcher):
    study = make_study("personal-correction", launch=False)
    edit_design(study, lambda design: design["stages"].pop(3))
    with pytest.raises(InputError, match="needs one calibration stage"):
        lifecycle.launch(study, researcher)


def test_simulated_published_readers_track_no_worse_with_personal_correction(make_study):
    study = make_study("personal-correction", items=90, places=48, simulated=True)
    fill_with_simulated(study)

    rows = table(study, "ratings.csv").rename(columns={"visualization_condition": "condition"})
    comparisons = explainee.fit(table(study, "ratings.csv"), outcome="tracking").comparisons
    (gain,) = comparisons.query("a == 'saliency' and b == @PERSONAL").itertuples()
    assert gain.upper > 0 and gain.lower > -0.06
    assert (rows.loc[rows.condition == PERSONAL, "reader_saliency"] != "").all()
