"""Spoilt files are refused with a message, and whatever is taken can be used.

MUTATIONS=2000 tries more of them than CI does.
"""

import copy
import json
import os
import random
from contextlib import suppress

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

import explainee
from annotation.services import exports, journey
from explainee.correction import PerceptionModel, shipped_model
from explainee.errors import InputError
from explainee.files import Source
from explainee.narrative.classifiers.reading import read_model
from recruiting.services import lifecycle
from studies.models import Study
from studies.registry import task_of, template_named
from studies.services import drafts
from studies.services.study_file import export_study, import_study
from tests.files.test_ordinary_files import CLASSIFIER
from tests.support.items import made_up_cases, use
from tests.support.studies import Visitor, fill_blanks

MUTATIONS = int(os.environ.get("MUTATIONS", "30"))
LONG = "x" * 10**6
ODD = [None, True, 0, -5, 0.5, 10**400, 1e308, float("nan"), "", " ", "\0", "{x}", "<b>", "NA", LONG, [], {}]


def mutants(document, seed):
    """Each has one value replaced, removed or doubled. Every kind of place is as likely as any other."""
    rng, places = random.Random(seed), {}

    def walk(node, path):
        for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
            kind = tuple(step for step in (*path, key) if isinstance(step, str))
            # The model has a test of its own.
            if "perception_model" not in path:
                places.setdefault(kind, []).append((*path, key))
                walk(node[key], (*path, key))

    walk(document, ())
    for _ in range(MUTATIONS):
        *parents, key = path = rng.choice(places[rng.choice(sorted(places))])
        node = mutant = copy.deepcopy(document)
        for step in parents:
            node = node[step]
        if (chance := rng.random()) < 0.1:
            del node[key]
        elif chance < 0.2 and isinstance(node, list):
            node.append(node[key])
        else:
            alike = [each for each in ODD if isinstance(each, str) == isinstance(node[key], str)]
            node[key] = rng.choice(alike if chance < 0.8 else ODD)
        print(path, chance, f"{node!r:.200}")
        yield mutant


def as_file(document):
    return Source("file.json", json.dumps(document).encode())


def take_unless_refused(study):
    """Returns whether it could be launched."""
    try:
        lifecycle.launch(fill_blanks(study), study.owner)
    except InputError:
        return False
    visitor = Visitor(study, id="P1")
    visitor.press("agree", version=1)
    journey.conclude_screen(visitor.participant, passed=True)
    visitor.press("start")
    for _ in range(visitor.participant.trials.count()):
        assert len(visitor.page()) < len(LONG)
        visitor.answer(1)
    assert visitor.participant.status == "completed" and "".join(exports.ratings_csv(study)).count("\n") > 1
    return True


def small_draft(make_study, template):
    fields = {"screens_colour_vision": False, "min_window_width": 0, "traps": 1}
    return make_study(template=template, items=4, launch=False, **fields)


@pytest.mark.parametrize("template", ["three-displays", "decision", "advice", "preference"])
def test_study_files(make_study, researcher, template):
    taken = 0
    for mutant in mutants(json.loads(export_study(small_draft(make_study, template))), template):
        try:
            study = import_study(as_file(mutant), researcher)
        except InputError:
            continue
        taken += take_unless_refused(study)
    assert taken


@pytest.mark.parametrize("template", ["advice", "heatmap-variants"])
def test_items_files(researcher, template):
    taken = 0
    for mutant in mutants(made_up_cases(4), template):
        study = template_named(template).create(researcher, seed=1, places=6)
        try:
            use(study, mutant)
        except InputError:
            continue
        taken += take_unless_refused(study)
    assert taken


def test_model_files():
    results = []
    for mutant in mutants(shipped_model("en").model_dump(mode="json"), "perception"):
        with suppress(InputError):
            model = PerceptionModel.load(as_file(mutant))
            results += explainee.correct(["good", "food"], [0.2, 0.9], model=model).corrected
    assert results and all(0 <= score <= 1 for score in results)

    texts = []
    for mutant in mutants(json.loads(CLASSIFIER.read_text()), "classifier"):
        with suppress(InputError):
            texts.append(
                explainee.justify(read_model(as_file(mutant)), {"income": 1, "debts": 2, "job": "cook"}).text
            )
    assert all(text.startswith("The model predicts") for text in texts)


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (("stages", 0, "text"), "x" * 50_001, "but the limit is 50,000"),
        (("stages", 3, "questions", 0, "text"), LONG + "{word}", "but the limit is 2,000"),
        (("items", 0, "data", "tokens", 0), LONG, "but the limit is 200"),
        (("items", 0, "data", "covariates", 0, "word_length"), -5, "must lie between 1 and 200"),
        (("items", 0, "data", "covariates", 0, "word_length"), 10**400, "too large a number"),
        (("settings", "anything"), float("nan"), "settings.anything: it holds NaN"),
    ],
    ids=["consent", "question", "token", "negative", "huge", "NaN"],
)
def test_a_study_file_past_a_limit_is_refused(make_study, panel, path, value, message):
    node = document = json.loads(export_study(make_study(launch=False)))
    for step in path[:-1]:
        node = node[step]
    node[path[-1]] = value
    file = SimpleUploadedFile("study.json", as_file(document).data)
    assert message in panel.post("/admin/studies/study/import/", {"file": file}, follow=True).text
    assert Study.objects.count() == 1


def test_the_api_has_the_same_limits_and_what_is_stored_past_them_still_opens(make_study):
    study = make_study(launch=False)
    design = drafts.design_of(study)
    design["stages"][0]["text"] = "x" * 50_001
    with pytest.raises(InputError, match="but the limit is 50,000"):
        drafts.change_design(study, design)

    lifecycle.launch(study, study.owner)
    study.stages.consent.text = "x" * 50_001
    study.save()
    item = study.items.first()
    item.data["covariates"][0]["word_length"] = -5
    item.save()
    stored = Study.objects.get(pk=study.pk)
    assert len(stored.stages.consent.text) == 50_001
    assert task_of(stored).items[0].data.covariates[0]["word_length"] == -5


def test_a_coefficient_too_large_for_a_float_is_refused():
    with pytest.raises(InputError, match="intercepts"):
        read_model(as_file(json.loads(CLASSIFIER.read_text()) | {"intercepts": [10**400]}))
