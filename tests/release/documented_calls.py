"""Makes the Python calls and runs the commands that the docs of a release name, and prints their results.

./run python -m tests.release.documented_calls COMMIT EMPTY-FOLDER [CALL ...]

The inputs are that release's own files. A call changes only by an upgrade step of the changelog.
"""

import io
import json
import os
import runpy
import sys
from contextlib import redirect_stdout, suppress
from datetime import date, timedelta
from math import sin
from pathlib import Path
from unittest import mock

import pandas as pd

import explainee
from tests.release import pages
from tests.release.records import FIRST, SECOND, Release, table
from tests.support import commands

CALLS = {FIRST: {}, SECOND: {}}
TOKENS, SCORES = ["The", "staff", "was", "friendly"], [0.05, 0.2, 0.05, 0.7]
LOANS = {
    "classes": ["refuse", "grant"],
    "features": ["income", "debts"],
    "coefficients": [[-2, 1], [2, -1]],
    "intercepts": [0, 0],
    "class_means": [[1, 4], [3, 2]],
}


def call(release):
    """Register a call under the first release whose docs name it."""

    def register(function):
        CALLS[release][function.__name__] = function
        return function

    return register


def run(command_line, status=0):
    """`python -m explainee` in this process, so that the commands share the time of their imports."""
    with (
        mock.patch("sys.argv", ["explainee", *command_line.split()]),
        redirect_stdout(io.StringIO()) as printed,
    ):
        try:
            runpy.run_module("explainee", run_name="__main__")
        except SystemExit as ending:
            assert (ending.code or 0) == status, f"{command_line}: status {ending.code}"
    return printed.getvalue()


def write_lines(name, lines):
    Path(name).write_text("".join(json.dumps(line) + "\n" for line in lines))


def read_lines(name):
    return [json.loads(line) for line in Path(name).read_text().splitlines()]


def read_json(name):
    return json.loads(Path(name).read_text())


def read_table(name):
    return table(Path(name).read_text())


def read_model_table(name):
    """The columns that the release had. That of simulated answers has since gained their mark."""
    rows = read_table(name)
    assert rows[0][-1] == "simulated"
    return [row[:-1] for row in rows]


def files_in(folder):
    return {str(path.relative_to(folder)): True for path in Path(folder).rglob("*") if path.is_file()}


def drawn(html):
    page = pages.parsed(html)
    for unseen in page.select("style, title"):
        unseen.decompose()
    return pages.read_trial(str(page))


def saved(picture):
    """Save a picture in each format, and tell what the files are."""
    for suffix in ("svg", "html", "png"):
        picture.save(f"picture.{suffix}")
    return {
        "svg": "<svg" in Path("picture.svg").read_text(),
        "html": drawn(Path("picture.html").read_text()),
        "png": Path("picture.png").read_bytes().startswith(b"\x89PNG"),
    }


def corrected(result):
    names = ("corrected", "bias_before", "bias_after", "notes")
    return {name: list(getattr(result, name)) for name in names} | {"removed_share": result.removed_share}


def justified(justification):
    names = ("prediction", "text", "roles", "effects", "intercept", "fidelity")
    values = {name: getattr(justification, name) for name in names}
    return values | {"sentences": len(justification.sentences)}


def iris():
    from sklearn.datasets import load_iris
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    flowers = load_iris(as_frame=True)
    X, y = flowers.data, flowers.target_names[flowers.target]
    return make_pipeline(StandardScaler(), LogisticRegression()).fit(X, y), X, y


@call(FIRST)
def heatmap_and_bars():
    pictures = {"heatmap": explainee.heatmap(TOKENS, SCORES), "bars": explainee.bars(TOKENS, SCORES)}
    return {
        name: {"notebook": drawn(picture._repr_html_()), "files": saved(picture)}
        for name, picture in pictures.items()
    }


@call(FIRST)
def correct():
    result = explainee.correct(TOKENS, SCORES, model="paper")
    return corrected(result) | {"files": saved(result), "notebook": "friendly" in result._repr_html_()}


@call(FIRST)
def correct_with_options():
    own = explainee.correct(TOKENS, SCORES, model="model.json", reference="paper", display_index=5)
    german = explainee.correct(["Das", "stimmt", "nicht"], [0.2, 0.7, 0.1], language="de", model="paper")
    return [corrected(own), corrected(german)]


@call(FIRST)
def normalize():
    import explainee.saliency

    return list(explainee.saliency.normalize([2.0, -1.0, 0.5]))


@call(FIRST)
def perception_model():
    from explainee.correction import PerceptionModel

    ratings = pd.read_csv("ratings.csv", keep_default_na=False)
    return list(PerceptionModel.load("model.json").predict(ratings))


@call(FIRST)
def fit():
    result = explainee.fit("ratings.csv", engine="builtin", max_word_length=0, checks=False, model_tests=True)
    result.save("fitted")
    return {
        "terms": result.terms[["term", "edf", "p_value", "p_holm"]].to_dict("list"),
        "coefficients": result.coefficients.to_dict("list"),
        "cut_points": result.cut_points,
        "notes": result.notes,
        "files": files_in("fitted"),
        "notebook": "word length" in result._repr_html_(),
    }


@call(FIRST)
def justify():
    model, X, y = iris()
    options = {
        "glossary": {"petal width (cm)": "A petal's width is measured at its widest point."},
        "outcomes": {name: f"that this is an Iris {name}" for name in model.classes_},
        "max_features": 2,
        "seed": 3,
    }
    several = explainee.justify(model, X.iloc[[60, 120]], X, y, **options)
    with_numbers = explainee.justify(LOANS, {"income": 4, "debts": 1}, numbers=True)
    return [justified(each) for each in [explainee.justify(model, X.iloc[0], X, y), *several, with_numbers]]


