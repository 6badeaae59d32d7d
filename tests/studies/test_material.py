"""The Material page does what it says, and says what the study holds."""

import pytest

from explainee.files import Source
from justification.models import DataSet
from justification.services import data_sets
from paradigms.decision.sample import demo_study
from studies.models import Corpus, Study
from studies.registry import template_named
from studies.services.corpora import create_corpus
from studies.services.study_file import export_study, import_study
from tests.support.forms import Tab
from tests.support.sentences import sentence


def corpus_of(owner, name, word):
    return create_corpus(owner, name, "en", [sentence(f"{word} number {n}", str(n)) for n in range(8)])


def first_words(study):
    return [item.data["tokens"][0] for item in study.items.all()]


def imported(study, owner):
    return import_study(Source("study.json", export_study(study).encode()), owner)


@pytest.fixture
def study(make_study, panel, researcher):
    study = make_study(launch=False)
    Tab(panel, study.page_url("material")).send(corpus=corpus_of(researcher, "Mine", "Own").pk, count=4)
    study.refresh_from_db()
    return study


def test_a_renamed_corpus_stays_chosen_and_can_be_drawn_from(study, panel):
    Corpus.objects.update(name="Renamed")
    tab = Tab(panel, study.page_url("material"))
    assert tab.values["corpus"] == [str(Corpus.objects.get().pk)]
    tab.send(count=6)
    assert first_words(study) == ["Own"] * 6


def test_other_sentences_apply_to_an_imported_study(study, panel, researcher):
    copy = imported(study, researcher)
    # As on another installation, where the file's id belongs to other sentences of the same name.
    for row in Corpus.objects.get().sentences.all():
        row.data["tokens"][0] = "Stranger"
        row.save()
    tab = Tab(panel, copy.page_url("material"))
    assert "keep the study's own, from “Mine”" in tab.text
    tab.send()
    assert "cannot be drawn again" in tab.send(count=2).text and first_words(copy) == ["Own"] * 4
    tab.send(corpus=corpus_of(researcher, "Theirs", "Other").pk)
    assert first_words(copy) == ["Other"] * 2


def test_saving_a_decision_study_twice_keeps_its_data_set_and_cases(panel, researcher, run_jobs):
    study = demo_study(researcher)
    older = DataSet.objects.get()
    tab = Tab(panel, study.page_url("material")).send(count=12)
    cases = list(study.items.values_list("name", flat=True))
    data_sets.justify_again(researcher, older)
    run_jobs()
    assert DataSet.objects.first() != older

    tab = Tab(panel, study.page_url("material")).send().send()
    assert tab.values["data_set"] == [str(older.pk)] and "from the data set “diabetes.csv”" in tab.text
    assert list(study.items.values_list("name", flat=True)) == cases and len(cases) == 12


def test_an_imported_decision_study_keeps_its_cases_beside_other_data_sets(make_study, panel, researcher):
    study = imported(make_study("decision", items=8), researcher)
    demo_study(researcher)
    before = export_study(study)
    tab = Tab(panel, study.page_url("material")).send()
    assert "The study now has 8 cases" in tab.text
    assert "cannot be drawn again" in tab.send(count=4).text
    assert export_study(Study.objects.get(pk=study.pk)) == before


@pytest.mark.parametrize(
    ("template", "count"), [("sentiment-en", 150), ("factcheck-de", 60), ("three-displays", 150)]
)
def test_the_defaults_work_at_the_first_press(panel, researcher, template, count):
    study = template_named(template).create(researcher)
    assert f"The study now has {count} sentences" in Tab(panel, study.page_url("material")).send().text


def test_a_refusal_names_the_length_limit(study, panel):
    text = Tab(panel, study.page_url("material")).send(max_tokens=2).text
    assert "only 0 of 8 pass the filters. The greatest length of 2 tokens keeps out 8." in text
