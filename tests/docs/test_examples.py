"""The examples in the manual and in the public docstrings run."""

import doctest
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from django.contrib.auth.models import User
from PIL import Image
from pydantic import TypeAdapter
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import explainee
from explainee.design.conditions import Condition
from explainee.design.plan import Plan
from explainee.design.stages import Questionnaire
from explainee.files import Source
from explainee.items.reading import read_cases
from server.cli import main
from studies.models import Lab, Study
from tests.support import needs
from tests.support.simulated_study import simulate_ratings

ROOT = Path(__file__).parents[2]
PAGES = {
    path.name: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}
pytestmark = pytest.mark.filterwarnings("ignore::explainee.errors.InputNote")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.DOTALL)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def this_machines_server(live, monkeypatch):
    owner = User.objects.get(is_superuser=True, username="researcher")
    details = {"name": "the Test Lab", "contact": "lab@example.org", "retention": "ten years"}
    Lab.objects.get_or_create(researcher=owner, defaults=details)
    monkeypatch.setenv("EXPLAINEE_HOME", str(live.folder))


def trust_table():
    rows = [
        (f"p{person}", f"c{case}", "AB"[person % 2], 20 + person) for person in range(12) for case in range(6)
    ]
    table = pd.DataFrame(rows, columns=["Subject", "Case", "Display", "Age"])
    return table.assign(**{"Trust (1-5)": np.random.default_rng(0).integers(1, 6, len(table))})


@pytest.fixture(scope="module")
def what_a_reader_brings():
    import shap

    texts = [
        f"the {thing} is {word}"
        for thing in ["film", "cast", "plot", "end", "song", "set"]
        for word in ("good", "bad")
    ]
    model = make_pipeline(CountVectorizer(), LogisticRegression()).fit(texts, ["yes", "no"] * 6)
    table = trust_table().rename(columns=str.lower)
    return {
        "explainee": explainee,
        "texts": texts,
        "predictions": model.predict(texts),
        "truths": ["yes"] * 6 + ["no"] * 6,
        "shap_values": shap.Explainer(model.decision_function, shap.maskers.Text(r"\W+"))(texts),
        "table": table.assign(correct=table["trust (1-5)"] > 2),
        "image": Image.new("RGB", (32, 32), "grey"),
        "attribution": np.eye(4),
    }


@pytest.mark.parametrize("name", sorted(set(explainee.__all__) - {"InputError"}))
def test_each_public_function_says_what_it_returns_and_its_example_holds(name, request):
    function = getattr(explainee, name)
    if name == "connect":
        request.getfixturevalue("this_machines_server")
    [example] = doctest.DocTestFinder().find(function, globs={"explainee": explainee})
    failed, attempted = doctest.DocTestRunner().run(example)
    assert ("Returns:" in function.__doc__, attempted > 0, failed) == (True, True, 0)


@needs.attribution_tools
@pytest.mark.parametrize(
    "page", sorted(page for page in PAGES if blocks(page, "python") and page != "python.md")
)
def test_the_python_examples_write_the_files_that_they_name(page, what_a_reader_brings):
    simulate_ratings(6, 10).to_csv("ratings.csv", index=False)
    code = "\n".join(blocks(page, "python"))
    exec(code, dict(what_a_reader_brings))
    saved = re.findall(r'\.save\("([^"]+)"', code)
    assert saved and all(Path(name).exists() for name in saved)


@needs.attribution_tools
def test_the_example_from_python_launches_a_study(this_machines_server, what_a_reader_brings):
    names = dict(what_a_reader_brings)
    exec("\n".join(blocks("python.md", "python")), names)
    assert Study.objects.get(pk=names["study"].id).state == "open"


def test_the_tutorials_spreadsheet():
    [sheet] = blocks("tutorial.md", "csv")
    _, second = read_cases(Source("cases.csv", sheet.encode())).cases
    assert (second.id, second.prediction, second.truth) == ("r2", "positive", "negative")
    assert (len(second.explanations), second.explanations["lime"].scores) == (2, [0.8, 0.2, -0.1])


def test_the_parts_of_a_study_file():
    condition, stage, plan = (
        TypeAdapter(kind).validate_json(text)
        for kind, text in zip([Condition, Questionnaire, Plan], blocks("study-file.md", "json"), strict=True)
    )
    assert (condition.key, stage.questions[0].points, plan.outcome) == ("lime", 5, "accuracy")


def commands():
    """Return the arguments of each command of Explainee's in the manual's shell examples."""
    lines = [line for page in sorted(PAGES) for block in blocks(page, "sh") for line in block.splitlines()]
    found = [shlex.split(line.partition("./run ")[2], comments=True) for line in lines]
    return [arguments for arguments in found if arguments and arguments != ["test"]]


@pytest.mark.parametrize("arguments", commands(), ids=" ".join)
def test_each_shell_example_has_options_that_its_command_knows(arguments):
    for path in [Path(each) for each in arguments if re.fullmatch(r"[a-z/]+\.[a-z]+", each)]:
        path.parent.mkdir(exist_ok=True)
        path.touch()
    name, *rest = arguments
    assert main.get_command(None, name).make_context(name, rest).args == []


def test_the_commands_that_need_no_server_run_on_the_manuals_own_files():
    simulate_ratings(6, 10).to_csv("ratings.csv", index=False)
    trust_table().to_excel("trust.xlsx", index=False)
    Path("scores.jsonl").write_text(blocks("saliencies.md", "json")[0])
    Path("model.json").write_text(blocks("justifications.md", "json")[0])
    Path("rows.csv").write_text("income,debts\n4,1\n")
    # The correction uses the model that an analysis wrote.
    for name in ("analyze", "correct", "justify"):
        for arguments in [each for each in commands() if each[0] == name]:
            result = CliRunner().invoke(main, arguments, catch_exceptions=False)
            assert result.exit_code == 0, result.output
            assert Path(arguments[arguments.index("--out") + 1]).exists()
