"""The calls and commands that the docs of ee99486 name give what they gave, on that release's files."""

import json
import subprocess
import sys

import pytest

from tests.release.pages import ONE_SHADE
from tests.release.records import RELEASE, assert_kept, recorded, without
from tests.support import needs

RESULTS = recorded("answers/calls")
# That release's shipped models are now selected as "paper". Their corrections depend on the parser.
WITH_SPACY = ("correct", "correct_with_options", "command_correct", "command_definitions")
# An optimiser stops at a slightly different point on another CPU.
OPTIMISED = ("fit", "justify", "export_model", "command_analyze", "command_stocks")
TOLERANCES = dict.fromkeys(OPTIMISED, 0.01) | dict.fromkeys(WITH_SPACY, ONE_SHADE)
# A correction now also says what it does for real readers.
REWORDED = dict.fromkeys(("correct", "correct_with_options", "command_correct"), ("notes", "text"))
# That release's justifications made false claims. Their roles and effects are kept.
SENTENCES = ("text", "sentences")
REWORDED |= dict.fromkeys(("justify", "command_justify", "command_stocks"), SENTENCES)
REWORDED["export_model"] = ("version", *SENTENCES)


def results_of(names, folder):
    script = [sys.executable, "-m", "tests.release.documented_calls", folder, *names]
    result = subprocess.run(script, cwd=RELEASE.parents[2], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    has_spacy = not needs.spacy_models.args[0]
    names = [name for name in RESULTS if has_spacy or name not in WITH_SPACY]
    return results_of(names, tmp_path_factory.mktemp("calls"))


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
    stored = json.loads((RELEASE / "models" / "fit.json").read_text(encoding="utf-8"))
    again = results["command_analyze"]["fit.json"]
    names = ("format", "version", "engine", "n_used", "cut_points")
    assert_kept({name: stored[name] for name in names}, again, tolerance=0.01)


def test_the_classifier_file_gives_the_stored_roles_and_effects(results):
    lines = (RELEASE / "models" / "justifications.jsonl").read_text(encoding="utf-8").splitlines()
    stored = without([json.loads(line) for line in lines], *SENTENCES)
    assert_kept(stored, results["command_justify"]["rows"], tolerance=1e-9)
