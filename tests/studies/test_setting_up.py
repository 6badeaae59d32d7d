import json
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from django.core.files.uploadedfile import SimpleUploadedFile

from explainee.errors import InputError
from explainee.files import Source
from paradigms.word_rating import material
from recruiting.services import lifecycle
from studies.models import Corpus, Job, Study
from studies.services import drafts
from studies.services.corpora import create_corpus
from studies.services.study_file import export_study, import_study
from tests.support import needs
from tests.support.sentences import sentence
from tests.support.studies import Visitor, edit_stages, logged_in

VERSION_1 = Path(__file__).parents[1] / "release" / "ee99486" / "studies" / "sentiment-en.json"
SAMPLE = {"count": 5, "min_tokens": 1, "max_tokens": 11, "plain_only": "on", "sample_seed": 1}


def settings_of(panel, study):
    """The settings form as a browser would send it untouched."""
    form, values = BeautifulSoup(panel.get(study.page_url("settings")).text, "html.parser"), {}
    for field in form.select("section :is(input, textarea, select)"):
        if field.get("type") != "checkbox" or field.has_attr("checked"):
            chosen = field.select_one("option[selected]") or field
            usual = "on" if field.get("type") == "checkbox" else ""
            value = field.text.lstrip("\n") if field.name == "textarea" else chosen.get("value", usual)
            values.setdefault(field["name"], []).append(value)
    return values


def sentences_of(study):
    return list(study.items.values_list("name", flat=True))


@needs.spacy_models
@pytest.mark.parametrize(
    ("name", "language", "text", "tokens"),
    [
        ("reviews.txt", "en", "Great food.\n\nSlow service!\n", ["Slow", "service", "!"]),
        ("Sätze.csv", "de", "ID;Text\r\n1;Es regnet.\r\n2;Schön, danke.\r\n", ["Schön", ",", "danke", "."]),
    ],
)
def test_uploaded_text_is_parsed_into_a_corpus(panel, run_jobs, name, language, text, tokens):
    upload = SimpleUploadedFile(name, text.encode("cp1252"))
    job_page = panel.post("/admin/studies/corpus/add/", {"file": upload, "language": language})["Location"]
    run_jobs()
    assert "2 sentences were read" in panel.get(job_page).text
    assert Corpus.objects.get().load_sentences()[1].forms == tokens


def test_a_bad_upload_names_its_row_and_makes_no_corpus(panel, run_jobs):
    upload = SimpleUploadedFile("bad.conllu", b"1\tGood\tgood\t_\t_\t_\t0\troot\t_\t_\n\n1\tbroken\n")
    panel.post("/admin/studies/corpus/add/", {"file": upload, "language": "en"})
    run_jobs()
    assert Job.objects.get().error.startswith("bad.conllu, row 3:") and not Corpus.objects.exists()


def test_one_seed_gives_one_sample_and_a_refused_one_changes_nothing(make_study, panel):
    study, samples = make_study(launch=False), []
    for seed in (1, 2, 1):
        panel.post(
            study.page_url("material"), SAMPLE | {"sample_seed": seed, "min_tokens": 6, "max_tokens": 7}
        )
        samples.append(sentences_of(study))
    assert samples[0] == samples[2] != samples[1]
    assert {len(item.data["tokens"]) for item in study.items.all()} <= {6, 7}
    assert "pass the filters" in panel.post(study.page_url("material"), SAMPLE | {"count": 900}).text
    assert sentences_of(study) == samples[0]


def test_a_colleagues_copy_keeps_its_sentences_unless_they_are_replaced(make_study, researcher, colleague):
    study, panel = make_study("three-displays", launch=False), logged_in(colleague)
    own = [sentence(f"Number {number} works", f"own-{number}") for number in range(3)]
    corpus = create_corpus(researcher, "Mine", "en", own)
    material.use_sentences(study, own, corpus=corpus.pk, source=corpus.name)
    copy = drafts.clone(study, colleague)

    untouched = SAMPLE | {"count": 3}
    panel.post(copy.page_url("material"), untouched | {"reference": "paper"})
    assert [item.name for item in copy.items.all()] == ["own-0", "own-1", "own-2"]
    assert Study.objects.get(pk=copy.pk).settings["reference"] == "paper"
    panel.post(copy.page_url("material"), SAMPLE | {"corpus": "samples"})
    assert all(item.name.startswith("sample-") for item in copy.items.all())


