"""The installation of each release opens whole, upgraded in place or restored from its backup."""

import csv
import io
import json
import re

import pytest

from tests.release import pages
from tests.release.installation import Installation
from tests.release.records import FIRST, RELEASES, SECOND, assert_kept, without

DATABASES = ("sqlite", "postgresql")
SITES = [
    pytest.param((release, database, way), id=f"{release.commit}-{database}-{way}")
    for way in ("in-place", "restored")
    for release in reversed(RELEASES)
    for database in DATABASES
]
# Both lists begin as SITES does, so that pytest opens each installation only once.
in_place = pytest.mark.parametrize("site", SITES[: len(SITES) // 2], indirect=True)
newest_in_place = pytest.mark.parametrize("site", SITES[: len(DATABASES)], indirect=True)
REWORDED_COLUMNS = (
    "human_importance_rating",
    "acted",
    "helped",
    "satisfaction",
    "trap",
    "completion_time_ms",
)


def expected_answers(release):
    """Return what the release answered, with the changes that later ones made on purpose."""
    text = release.read("answers/installation.json").decode()
    if release == FIRST:
        # A researcher's own words about a person are now private, and their category is published.
        text = text.replace("knew the hypothesis", "excluded by the researcher")
    new_flags = "often_away: left the tab in many trials. copied: copied the case. pasted: pasted an answer."
    text = text.replace("in other tabs. automation:", f"in other tabs. {new_flags} automation:")
    text = re.sub(r'"kind": "(fit|decision-report)"', '"kind": "report"', text)
    answers = json.loads(text.replace('"stale":', '"answers_erased":'))
    for path, table in answers["tables"].items():
        answers["tables"][path] = re.sub(r"(,withdrawn,.*,)did not finish", r"\1withdrew", table)
    return answers


@pytest.fixture(scope="module", params=SITES)
def site(request, tmp_path_factory):
    release, database, way = request.param
    database_url = request.getfixturevalue("postgres").new_database() if database == "postgresql" else ""
    installation = Installation(release, tmp_path_factory.mktemp(way), database_url)
    installation.expected = expected_answers(release)
    if way == "restored":
        installation.restore()
    else:
        installation.upgrade_in_place()
    # A restore holds the payments that were owed. The PostgreSQL dump was made after one.
    if way == "restored" or database_url:
        installation.expected["tables"] |= installation.expected["tables_after_restore"]
    with installation.serving():
        # Read before any test has let a participant go on.
        installation.answers = installation.read(installation.expected)
        yield installation


def compared_tables(site, ending, read):
    """Return the recorded and the present tables whose address has this ending, each as `read` gives it."""
    paths = [path for path in site.expected["tables"] if re.search(ending, path)]
    assert paths
    return [{path: read(each["tables"][path]) for path in paths} for each in (site.expected, site.answers)]


def columns(text):
    header, *rows = csv.reader(io.StringIO(text, newline=""))
    return {name: [row[index] for row in rows] for index, name in enumerate(header)}


def test_api_resources_keep_every_key_and_value(site):
    assert_kept(site.expected["resources"], site.answers["resources"])


def test_every_route_of_the_api_is_still_there(site):
    assert_kept(site.expected["routes"], site.routes())


def test_exports_and_payments_keep_every_column_and_value(site):
    assert_kept(*compared_tables(site, r"(?<!codebook)\.csv$|payments-csv$", columns))


def test_classifiers_justifications_and_saliencies_keep_every_key_and_value(site):
    def documents(text):
        return [json.loads(line) for line in text.splitlines()]

    assert_kept(*compared_tables(site, r"\.jsonl$", documents))
    assert_kept(*compared_tables(site, r"\.json$", json.loads))


def test_codebooks_keep_their_columns_and_meanings(site):
    def meanings(text):
        return {
            (file, column): bool(meaning) if column in REWORDED_COLUMNS else meaning
            for file, column, meaning in csv.reader(io.StringIO(text))
        }

    assert_kept(*compared_tables(site, r"codebook\.csv$", meanings))


def test_job_files_are_the_same_bytes(site):
    assert site.answers["files"] == site.expected["files"]


@in_place
def test_every_admin_page_opens(site):
    statuses = {path: site.panel.get(path).status_code for path in site.expected["admin_pages"]}
    assert {path: status for path, status in statuses.items() if status != 200} == {}


def test_participants_go_on_from_where_they_stopped(site):
    before, now = site.release.recorded("answers/stopped"), {}
    for name, person in before.items():
        stored = site.trials(person["address"])
        visit = site.go_on(person.pop("address"))
        assert_same_pages(person.pop("pages"), visit, name)
        for screen in visit.screens:
            # Practice now has a heading.
            screen["text"] = screen["text"].removeprefix("Practice ")
        now[name] = vars(visit) | {"trials_before": stored, "code": visit.code}
        # The new answers come faster than they claim, and the server's clock bounds their times.
        answered = {trial["position"] for trial in stored if trial["answer"] is not None}
        for trial in person["trials"]:
            if trial["position"] not in answered:
                del trial["time_ms"]
        if not stored:
            # Someone without trials gets them from the present code, which may draw them in another way.
            person["trials"] = [{} for _ in person["trials"]]
            person["screens"] = [{} for _ in person["screens"]]

    assert_kept(without(before, "screens"), now, tolerance=1e-4)
    assert_kept(without(before, "trials", "trials_before"), now, tolerance=pages.ONE_SHADE)


@newest_in_place
def test_bonuses_that_were_promised_before_the_upgrade_are_paid_after_it(site):
    study = site.release.recorded("answers/imports")["advice"]["id"]
    site.go_on(site.release.recorded("answers/stopped")["halfway through advice"]["address"])
    pay = f"/admin/studies/study/{study}/pay"
    form = pages.parsed(site.get(pay).text).select_one("form:has([name=seal])")
    hidden = {field["name"]: field["value"] for field in form.select("input[type=hidden]")}

    assert site.panel.post(pay, data=hidden | {"action": "confirm"}).is_redirect

    def rows(path):
        return list(csv.DictReader(io.StringIO(site.get(path).text)))

    bonuses = {
        row["platform_id"]: (row["state"], round(100 * float(row["amount"])))
        for row in rows(f"/admin/studies/study/{study}/payments-csv")
        if row["kind"] == "bonus"
    }
    ratings = rows(f"/api/v1/studies/{study}/exports/ratings.csv")
    for name in ("scripted-unconfirmed", "scripted-halfway"):
        pseudonym = site.pseudonym_of(study, name)
        right = [row["final_answer_right"] for row in ratings if row["worker_id"] == pseudonym]
        # The study has six test items, and promised 5 cents for each right answer.
        assert len(right) == 6
        assert bonuses[name] == ("due", 5 * right.count("1"))


def in_version_3(document):
    """What the changelog says has changed."""
    for item in document["items"] if document["kind"] == "decision" else []:
        item["data"]["input"], item["data"]["truth"] = item["data"].pop("record"), item["data"].pop("outcome")
    return document | {"version": 3}


@in_place
def test_a_study_file_holds_the_same_study_as_the_database(site):
    """The migrations and the file's upgrade step must agree."""
    for name, study in site.release.recorded("answers/imports").items():
        draft = site.import_study(site.release.study_file(name))
        assert_kept({name: study["draft"]}, {name: draft})
        from_database, from_file = (
            site.get(f"/api/v1/studies/{each['id']}/exports/study.json").json() for each in (study, draft)
        )
        assert_kept({name: from_database}, {name: from_file}, tolerance=1e-9)
        if site.release == SECOND:
            released = in_version_3(json.loads(site.release.study_file(name)))
            assert_kept({name: released}, {name: from_file}, tolerance=1e-9)


@in_place
def test_an_imported_study_launches_and_its_first_participant_finishes(site):
    for name, study in site.release.recorded("answers/imports").items():
        if study["visit"]:
            visit = site.first_visit(site.import_study(site.release.study_file(name)))
            assert_same_pages(study["visit"]["pages"], visit, name)
            answered = [trial for trial in visit.trials if trial["answer"] is not None]
            assert len(answered) == study["visit"]["trial_count"], name


@in_place
def test_only_the_first_release_s_power_plan_is_marked_as_too_hopeful(site):
    page = next(path for path in site.expected["admin_pages"] if re.search(r"/powerplan/\d", path))
    assert ("overstates the power" in site.get(page).text) == (site.release == FIRST)


@newest_in_place
def test_queued_jobs_finish(site):
    resources = site.expected["resources"]
    queued = {path: job for path, job in resources.items() if "/jobs/" in path and job["state"] == "queued"}
    assert len(queued) == 3

    site.run_queued_jobs()

    report, *plans = (site.get(path).json() for path in queued)
    assert report["state"] == "finished"
    assert "report.html" in report["files"]
    for plan in plans:
        assert "power.csv" in site.get(f"/admin/analysis/powerplan/{plan['id']}/change/").text


@newest_in_place
def test_an_upload_that_waited_for_its_review_is_shown(site):
    (page,) = (path for path in site.expected["admin_pages"] if path.endswith("/items"))
    assert "Größer als gedacht, und schön." in site.get(page).text


@newest_in_place
def test_an_items_file_and_a_questionnaire_give_what_they_gave(site):
    before = json.loads(site.release.study_file("advice"))
    study = f"/api/v1/studies/{site.post('/api/v1/studies/', json={'template': 'advice'})['id']}"

    site.post(f"{study}/items/?name=items.jsonl", content=site.release.read("items/items.jsonl"))
    site.post(f"{study}/questions/?name=questions.csv", content=site.release.read("items/questionnaire.csv"))

    now = site.get(f"{study}/exports/study.json").json()
    assert_kept(before["items"], now["items"])
    assert_kept(before["stages"][-2]["questions"], now["stages"][-2]["questions"])


@in_place
def test_a_study_is_made_launched_paused_resumed_and_closed_through_the_api(site):
    from_template = site.post(
        "/api/v1/studies/", json={"template": "factcheck-de", "title": "New", "places": 3}
    )
    assert (from_template["title"], from_template["places"], from_template["state"]) == ("New", 3, "draft")

    draft = f"/api/v1/studies/{site.import_study(site.release.study_file('decision'))['id']}"
    moves = ("launch", "pause", "resume", "close")
    states = [site.post(f"{draft}/{move}/", json={})["state"] for move in moves]
    assert states == ["open", "paused", "open", "closed"]


@in_place
def test_an_analysis_is_started_cancelled_and_retried_through_the_api(site):
    study = site.release.recorded("answers/imports")["sentiment-en"]["id"]
    job = site.post(f"/api/v1/studies/{study}/fits/", json={"engine": "builtin"})
    cancelled = site.post(f"/api/v1/jobs/{job['id']}/cancel/")
    retried = site.post(f"/api/v1/jobs/{job['id']}/retry/")
    assert [each["state"] for each in (job, cancelled, retried)] == ["queued", "cancelled", "queued"]


def assert_same_pages(before, visit, name):
    assert [pages.step_of(page) for page in visit.pages] == [page["step"] for page in before], name
    for earlier, page in zip(before, visit.pages, strict=True):
        for passage in earlier["passages"]:
            assert passage in pages.text_of(page), name
