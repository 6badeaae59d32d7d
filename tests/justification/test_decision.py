import io
import json
import re
import subprocess
import zipfile
from html import unescape

import pandas as pd
import pytest
from sklearn.datasets import load_diabetes

from annotation.services.rendering import trial_html
from annotation.services.simulation import fill_with_simulated
from explainee.design.classes import Classes
from explainee.errors import InputError
from explainee.files import Source
from justification.models import DataSet
from justification.services import classifiers
from paradigms.decision import material, returns, sample
from recruiting.services import lifecycle
from studies.models import Job
from studies.registry import task_of
from studies.services.jobs import download_of
from studies.services.study_file import export_study, import_study
from tests.release.records import FIRST
from tests.support import needs
from tests.support.studies import Visitor, edit_stages, logged_in


@pytest.fixture
def study(make_study):
    return make_study("decision", items=8)


def decide(study, name, acts):
    """Take part, acting on the items for which `acts` holds, and on every trap."""
    visitor = Visitor(study, id=name).begin()
    for trial in visitor.participant.trials.order_by("position"):
        decision = "act" if trial.is_trap or acts(trial.item.data) else "pass"
        answer = {"decision": decision, "helped": "yes", "satisfaction": trial.shown.get("expected", 3)}
        assert visitor.send(trial.position, answer).status_code == 200
    return visitor.participant


def test_each_condition_shows_its_own_parts_and_a_trap_looks_like_the_rest(study):
    trials = list(Visitor(study).begin().participant.trials.all())
    parts = {"prediction": (0, 0), "graphic": (0, 1), "text": (1, 0), "both": (1, 1)}
    assert {trial.condition for trial in trials} == set(parts) and sum(trial.is_trap for trial in trials) == 3
    for trial in trials:
        html = trial_html(task_of(study), trial)
        assert (html.count('class="case-text'), html.count("effect-bars")) == parts[trial.condition]
        assert html.count("<fieldset") == 3 and "outcome" not in trial.shown
        if trial.is_trap:
            assert f"answer {trial.shown['expected']} to the last question" in html
            del trial.shown["expected"]
            statement = re.compile('<p class="statement.*?</p>')
            assert statement.sub("", html) == statement.sub("", trial_html(task_of(study), trial))


def test_every_condition_shows_the_case_and_asks_in_the_predictions_words(study):
    patients = load_diabetes(as_frame=True, scaled=False).data[1::2]
    for trial in Visitor(study).begin().participant.trials.all():
        text = re.sub(r"<[^>]+>", "", trial_html(task_of(study), trial))
        assert f"Age{patients['age'].iloc[int(trial.item.name) - 1]:.0f} years" in text
        assert (
            "Would you bet that this patient's diabetes will progress quickly over the next year?"
            in unescape(text)
        )


@pytest.fixture
def defaults(researcher, loans, run_jobs):
    """A data set whose classes are 0 and 1, and in which acting on 0 gains."""
    table = loans.drop(columns="status").assign(defaulted=(loans["status"] == "defaulted").astype(int))
    source = Source("loans.csv", table.to_csv(index=False).encode())
    classifiers.start_training(researcher, source, target="defaulted", return_column="profit")
    run_jobs()
    return DataSet.objects.get()


def test_returns_that_contradict_the_class_get_a_warning(make_study, defaults):
    study = make_study("decision", launch=False)
    material.use_data_set(study, defaults, "1", 8)
    (warning,) = task_of(study).template.warnings()
    assert warning.startswith("In 8 of 8 cases the return contradicts the class")
    material.use_data_set(study, defaults, "0", 8)
    assert not task_of(study).template.warnings()
    assert task_of(study).settings.on_outcome == "that this case did not default"


def test_the_methods_claim_nothing_of_cases_that_were_edited(study, researcher):
    assert "drawn at random" in task_of(study).template.describe()
    document = json.loads(export_study(study))
    document["items"][0]["explanations"]["justification"]["text"] = "My own words."
    edited = task_of(import_study(Source("study.json", json.dumps(document).encode()), researcher)).template
    assert not re.search("random|generated|Biran|chart|satisf", edited.describe()) and not edited.provenance()


def test_a_released_study_shows_no_case_and_keeps_its_methods_until_it_is_edited(researcher):
    document = FIRST.recorded("studies/decision")

    def methods():
        return task_of(
            import_study(Source("study.json", json.dumps(document).encode()), researcher)
        ).template.describe()

    assert "generated after Biran" in methods() and "the case's values" not in methods()
    document["items"][0]["data"]["text"] = "My own words."
    assert "generated" not in methods()


def test_edited_wording_is_shown_as_text(make_study):
    study = make_study("decision", items=4)
    edit_stages(study, {"question.decision": "Buy <this> if {outcome}?", "question.decision.act": "<Buy>"})
    text = re.sub(r"<[^>]+>", "", Visitor(study).begin().page())
    assert "Buy &lt;this&gt; if “fast progression”?" in text and "&lt;Buy&gt;" in text


def test_an_incomplete_answer_is_refused_and_a_careless_reader_fails_the_traps(study):
    visitor = Visitor(study).begin()
    assert "satisfaction must be one of" in visitor.send(0, {"decision": "act", "helped": "no"}).text
    for trial in visitor.participant.trials.order_by("position"):
        other = trial.shown.get("expected", 0) % 5 + 1
        visitor.send(trial.position, {"decision": "act", "helped": "no", "satisfaction": other})
    assert visitor.participant.failed_traps == 3 and visitor.participant.exclusion_reason


