"""What holds for all three reports: R repeats them, pilots get one, and labels stay text."""

import io
import json
import os
import subprocess
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest

from explainee.experiments.advice import analyse_advice
from explainee.experiments.headline import MainMeasure, headline
from explainee.experiments.preference import analyse_preference
from explainee.experiments.simulation import analyse_simulation
from explainee.stats.specification import Outcome, Specification
from tests.support import needs
from tests.support.experiments import advice_export, preference_export, read, simulation_export, source

MARKUP = "<b>50% & $x_1$</b>"
CODE = '="); stop("ran \\ größe 😀'
KEYS = ["none", "NA", CODE, "d"]
SPECIFICATION = Specification(
    outcomes=(Outcome("Own-Trust", MARKUP, "ordinal"), Outcome("accuracy", "Felt accuracy", "ordinal")),
    conditions={key: f"{MARKUP} {key}" for key in KEYS},
    baseline="none",
    factors={
        CODE: dict(zip(KEYS, ["x", "x", MARKUP, MARKUP], strict=True)),
        "size": dict(zip(KEYS, ["small", CODE, "small", CODE], strict=True)),
    },
)
BARE = replace(SPECIFICATION, outcomes=(), factors={})


def effects(*sizes):
    return dict(zip(KEYS, sizes, strict=True))


STUDIES = {
    "simulation": (partial(analyse_simulation, before="before"), simulation_export, effects(0, 0, 2, 1)),
    "no before": (analyse_simulation, simulation_export, effects(0, 0, 2, 1)),
    "advice": (analyse_advice, advice_export, effects(0, 1, 3, None)),
    "no first answers": (
        analyse_advice,
        lambda *arguments, **sizes: advice_export(*arguments, **sizes).drop(columns="first_answer"),
        effects(0, 1, 3, None),
    ),
    "preference": (analyse_preference, preference_export, effects(0, 0, 2, 1)),
}


def analysed(study, specification=SPECIFICATION, **sizes):
    analyse, export, planted = STUDIES[study]
    table = export(np.random.default_rng(0), planted, **sizes)
    table["Own-Trust"] = table["trust"].where(table.index % 7 > 0)
    table["accuracy"] = table["trust"] ** 2
    table["exclusion_reason"] = np.where(table["worker_id"] == 5, "failed traps", "")
    return analyse(source(table), specification, title=MARKUP, notes=[MARKUP])


@needs.mgcv
@pytest.mark.parametrize("study", STUDIES)
@pytest.mark.parametrize(
    ("specification", "sizes"), [(SPECIFICATION, {}), (BARE, {"people": 2})], ids=["full", "pilot"]
)
def test_the_r_script_gives_every_number_of_the_tables(study, specification, sizes, tmp_path):
    analysis = analysed(study, specification, **sizes)
    (tmp_path / "data").mkdir()
    (tmp_path / "data/ratings.csv").write_bytes(analysis.ratings.data)
    (tmp_path / "analysis.R").write_bytes(analysis.publication_files()["analysis.R"])
    environment = os.environ | {"LC_ALL": "C"}
    run = subprocess.run(["Rscript", "analysis.R"], cwd=tmp_path, capture_output=True, env=environment)
    assert run.returncode == 0, run.stderr.decode()
    for name in analysis.files().keys() - {"report.html", "conditions.csv"}:
        ours = read(analysis, name)
        if name == "comparisons.csv":
            ours = ours[ours["measure"] != "head_to_head"]  # R has these under pairs
        if ours.empty:
            continue
        theirs = pd.read_csv(tmp_path / f"r-{name}")
        numbers = list(ours.select_dtypes("number").columns.intersection(theirs.columns))
        assert {"low", "high"} <= set(numbers)
        np.testing.assert_allclose(ours[numbers], theirs[numbers], rtol=1e-6, atol=1e-12, err_msg=name)


@pytest.mark.parametrize("study", STUDIES)
@pytest.mark.parametrize("sizes", [{"people": 1, "items": 1}, {"people": 3}], ids=["one answer", "three"])
def test_a_pilot_gets_a_report_without_tests(study, sizes):
    analysis = analysed(study, **sizes)
    answer = json.loads(json.dumps(analysis.summary()))["answer"]
    assert answer[0].startswith(("There are too few answers", "Only one condition has answers"))
    assert "nan" not in " ".join(answer)
    assert read(analysis, "comparisons.csv")["p_value"].isna().all()
    assert (b"There are no usable answers in" in analysis.files()["report.html"]) == (
        len(analysis.specification.conditions) < len(KEYS)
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
    ("baseline", "p_holm", "expected"),
    [
        ("b", [0.06, 0.06, 0.06], "No clear difference in skill. That does not show that there is none."),
        ("b", [0.04, 0.06, 0.04], "Higher with “C” than with “B”. Lower with “A” than with “B”."),
        ("b", [0.06, 0.04, 0.06], "Higher with “C” than with “A”. No condition differed clearly from “B”."),
        (
            None,
            [0.04, np.nan, 0.06],
            "Higher with “B” than with “A”. 1 pair of conditions could not be tested.",
        ),
    ],
)
def test_a_headline_goes_by_holms_p_and_by_the_sign(baseline, p_holm, expected):
    tests = pd.DataFrame({"first": list("aab"), "second": list("bcc"), "p_holm": p_holm})
    tests = tests.assign(measure="skill", difference=0.1, p_value=0.02)
    specification = Specification((), {key: key.upper() for key in "abc"}, baseline=baseline)
    assert headline(specification, tests, MainMeasure("skill", "[Lower|Higher]", "skill")).text == expected