def test_a_study_of_plain_heatmaps_offers_no_correction_beside_foreign_sentences(make_study, panel):
    study = make_study(launch=False)
    Study.objects.update(settings=study.settings | {"source": "Elsewhere"})
    page = panel.get(study.page_url("material")).text
    assert "Replace the sentences" in page and "Perception model" not in page


def test_edited_texts_reach_the_participant(make_study, panel, researcher):
    study = make_study(launch=False)
    form = settings_of(panel, study) | {"instructions": "Read **slowly**.", "traps": 0}
    refused = panel.post(study.page_url("settings"), form | {"question.rating": "How much?"})
    assert "must contain {word}" in refused.text
    panel.post(study.page_url("settings"), form | {"question.rating": "Rate {word}, please."})
    lifecycle.launch(study, researcher)
    visitor = Visitor(study)
    visitor.press("agree", version=1)
    assert "Read <strong>slowly</strong>." in visitor.page()
    visitor.press("start")
    assert ", please." in visitor.page() and visitor.participant.trials.count() == 6


def test_launch_freezes_the_design_and_a_clone_is_free_again(make_study, panel, take_part):
    study = make_study()
    take_part(study)
    before = export_study(study)
    panel.post(
        study.page_url("settings"), settings_of(panel, study) | {"traps": 0, "question.rating.lowest": "x"}
    )
    assert panel.post(study.page_url("material"), SAMPLE).status_code == 404
    assert panel.post(f"/admin/studies/study/{study.pk}/delete/", {"post": "yes"}).status_code == 403
    study.refresh_from_db()
    assert export_study(study) == before and study.consent_versions.count() == 1
    panel.post(study.page_url("clone"))
    clone = Study.objects.latest("pk")
    assert (clone.state, clone.participants.count(), export_study(clone)) == ("draft", 0, before)
    assert clone.link != study.link


def test_the_launch_page_warns_of_unequal_groups_and_unfilled_blanks(make_study, panel):
    page = panel.get(
        make_study("three-displays", launch=False, blanks=True, places=50).page_url("launch")
    ).text
    assert "50 places do not divide by the 6 orders" in page and "48 or 54" in page
    assert "say who runs the study" in page


@pytest.mark.parametrize("template", ["sentiment-en", "factcheck-de", "three-displays"])
def test_the_launch_page_warns_of_a_debrief_that_misstates_the_scores(make_study, panel, template):
    study = make_study(template, launch=False)
    assert "debrief" not in panel.get(study.page_url("launch")).text
    Study.objects.update(settings=study.settings | {"score_source": "integrated gradients"})
    assert "The debrief speaks of random scores" in panel.get(study.page_url("launch")).text
    Study.objects.update(settings=study.settings)
    edit_stages(study, {"debrief": "Thanks."})
    assert "The scores are random" in panel.get(study.page_url("launch")).text


def test_a_study_without_sentences_cannot_be_launched(panel):
    panel.post("/admin/studies/study/add/", {"template": "factcheck-de"})
    study = Study.objects.get()
    assert "no sentences yet" in panel.post(study.page_url("launch"), follow=True).text
    assert Study.objects.get().is_draft


@pytest.mark.parametrize("template", ["sentiment-en", "factcheck-de", "three-displays", "decision"])
def test_a_study_file_gives_the_same_study(make_study, colleague, take_part, template):
    original = make_study(template, items=8)
    copy = import_study(Source("study.json", export_study(original).encode("utf-16")), colleague)
    assert export_study(copy) == export_study(original) and copy.owner == colleague
    lifecycle.launch(copy, colleague)
    shown = [
        list(take_part(study).trials.order_by("position").values_list("shown")) for study in (original, copy)
    ]
    assert shown[0] == shown[1]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 4}, "version"),
        ({"places": 10**6}, "places"),
        ({"kind": "poetry"}, "kind"),
        ({"conditions": ["bars", "bars"]}, "conditions"),
        ({"wording": {}}, "wording.question"),
        ({"language": "de"}, "another language"),
        ({"items": [{"name": "1", "data": {"tokens": ["a"]}}]}, "covariates"),
        ({"title": "nul\0"}, "null character"),
    ],
)
def test_a_bad_study_file_names_the_cause_and_makes_nothing(make_study, researcher, change, cause):
    make_study()
    document = json.loads(VERSION_1.read_text()) | change
    with pytest.raises(InputError, match=f"^study.json: .*{cause}"):
        import_study(Source("study.json", json.dumps(document).encode()), researcher)
    assert Study.objects.count() == 1
