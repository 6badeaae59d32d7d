"""An installation made by ee99486 opens whole, upgraded in place or restored from its backup."""

import csv
import io
import json
import re

import pytest

from tests.release import pages
from tests.release.installation import Installation
from tests.release.records import RELEASE, TEMPLATES, assert_kept, recorded, unpacked

# A researcher's own words about a person are now private, and their category is published.
ANSWERS = json.loads(
    unpacked("answers/installation.json").replace(b"knew the hypothesis", b"excluded by the researcher")
)
STOPPED = recorded("answers/stopped")
IMPORTS = recorded("answers/imports")
REWORDED_COLUMNS = ("human_importance_rating", "acted", "helped", "satisfaction")
WAYS = ("sqlite-in-place", "postgresql-in-place", "sqlite-restored", "postgresql-restored")
once_on_each_database = pytest.mark.parametrize("site", WAYS[:2], indirect=True)


@pytest.fixture(scope="module", params=WAYS)
def site(request, tmp_path_factory):
    way = request.param
    database_url = request.getfixturevalue("postgres").new_database() if "postgresql" in way else ""
    installation = Installation(tmp_path_factory.mktemp(way), database_url)
    if "restored" in way:
        installation.restore()
    else:
        installation.upgrade_in_place()
    installation.way = way
    with installation.serving():
        # Read before any test has let a participant go on.
        installation.answers = installation.read(ANSWERS)
        yield installation


def test_api_resources_keep_every_key_and_value(site):
    assert_kept(ANSWERS["resources"], site.answers["resources"])


def test_every_route_of_the_api_is_still_there(site):
    paths = site.get("/api/v1/schema/").json()["paths"]
    assert_kept(ANSWERS["routes"], {path: dict.fromkeys(methods, True) for path, methods in paths.items()})


def test_exports_and_payments_are_the_same_bytes(site):
    expected = ANSWERS["tables"]
    # A restore holds the payment that was owed. The PostgreSQL dump was made after one.
    if site.way != "sqlite-in-place":
        expected = expected | ANSWERS["tables_after_restore"]
    for path, text in expected.items():
        if not path.endswith(("codebook.csv", ".jsonl")):
            corrected = re.sub(r"(,withdrawn,.*,)did not finish", r"\1withdrew", text)
            assert site.answers["tables"][path] == corrected, path


def test_justifications_and_saliencies_are_the_same_lines(site):
    # Not the same bytes, because PostgreSQL keeps the keys of JSON in an order of its own.
    def lines(text):
        return [json.loads(line) for line in text.splitlines()]

    paths = [path for path in ANSWERS["tables"] if path.endswith(".jsonl")]
    assert paths
    for path in paths:
        assert_kept(lines(ANSWERS["tables"][path]), lines(site.answers["tables"][path]))


def test_codebooks_keep_their_columns_and_meanings(site):
    def entries(text):
        return [
            (file, column, bool(meaning) if column in REWORDED_COLUMNS else meaning)
            for file, column, meaning in csv.reader(io.StringIO(text))
        ]

    codebooks = {path: text for path, text in ANSWERS["tables"].items() if path.endswith("codebook.csv")}
    assert len(codebooks) == len(IMPORTS)
    for path, text in codebooks.items():
        assert entries(site.answers["tables"][path]) == entries(text), path


def test_job_files_are_the_same_bytes(site):
    assert site.answers["files"] == ANSWERS["files"]


def test_every_admin_page_opens(site):
    statuses = {path: site.panel.get(path).status_code for path in ANSWERS["admin_pages"]}
    assert {path: status for path, status in statuses.items() if status != 200} == {}


@pytest.mark.parametrize("name", STOPPED)
def test_a_participant_goes_on_from_where_they_stopped(site, name):
    before = STOPPED[name]
    assert_kept(before["trials_before"], site.trials(before["address"]))

    seen, screens, trials = site.go_on(before["address"])

    assert_same_visit(before, seen, screens, trials)
    code = seen[-1].select_one("#completion-code")
    assert (code and code.text) == before["code"]


@pytest.mark.parametrize("name", IMPORTS)
def test_a_study_exported_now_gives_the_trials_that_it_gave(site, name):
    exported = site.get(f"/api/v1/studies/{IMPORTS[name]['id']}/exports/study.json")
    assert_imports_as_recorded(site, name, exported.content)


@pytest.mark.parametrize("name", IMPORTS)
@once_on_each_database
def test_a_version_1_study_file_imports_and_launches(site, name):
    if name in TEMPLATES:
        content = (RELEASE / "studies" / f"{name}.json").read_text(encoding="utf-8")
    else:
        content = recorded("studies/others")[name]
    assert json.loads(content)["version"] == 1
    assert_imports_as_recorded(site, name, content)


def test_a_study_is_made_launched_paused_resumed_and_closed_through_the_api(site):
    from_template = site.post(
        "/api/v1/studies/", json={"template": "factcheck-de", "title": "New", "places": 3}
    )
    assert (from_template["title"], from_template["places"], from_template["state"]) == ("New", 3, "draft")

    imported = site.import_study((RELEASE / "studies" / "decision.json").read_bytes())
    draft = f"/api/v1/studies/{imported['id']}"
    moves = ("launch", "pause", "resume", "close")
    states = [site.post(f"{draft}/{move}/", json={})["state"] for move in moves]
    assert states == ["open", "paused", "open", "closed"]


def test_an_analysis_is_started_cancelled_and_retried_through_the_api(site):
    study = IMPORTS["sentiment-en"]["id"]
    job = site.post(f"/api/v1/studies/{study}/fits/", json={"engine": "builtin"})
    cancelled = site.post(f"/api/v1/jobs/{job['id']}/cancel/")
    retried = site.post(f"/api/v1/jobs/{job['id']}/retry/")
    assert [each["state"] for each in (job, cancelled, retried)] == ["queued", "cancelled", "queued"]


def assert_imports_as_recorded(site, name, content):
    before = IMPORTS[name]
    draft = site.import_study(content)
    assert_kept(before["draft"], draft)
    if before["visit"]:
        assert_same_visit(before["visit"], *site.first_visit(draft))


def assert_same_visit(before, seen, screens, trials):
    assert [pages.step_of(page) for page in seen] == [page["step"] for page in before["pages"]]
    for earlier, page in zip(before["pages"], seen, strict=True):
        for passage in earlier["passages"]:
            assert passage in pages.text_of(page)
    assert_kept(before["screens"], screens, tolerance=pages.ONE_SHADE)
    assert_kept(before["trials"], trials, tolerance=1e-4)