def test_cases_are_drawn_with_the_wanted_share_of_wrong_advice():
    wrong = {position: position < 5 for position in range(100)}
    cases = {
        position: Classes("fall" if is_wrong else "rise", "rise") for position, is_wrong in wrong.items()
    }
    drawn = material.draw(cases, "rise", 12, 25, seed=1)
    assert (len(set(drawn)), sum(map(wrong.get, drawn))) == (12, 3)
    assert (
        drawn == material.draw(cases, "rise", 12, 25, seed=1) != material.draw(cases, "rise", 12, 25, seed=2)
    )
    with pytest.raises(InputError, match="6 cases with wrong advice are wanted, but the data set has 5"):
        material.draw(cases, "rise", 12, 50, seed=1)


def test_a_study_file_carries_the_cases_and_a_faulty_one_is_refused(study, researcher):
    text = export_study(study)
    assert export_study(import_study(Source("study.json", text.encode()), researcher)) == text
    document = json.loads(text)
    document["items"][1]["data"]["return_if_acted"] = "1"
    with pytest.raises(InputError, match="Case 2"):
        import_study(Source("study.json", json.dumps(document).encode()), researcher)


def test_the_ranking_shares_ties_and_leads_to_one_bonus_each(study, panel, researcher):
    good = sum(item.data["return_if_acted"] == 1 for item in study.items.all())
    best = [decide(study, name, lambda case: case["return_if_acted"] > 0) for name in ("a", "b")]
    worst = decide(study, "c", lambda case: case["return_if_acted"] < 0)
    idle = decide(study, "d", lambda case: False)
    assert [(each.rank, each.participant, each.total) for each in returns.ranking(study)] == [
        (1, best[0], good),
        (1, best[1], good),
        (3, idle, 0),
        (4, worst, good - 8),
    ]
    bonus = {"places": 1, "amount": "2.50"}
    assert "Close the study first" in panel.post(study.page_url("returns"), bonus, follow=True).text
    lifecycle.close(study, researcher)
    for _ in range(2):
        assert "Bonuses proposed: 2" in panel.post(study.page_url("returns"), bonus, follow=True).text
    payments = study.payments.filter(kind="bonus")
    assert sorted(payments.values_list("participant", "amount")) == [(each.pk, 250) for each in best]


def test_the_demos_report_finds_the_simulated_habits(researcher, panel, colleague, run_jobs):
    study = sample.demo_study(researcher, simulated=True, places=32, seed=1)
    lifecycle.launch(study, researcher)
    assert "no usable answers yet" in panel.post(study.page_url("decisions"), follow=True).text
    fill_with_simulated(study, careless=2)
    panel.post(study.page_url("decisions"))
    run_jobs()
    job = Job.objects.get()
    html = job.read("report.html").decode()
    assert "768 decisions by 32 participants on 24 items" in html
    assert set(pd.read_csv(io.BytesIO(job.read("attrition.csv")))["excluded"]) == {2}
    assert re.search(
        r"Helpfulness.*“Text and graphic” against “Prediction only” is \+[^“]*a significant", html
    )
    bundle = zipfile.ZipFile(io.BytesIO(download_of(job, "publication.zip")))
    assert all(b"Simulated" in bundle.read(name) for name in ("report.html", "tables/measures.tex"))
    for address in (job.file_url("report.html"), study.page_url("decisions"), study.page_url("returns")):
        assert logged_in(colleague).get(address).status_code == 404


@needs.mgcv
def test_the_bundles_r_script_gives_the_reports_numbers(make_study, panel, run_jobs, tmp_path):
    study = make_study("decision", items=12, simulated=True, places=12)
    fill_with_simulated(study, careless=1)
    panel.post(study.page_url("decisions"))
    run_jobs()
    zipfile.ZipFile(io.BytesIO(download_of(Job.objects.get(), "publication.zip"))).extractall(tmp_path)
    subprocess.run(["Rscript", "analysis.R"], cwd=tmp_path, check=True, capture_output=True)
    for name in ("measures.csv", "comparisons.csv"):
        theirs = pd.read_csv(tmp_path / f"r-{name}")
        pd.testing.assert_frame_equal(pd.read_csv(tmp_path / name)[list(theirs)][: len(theirs)], theirs)
    assert theirs["p_holm"].notna().sum() > 40


def test_the_dashboard_counts_right_decisions(study):
    decide(study, "a", lambda case: case["return_if_acted"] > 0)
    decide(study, "b", lambda case: case["return_if_acted"] < 0)
    cells = re.findall(r"<td[^>]*>([^<]*)", task_of(study).template.dashboard())
    assert (cells[1::4], cells[2::4]) == (["4"] * 4, ["50%"] * 4)


def test_a_study_of_one_condition_has_a_report(make_study, take_part, panel, run_jobs):
    study = make_study("decision", items=4, conditions=["text"])
    take_part(study)
    take_part(study, answers=2)
    panel.post(study.page_url("decisions"))
    run_jobs()
    html = Job.objects.get().read("report.html").decode()
    assert "4 decisions by 1 participant" in html and "Graphic" not in html
    assert pd.read_csv(io.BytesIO(Job.objects.get().read("attrition.csv")))["working"].item() == 1
