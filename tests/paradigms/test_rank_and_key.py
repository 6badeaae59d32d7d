"""Heatmaps that colour by rank or show a key, and the correction that a study uses."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import explainee
from annotation.services import exports
from explainee.correction import correct_many
from explainee.errors import InputError
from recruiting.services import lifecycle
from studies.models import Study
from studies.registry import task_of
from tests.support.forms import Tab
from tests.support.items import Rehearsed
from tests.support.studies import Visitor


def test_ranks_are_evenly_spaced_and_keep_signs_ties_and_zeros():
    # The sizes 0.01, 0.02, 0.02 and 0.1 have the ranks 1, 2.5, 2.5 and 4.
    picture = explainee.heatmap(list("abcde"), [0.02, 0.1, 0, 0.01, 0.02], scale="rank")
    assert picture.values == (2.5 / 4, 1, 0, 1 / 4, 2.5 / 4)
    assert explainee.heatmap(explainee.words(list("abc"), [-9, 0.1, 2]), scale="rank").values == (
        -1,
        1 / 3,
        2 / 3,
    )
    with pytest.raises(InputError, match="scale"):
        explainee.heatmap(["a"], [1], scale="log")


def test_a_key_is_painted_from_white_to_full_red_and_is_in_saved_files(page, tmp_path):
    picture = explainee.heatmap(["Great", "food"], [0.7, 0.2], key=True)
    page.set_content(picture._repr_html_())
    painted = page.eval_on_selector_all(
        ".xp-shades span", "all => all.map(each => getComputedStyle(each).backgroundColor)"
    )
    assert (len(set(painted)), painted[0], painted[-1]) == (7, "rgb(255, 255, 255)", "rgb(255, 0, 0)")
    picture.save(tmp_path / "key.svg")
    assert "Less important" in (tmp_path / "key.svg").read_text()
    assert "Less important" not in explainee.heatmap(["Great"], [0.7]).html


def test_heatmap_variants_tests_rank_and_key(make_study, panel):
    study = make_study("heatmap-variants", launch=False, language="de", places=6, traps=0)
    Tab(panel, study.page_url("settings")).send(conditions=["red", "rank", "key"])
    study = Study.objects.get()
    rehearsed = Rehearsed(study)
    assert set(rehearsed.measure("reading_error")) == {"red", "rank", "key"}
    assert (
        "coloured by rank within the text" in rehearsed.methods and "with a colour key" in rehearsed.methods
    )

    lifecycle.launch(study, study.owner)
    visitor, shades, keys = Visitor(study).begin(), {}, {}
    for trial in visitor.participant.trials.exclude(item=None).order_by("position"):
        html = visitor.client.get(visitor.api).json()["html"]
        stimulus = BeautifulSoup(html, "html.parser")
        keys[trial.condition] = [each.text for each in stimulus.select(".xp-ramp bdi")]
        if trial.condition == "rank":
            steps = [int(step) for step in re.findall(r"xp-r(\d+)", html)]
            sizes = pd.Series(trial.shown["scores"]).abs().replace(0, np.nan)
            assert steps == pytest.approx((255 * sizes.rank() / sizes.rank().max()).fillna(0), abs=0.51)
            shades[trial.item.name] = steps[trial.shown["target"]] / 255
        visitor.answer(1)
    assert keys == {"red": [], "rank": [], "key": ["Weniger wichtig", "Wichtiger"]}
    ratings = pd.read_csv(io.StringIO("".join(exports.DOWNLOADS["ratings.csv"](study))))
    by_rank = ratings[ratings.visualization_condition == "rank"].set_index("sentence_id")
    assert by_rank.shown_saliency.to_dict() == pytest.approx(shades, abs=1 / 255)


def test_a_heatmap_can_be_crossed_with_its_scale_or_its_key(make_study, panel):
    for factor, option, values in (("scale", "scale", ["score", "rank"]), ("key", "key", [False, True])):
        study = make_study("heatmap-variants", launch=False, conditions=["red"])
        Tab(panel, study.page_url("arrangement")).send(second_factor=factor)
        study.refresh_from_db()
        assert [getattr(each.display, option) for each in study.conditions] == values


@pytest.mark.parametrize("is_stored", [False, True])
def test_a_new_study_corrects_only_where_it_helps_and_a_stored_one_as_before(make_study, is_stored):
    study = make_study("sentiment-en", items=30, launch=False, conditions=["saliency-corrected"], traps=0)
    if is_stored:
        del study.settings["only_where_it_helps"]
        study.save()
    lifecycle.launch(study, study.owner)
    task = task_of(study)
    for trial in Visitor(study).begin().participant.trials.all():
        shown, index = trial.shown, trial.display_index
        if is_stored:
            model, covariates = task.settings.perception_model, [trial.item.data["covariates"]]
            (expected,) = correct_many(model, covariates, [shown["scores"]], display_indices=[index])
        else:
            expected = explainee.correct(shown["tokens"], shown["scores"], display_index=index, language="en")
        assert shown["corrected"] == pytest.approx(expected.corrected, abs=1e-5)
    assert ("kept its original colour" in task.template.describe()) != is_stored
