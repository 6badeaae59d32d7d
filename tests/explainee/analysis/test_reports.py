"""What holds for all three reports: R repeats them, pilots get one, and labels stay text."""

import io
import json

import numpy as np
import pandas as pd
import pytest

import explainee
from tests.support import needs
from tests.support.experiments import (
    advice_export,
    exported,
    preference_export,
    read,
    repeated_in_r,
    simulation_export,
    source,
)

MARKUP = "<b>50% & $x_1$</b>"
CODE = '="); stop("ran \\ größe 😀'
KEYS = ["none", "NA", CODE, "d"]
DESIGN = {
    "questions": [
        {"column": "Own-Trust", "text": MARKUP},
        {"column": "accuracy", "text": "Felt accuracy", "asked_after": "block"},
    ],
    "conditions": {key: f"{MARKUP} {key}" for key in KEYS},
    "baseline": "none",
    "factors": {
        CODE: dict(zip(KEYS, ["x", "x", MARKUP, MARKUP], strict=True)),
        "size": dict(zip(KEYS, ["small", CODE, "small", CODE], strict=True)),
    },
}
BARE = DESIGN | {"questions": [], "factors": {}}


def effects(*sizes):
    return dict(zip(KEYS, sizes, strict=True))


STUDIES = {
    "simulation": (
        {"task": "forward-simulation", "stage_before": "before"},
        simulation_export,
        effects(0, 0, 2, 1),
    ),
    "no before": ({"task": "forward-simulation"}, simulation_export, effects(0, 0, 2, 1)),
    "advice": ({"task": "advice"}, advice_export, effects(0, 1, 3, None)),
    "no first answers": (
        {"task": "advice"},
        lambda *arguments, **sizes: advice_export(*arguments, **sizes).drop(columns="first_answer"),
        effects(0, 1, 3, None),
    ),
    "preference": ({"task": "preference"}, preference_export, effects(0, 0, 2, 1)),
}


def analysed(study, design=DESIGN, **sizes):
    task, export, planted = STUDIES[study]
    table = export(np.random.default_rng(0), planted, **sizes)
    table["Own-Trust"] = table["trust"].where(table.index % 7 > 0)
    table["accuracy"] = table["trust"] ** 2
    table["completion_time_ms"] = 1000 * table["trust"] ** 4
    table["exclusion_reason"] = np.where(table["worker_id"] == 5, "failed traps", "")
    return explainee.fit(source(exported(table, **task, **design)), title=MARKUP, remarks=[MARKUP])


@needs.mgcv
@pytest.mark.parametrize("study", STUDIES)
@pytest.mark.parametrize(("design", "sizes"), [(DESIGN, {}), (BARE, {"people": 2})], ids=["full", "pilot"])
def test_the_r_script_gives_every_number_of_the_tables(study, design, sizes, tmp_path):
    analysis = analysed(study, design, **sizes)
    # These only count, or rearrange the others.
    views = {"conditions.csv", "attrition.csv", "pairs.csv"}
    assert (
        repeated_in_r(analysis, tmp_path)
        == {name for name, table in analysis.tables().items() if len(table)} - views
    )


@pytest.mark.parametrize("study", STUDIES)
@pytest.mark.parametrize("sizes", [{"people": 1, "items": 1}, {"people": 2}], ids=["one answer", "two"])
def test_a_pilot_gets_a_report_without_tests(study, sizes):
    analysis = analysed(study, **sizes)
    answer = json.loads(json.dumps(analysis.summary()))["answer"]
    assert answer[0].endswith(("could not be tested.", "nothing to compare."))
    assert "nan" not in " ".join(answer)
    assert read(analysis, "comparisons.csv")["p_value"].isna().all()
    assert (b"There are no usable answers in" in analysis.files()["report.html"]) == (
        len(analysis.answers.labels) < len(KEYS)
    )


@pytest.mark.parametrize("study", ["simulation", "advice", "preference"])
def test_labels_stay_text(study):
    analysis = analysed(study)
    for name, content in (analysis.files() | analysis.publication_files()).items():
        if name.endswith((".html", ".svg", ".tex")):
            assert b"<b>" not in content, name
        if name.endswith(".tex"):
            assert b"50% " not in content and b"$x_1$" not in content, name
        if name.endswith(".csv"):
            cells = pd.read_csv(io.BytesIO(content), dtype=str).stack()
            assert not cells.str.startswith("=", na=False).any(), name


def test_main_effects_and_the_interaction_are_contrasts_of_the_cells():
    analysis = analysed("simulation")
    none, second, third, fourth = (
        read(analysis, "measures.csv").query("measure == 'accuracy_change'").estimate
    )
    differences = read(analysis, "effects.csv").query("measure == 'accuracy_change'")["difference"]
    assert differences.tolist() == pytest.approx(
        [
            (third + fourth) / 2 - (none + second) / 2,
            (second + fourth) / 2 - (none + third) / 2,
            (fourth - second) - (third - none),
        ]
    )


@pytest.mark.parametrize(
    ("means", "expected"),
    [
        ((0, 0, 0), "No significant difference between the conditions was found in the answer to “Skill”."),
        (
            (-3, 0, 3),
            "The answer to “Skill” was lower with “A” than with “B”. The answer to “Skill” was higher with "
            "“C” than with “B”.",
        ),
        # Alone, a difference of 0.7 has t = 2.2 and p = 0.035, but it is one of three.
        ((0, 0, 0.7), "No significant difference between the conditions was found in the answer to “Skill”."),
        ((-0.6, 0, 0.6), "The answer to “Skill” was higher with “C” than with “A”."),
    ],
)
def test_a_headline_goes_by_holms_p_and_by_the_sign(means, expected):
    table = pd.DataFrame(
        {"condition": np.repeat(list("abc"), 22), "skill": np.repeat(means, 22) + np.tile([-1, 1], 33)}
    )
    table = exported(
        table.assign(worker_id=table.index),
        "",
        baseline="b",
        questions=[{"column": "skill", "text": "Skill"}],
    )
    analysis = explainee.fit(table)
    assert analysis.summary()["answer"][0] == expected
    assert (analysis.comparisons["p_value"].min() < 0.05) == any(means)