@call(FIRST)
def export_model():
    import explainee.narrative

    explainee.narrative.export_model(*iris(), "iris.json")
    return read_json("iris.json")


@call(FIRST)
def input_error():
    with suppress(explainee.InputError):
        explainee.heatmap(["one", "two"], [0.5])
        return "accepted"
    run("correct absent.jsonl --out never.jsonl", status=2)
    return "refused"


@call(FIRST)
def command_analyze():
    run("analyze ratings.csv --out analyzed --engine builtin --no-checks --model-tests")
    summary = read_json("analyzed/fit.json")
    kept = ("format", "version", "engine", "n_used", "cut_points", "notes", "data_sha256", "seed")
    model = read_json("analyzed/model.json")
    return {
        "files": files_in("analyzed"),
        "fit.json": {name: summary[name] for name in kept},
        "keys of fit.json": dict.fromkeys(summary, True),
        "model.json": [model["format"], model["version"]],
        "terms.csv": read_model_table("analyzed/terms.csv")[0],
        "coefficients.csv": read_model_table("analyzed/coefficients.csv"),
    }


@call(FIRST)
def command_correct():
    write_lines("scores.jsonl", [{"id": "r1", "tokens": ["Great", "food", "!"], "scores": [0.7, 0.2, 0.1]}])
    run("correct scores.jsonl --out corrected.jsonl --model paper")
    run("correct scores.jsonl --out maps.html --model model.json")
    return {"lines": read_lines("corrected.jsonl"), "maps": drawn(Path("maps.html").read_text())}


@call(FIRST)
def command_justify():
    run("justify rows.csv --model classifier.json --glossary glossary.csv --max-features 5 --out rows.jsonl")
    words = {"id": "r1", "label": "good", "tokens": ["Dull", "but", "warm"], "signed_scores": [-1.5, 0, 3]}
    write_lines("saliency.jsonl", [words])
    run("justify saliency.jsonl --out words.jsonl")
    return {"rows": read_lines("rows.jsonl"), "words": read_lines("words.jsonl")}


@call(FIRST)
def command_definitions():
    Path("loans.json").write_text(json.dumps(LOANS))
    Path("corpus.txt").write_text("Income is the money that a person earns.")
    run("definitions corpus.txt --model loans.json --out mined.csv")
    return read_table("mined.csv")


@call(FIRST)
def command_stocks():
    rows = ["date,ticker,high,low,close,volume"]
    for number, ticker in enumerate("ABCDEF", start=1):
        for day in range(330):
            close = 50 + 5 * sin(day / (3 + number)) + 2 * sin(day * number / 2.3)
            volume = 1000 + day * 37 * number % 900
            when = date(2015, 9, 1) + timedelta(days=day)
            rows.append(f"{when},{ticker},{close + 0.6:.2f},{close - 0.4:.2f},{close:.2f},{volume}")
    Path("prices.csv").write_text("\n".join(rows))
    run("stocks prices.csv --day 2016-07-07 --out stocks/")
    return {
        "files": files_in("stocks"),
        "summary.json": read_json("stocks/summary.json"),
        "items.csv": read_table("stocks/items.csv"),
    }


@call(FIRST)
def command_power():
    sizes = "--participants 6 --trials 20 --replicates 2 --processes 1"
    run(f"power --model model.json --scale all=0.5 --cost 7.50 {sizes} --out plan")
    header, *rows = read_table("plan/power.csv")
    renamed = {"lower": "low", "upper": "high"}
    return {"files": files_in("plan"), "power.csv": [[renamed.get(name, name) for name in header], *rows]}


@call(FIRST)
def command_rehearse():
    # In a process of its own, since it sets up Django.
    arguments = ["--template", "decision", "--participants", 1, "--seed", 1, "--dropout", 0]
    outcome = json.loads(commands.explainee("rehearse", *arguments, "--json").stdout)
    assert outcome["ratings_sent"] == outcome["ratings_stored"] > 0
    return {"usable_per_order": outcome["usable_per_order"]}


@call(SECOND)
def fit_any_outcome():
    columns = {"outcome": "final_answer_right", "covariates": ["model_confidence"]}
    result = explainee.fit("ratings.csv", engine="builtin", **columns)
    result.save("fitted", publication=True)
    tables = {
        name: getattr(result, name).to_dict("list") for name in ("conditions", "comparisons", "verdicts")
    }
    return tables | {"family": result.family, "n_used": result.n_used, "files": files_in("fitted")}


@call(SECOND)
def command_analyze_any_outcome():
    run("analyze ratings.csv --out analyzed --engine builtin --outcome final_answer_right")
    return {"files": files_in("analyzed"), "fit.json": read_json("analyzed/fit.json")}


@call(SECOND)
def command_justify_by_profiles():
    run("justify rows.csv --model classifier.json --glossary glossary.csv --out rows.jsonl")
    return read_lines("rows.jsonl")


def main(commit, folder, *names):
    release = Release(commit)
    os.chdir(folder)
    for path in (release.folder / "models").iterdir():
        name = path.name.removesuffix(".xz")
        Path(name).write_bytes(release.read(f"models/{name}"))
    results = {name: CALLS[release][name]() for name in names or CALLS[release]}
    print(json.dumps(results, default=lambda number: number.item()))


if __name__ == "__main__":
    main(*sys.argv[1:])
