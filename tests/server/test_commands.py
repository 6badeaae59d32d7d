import json
import re

import pandas as pd
import pytest
from django.core.management import call_command

from annotation.services.exports import DOWNLOADS
from explainee.perception.simulation import TYPICAL
from tests.support.commands import explainee


def test_a_rehearsal_with_dropouts_ends_with_nine_in_each_order(tmp_path):
    options = ["--template", "three-displays", "--participants", 54, "--dropout", 0.3, "--json"]
    ended = explainee("rehearse", *options, env={"EXPLAINEE_HOME": str(tmp_path)})
    outcome = json.loads(ended.stdout)
    assert list(outcome["usable_per_order"].values()) == [9] * 6
    assert outcome["ratings_sent"] == outcome["ratings_stored"] > 54 * 150
    assert outcome["participants"]["arrived"] > outcome["participants"]["finished"] > 54
    assert (ended.returncode, outcome["ratings_altered"], list(tmp_path.iterdir())) == (0, 0, [])


@pytest.mark.parametrize(("template", "orders"), [("three-displays", [9] * 6), ("decision", [2] * 4)])
def test_rehearsals_on_postgresql(postgres, make_study, tmp_path, template, orders):
    study_file = tmp_path / "study.json"
    study_file.write_text("".join(DOWNLOADS["study.json"](make_study(template, items=12, launch=False))))
    options = ["--study", study_file, "--participants", sum(orders), "--dropout", 0.3, "--json"]
    outcome = json.loads(
        explainee("rehearse", *options, env={"DATABASE_URL": postgres.new_database()}).stdout
    )
    assert list(outcome["usable_per_order"].values()) == orders
    assert outcome["ratings_sent"] == outcome["ratings_stored"] >= 12 * sum(orders)


def test_an_unknown_template_gets_one_message():
    ended = explainee("rehearse", "--template", "poems", "--participants", 1)
    assert (ended.returncode, len(ended.stderr.splitlines())) == (2, 1) and "sentiment-en" in ended.stderr


def test_the_demo_finds_a_stated_bias_and_makes_its_own_secrets(tmp_path):
    own = {"EXPLAINEE_HOME": str(tmp_path / "home"), "EXPLAINEE_SECRET_KEY": ""}
    first = explainee("demo", "--no-serve", "--out", tmp_path, env=own)
    assert first.returncode == 0, first.stderr
    assert re.search(r"Password: +\S{16}", first.stdout) and "/admin/" in first.stdout
    assert (tmp_path / "home" / "secret-key").stat().st_mode & 0o777 == 0o600
    assert pd.read_csv(tmp_path / "ratings.csv").simulated.all()
    verdicts = pd.read_csv(tmp_path / "verdicts.csv", index_col="covariate")
    # The demo's seed is random, and 30 readers who differ need not show every planted bias.
    assert verdicts.p_holm[list(TYPICAL.planted())].min() < 0.05
    report = (tmp_path / "report.html").read_text()
    assert "These answers are simulated" in report and "+0.15 per unit of word_length" in report

    second = explainee("demo", "--no-serve", env=own)
    assert "Password:" not in second.stdout
    assert re.findall(r"http\S+", second.stdout) == re.findall(r"http\S+", first.stdout)


def test_the_migrations_match_the_models(db, capsys):
    call_command("makemigrations", "--check", "--dry-run")
    assert "No changes detected" in capsys.readouterr().out
