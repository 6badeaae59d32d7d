"""The calls and commands that the docs of each release name give what they gave, on that release's files."""

import json
import re
import subprocess
import sys

import pytest

from explainee.correction.readers import Population
from explainee.files import Source
from explainee.narrative.classifiers.reading import read_model
from explainee.perception.power.plan import Plan
from explainee.power.conditions.plan import ComparisonPlan
from tests.release.documented_calls import run
from tests.release.pages import ONE_SHADE
from tests.release.records import FIRST, RELEASES, SECOND, assert_kept, without
from tests.support import needs

RESULTS = {name: result for each in RELEASES for name, result in each.recorded("answers/calls").items()}
# The first release's shipped models are now selected as "paper". Their corrections depend on the parser.
WITH_SPACY = ("correct", "correct_with_options", "command_correct", "command_definitions")
# An optimiser stops at a slightly different point on another CPU.
OPTIMISED = ("fit", "justify", "export_model", "command_analyze", "command_stocks")
OPTIMISED += ("fit_any_outcome", "command_analyze_any_outcome")
TOLERANCES = dict.fromkeys(OPTIMISED, 0.01) | dict.fromkeys(WITH_SPACY, ONE_SHADE)
# A correction now also says what it does for real readers.
REWORDED = dict.fromkeys(("correct", "correct_with_options", "command_correct"), ("notes", "text"))
# Justifications have been reworded since each release. Their roles and effects are kept.
SENTENCES = ("text", "sentences")
REWORDED |= dict.fromkeys(("justify", "command_justify", "command_stocks"), SENTENCES)
REWORDED["command_justify_by_profiles"] = SENTENCES
REWORDED["export_model"] = ("version", *SENTENCES)
# A report's sentences may be reworded, and its provenance names the present versions.
REWORDED["fit"] = REWORDED["command_analyze"] = ("notes",)
# The changelog says that intervals and tests come from a new estimator. The estimates are kept.
RETESTED = ("lower", "upper", "p_value", "p_holm")
REWORDED["fit_any_outcome"] = RETESTED
REWORDED["command_analyze_any_outcome"] = ("answer", "notes", "versions", *RETESTED)
DOCUMENTED_OPTIONS = {
    "demo": "no-serve out",
    "serve": "port",
    "rehearse": "template study participants dropout items seed out json",
    "analyze": "out outcome participant item condition covariate family model engine max-word-length "
    "max-seconds neighbours seed no-checks time-limit publication truth prediction first-answer time split "
    "interaction missing smallest-effect model-tests",
    "power": "template study between within participants trials measure difference compare level sd model "
    "language sentences scale bias-left analysis alpha holm cost excluded replicates seed processes out",
    "replicate": "study engine out",
    "saliency": "model out method normalize language label skip-too-long",
    "correct": "out model reader language reference display-index normalize",
    "refit": "out language",
    "justify": "model out glossary seed max-features numbers",
    "definitions": "model out glossary",
    "stocks": "out day",
    "web": "processes",
    "doctor": "port prolific",
    "restore": "replace",
} | dict.fromkeys(("password", "worker", "beat", "migrate", "backup"), "")


def results_of(release, names, folder):
    script = [sys.executable, "-m", "tests.release.documented_calls", release.commit, folder, *names]
    result = subprocess.run(script, cwd=release.folder.parents[2], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    has_spacy = not needs.spacy_models.args[0]
    found = {}
    for release in RELEASES:
        names = [name for name in release.recorded("answers/calls") if has_spacy or name not in WITH_SPACY]
        found |= results_of(release, names, tmp_path_factory.mktemp("calls"))
    return found


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=needs.spacy_models if name in WITH_SPACY else ()) for name in RESULTS]
)
def test_a_documented_call_gives_its_recorded_result(results, name):
    before, now = without(RESULTS[name], *REWORDED.get(name, ())), results[name]
    if name == "fit":
        before, now = with_firm_terms(before, before), with_firm_terms(now, before)
    assert_kept(before, now, TOLERANCES.get(name, 1e-9))


def with_firm_terms(fit, recorded_fit):
    """Of a term that is shrunk to next to nothing, the test depends on just where the search stops."""
    terms, edfs = fit["terms"], recorded_fit["terms"]["edf"]
    firm = {
        name: [value for value, edf in zip(terms[name], edfs, strict=True) if edf > 0.5]
        for name in ("edf", "p_value")
    }
    return fit | {"terms": firm | {"term": terms["term"], "holm": [p < 0.05 for p in terms["p_holm"]]}}


def test_the_stored_fit_is_reproduced_from_the_stored_ratings(results):
    stored = FIRST.recorded("models/fit")
    again = results["command_analyze"]["fit.json"]
    names = ("format", "version", "engine", "n_used", "cut_points")
    assert_kept({name: stored[name] for name in names}, again, tolerance=0.01)


def test_the_classifier_file_gives_the_stored_roles_and_effects(results):
    lines = FIRST.read("models/justifications.jsonl").splitlines()
    stored = without([json.loads(line) for line in lines], *SENTENCES)
    assert_kept(stored, results["command_justify"]["rows"], tolerance=1e-9)


def test_the_stored_fit_of_another_outcome_is_reproduced_from_the_stored_ratings(results):
    changed = REWORDED["command_analyze_any_outcome"]
    stored = without(SECOND.recorded("models/outcome-fit"), "exploratory", *changed)
    assert_kept(stored, results["command_analyze_any_outcome"]["fit.json"], tolerance=0.01)


@pytest.mark.parametrize(
    ("name", "shape"), [("comparison-plan", ComparisonPlan), ("bias-plan", Plan), ("de-readers", Population)]
)
def test_a_file_is_read_whole(name, shape):
    content = SECOND.read(f"models/{name}.json")
    assert_kept(json.loads(content), shape.model_validate_json(content).model_dump(mode="json"))


@pytest.mark.parametrize("command", DOCUMENTED_OPTIONS)
def test_a_command_keeps_its_documented_options(command):
    offered = set(re.findall(r"--([a-z-]*[a-z])\b", run(f"{command} --help")))
    assert set(DOCUMENTED_OPTIONS[command].split()) - offered == set()


def test_a_classifier_file_that_spells_centers_keeps_them():
    text = FIRST.read("models/classifier.json").decode()
    respelt = text.replace('"centres"', '"centers"')
    for given in (json.loads(respelt), Source("classifier.json", respelt.encode())):
        assert read_model(given).centres == json.loads(text)["centres"]
