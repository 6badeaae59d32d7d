import io
import re

import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from sklearn import metrics

from annotation.services.exports import ratings_source
from studies.models import Job, Study
from tests.support.journey import begin, trial_position


def decide_all(page, link, number):
    """Answer by keyboard. Returns which of text and graphic each trial showed."""
    seen, position = set(), begin(page, link)
    while position is not None:
        statement, text, graphic = page.evaluate(
            "['.statement', '.case-explanation .case-text', 'rect'].map(s => "
            "document.querySelector(s)?.outerHTML)"
        )
        if number == 0 and text and graphic and (True, True) not in seen:
            faults = Axe().run(page).response["violations"]
            assert [fault["id"] for fault in faults if fault["impact"] in ("serious", "critical")] == []
        seen.add((bool(text), bool(graphic)))
        trap = re.search(r"answer (\d)", statement)
        acts = ("repaid" in statement) != ((position + number) % 3 == 0)
        page.keyboard.type(f"{1 if acts else 2}{position % 2 + 1}{trap[1] if trap else position % 5 + 1}")
        page.keyboard.press("Enter")
        position = trial_position(page, after=position)
    return seen


def test_from_a_csv_through_four_conditions_to_the_report(live, page, loans, tmp_path):
    loans.to_csv(tmp_path / "loans.csv", index=False)
    page.set_default_timeout(120_000)
    live.log_in(page)
    page.goto(f"{live.url}/admin/justification/classifier/add/")
    page.get_by_label("Table").set_input_files(tmp_path / "loans.csv")
    page.get_by_label("Column to predict").fill("status")
    page.get_by_label("Return column").fill("profit")
    page.get_by_role("button", name="Train").click()
    page.get_by_role("link", name="Go on to the held-out rows").click()
    page.get_by_role("link", name="Browse the justifications").click()
    page.get_by_role("button", name="New decision study").click()
    page.get_by_label("Acting is right on").select_option("repaid")
    page.get_by_label("Cases").fill("12")
    page.get_by_role("button", name="Use these cases").click()
    page.get_by_role("link", name="Settings", exact=True).click()
    page.get_by_label("Consent").fill("Will you take part?")
    page.get_by_label("Places").fill("4")
    page.get_by_label("Least median time").fill("0")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="Launch").click()
    page.get_by_role("button", name="Launch").click()
    page.get_by_text("The study is open").wait_for()
    study = Study.objects.get(owner=live.researcher)

    for number in range(4):
        assert len(decide_all(page, f"{study.link}?id=person{number}", number)) == 4

    page.goto(live.url + study.page_url("decisions"))
    page.get_by_role("button", name="Analyse").click()
    report = page.frame_locator("iframe.report")
    report.get_by_text("48 decisions by 4 participants on 12 items", exact=True).wait_for()
    answers = pd.read_csv(io.BytesIO(ratings_source(study).data))
    truth = loans.loc[answers["item_id"].str.removeprefix("row ").astype(int) - 2]
    assert list(answers["should_act"]) == list(truth["status"] == "repaid")
    assert list(answers["return_if_acted"]) == list(truth["profit"])
    measures = pd.read_csv(io.BytesIO(Job.objects.get(study=study).read("measures.csv")))
    for name in ("accuracy", "precision", "recall", "f1"):
        expected = [
            getattr(metrics, f"{name}_score")(rows["should_act"], rows["acted"])
            for rows in (answers[answers["condition"] == condition] for condition in study.condition_labels)
        ]
        assert list(measures[measures["measure"] == name]["estimate"]) == pytest.approx(expected)
        cells = report.locator(f"#measure-{name} td").all_text_contents()
        assert [cell.partition("%")[0] for cell in cells] == [f"{100 * value:.1f}" for value in expected]
