import json

import pytest
from click.testing import CliRunner
from PIL import Image

import explainee
from explainee.correction import shipped_model
from explainee.errors import InputError
from explainee.text import LANGUAGES, covariate_recipe, parsing
from server.cli import main
from tests.support import needs
from tests.support.perception import WORD_LENGTH, linear_model

LINE = {"id": 7, "tokens": ["<b>", "seventy"], "scores": [0.5, 0.5], "tool": "lime"}


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    linear_model(WORD_LENGTH).save("model.json")

    def run(options, *lines):
        (tmp_path / "in.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines or [LINE]))
        return CliRunner().invoke(main, f"correct in.jsonl {options}", catch_exceptions=False)

    return run


def test_the_command_adds_three_values_a_token(run, tmp_path):
    assert "Predicted bias removed: 100.0%" in run("--model model.json --out out.jsonl").stdout
    line = json.loads((tmp_path / "out.jsonl").read_text())
    assert line.items() >= LINE.items()
    assert line["corrected"] == pytest.approx([0.6, 0.4], abs=1e-4)
    assert line["bias_before"] == pytest.approx([-1, 1])
    assert line["bias_after"] == pytest.approx([0, 0], abs=1e-3)


def test_the_command_draws(run, tmp_path):
    for suffix in ("html", "svg", "png"):
        run(f"--model model.json --out out.{suffix}")
    for suffix in ("html", "svg"):
        assert (tmp_path / f"out.{suffix}").read_text().count(">&lt;b&gt;<") == 3
    colours = {colour for _, colour in Image.open(tmp_path / "out.png").convert("RGB").getcolors(10**6)}
    assert {(255, 127, 127), (255, 102, 102), (255, 153, 153), (159, 191, 255)} <= colours


def test_the_command_merges_pieces_and_keeps_signs(run, tmp_path):
    line = {"tokens": ["[CLS]", "un", "##funny", "gem", "[SEP]"], "scores": [9, -3, 1, 4, 9]}
    assert "pieces were merged" in run("--model model.json --out out.jsonl", line).stderr
    written = json.loads((tmp_path / "out.jsonl").read_text())
    assert (written["tokens"], written["scores"]) == (["unfunny", "gem"], [0.5, 1])
    assert written["signed_corrected"] == pytest.approx([-0.45, 1])
    run("--model model.json --out out.html", line)
    assert "xp-word xp-b128" in (tmp_path / "out.html").read_text()


def test_each_line_is_corrected_in_its_own_language(run, tmp_path):
    line = LINE | {"scores": [0.6, 0.5]}
    run("--out out.jsonl", line | {"language": "de"}, line, line | {"language": "de"})
    results = [json.loads(line)["corrected"] for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    german, english = (
        explainee.correct(LINE["tokens"], line["scores"], language=code) for code in ("de", "en")
    )
    assert results == [german.corrected, english.corrected, german.corrected]
    assert german.corrected != english.corrected


@pytest.mark.parametrize(
    ("options", "change", "message"),
    [
        ("", {"scores": [2, 0]}, "in.jsonl, row 2: the score 2 is not between 0 and 1"),
        ("--model model.json --language de", {}, "for the language 'en', but the text is in 'de'"),
        ("--model in.jsonl", {}, "in.jsonl: Invalid JSON"),
        ("--model absent.json", {}, "absent.json: cannot be read"),
    ],
)
def test_bad_input_leaves_an_earlier_result_alone(run, tmp_path, options, change, message):
    (tmp_path / "out.jsonl").write_text("earlier")
    result = run(f"--out out.jsonl {options}", LINE, LINE | change)
    assert result.exit_code == 2
    assert message in result.stderr
    assert (tmp_path / "out.jsonl").read_text() == "earlier"


def test_a_model_of_another_recipe_or_version_is_refused(tmp_path):
    with pytest.raises(InputError, match="recipe 'en-0'"):
        explainee.correct(["a"], [0.5], model=linear_model(recipe="en-0"))
    (tmp_path / "model.json").write_text(json.dumps(linear_model().model_dump() | {"version": 2}))
    with pytest.raises(InputError, match=r"model\.json: version"):
        explainee.correct(["a"], [0.5], model=tmp_path / "model.json")


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_shipped_models_are_current_and_credited(language):
    model = shipped_model(language)
    assert (model.recipe, model.simulated) == (covariate_recipe(language), False)
    assert "Schuff" in model.credit


@needs.spacy_models
def test_without_spacy_the_correction_runs_and_says_so(monkeypatch):
    tokens, scores = ["We", "loved", "it", "."], [0.1, 0.8, 0.5, 0.3]
    parsed = explainee.correct(tokens, scores, model="paper")
    monkeypatch.setitem(parsing.SPACY_MODELS, "en", "absent_model")
    unparsed = explainee.correct(tokens, scores, model="paper")
    assert "not installed" not in " ".join(parsed.notes)
    assert "absent_model is not installed" in unparsed._repr_html_()
    assert unparsed.bias_before != parsed.bias_before
    assert unparsed.removed_share > 0.95
