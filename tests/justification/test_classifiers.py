import json
import pickle
import re
from importlib import import_module

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile

import explainee
from justification.models import Case, Classifier, DataSet, Upload
from justification.services import data_sets
from studies.models import Job
from tests.support import needs
from tests.support.studies import logged_in

CLASSIFIERS = "/admin/justification/classifier/"
MODEL = {
    "classes": ["refuse", "grant"],
    "features": ["income", "debts"],
    "coefficients": [[-2, 1], [2, -1]],
    "intercepts": [0, 0],
    "class_means": [[1, 4], [3, 2]],
}
ROWS = "id,income,debts,outcome\n<b>Ann,3,0,Grant\n=1+1,0,5,grant\nc,1,1,\n"


def file(name, content):
    return SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)


def downloaded(client, address):
    return b"".join(client.get(address).streaming_content).decode("utf-8-sig")


@pytest.fixture
def classifier(panel):
    panel.post(f"{CLASSIFIERS}upload/", {"source": file("secret-model.json", json.dumps(MODEL))})
    return Classifier.objects.get()


@pytest.fixture
def justify(panel, classifier, run_jobs):
    def post(content=ROWS, **options):
        values = {"source": file("secret-rows.csv", content), "max_features": 8, "seed": 0} | options
        panel.post(f"{CLASSIFIERS}{classifier.pk}/justify/", values)
        run_jobs()
        return Job.objects.first()

    return post


def test_a_justified_data_set_is_the_librarys_and_can_be_browsed(panel, justify):
    page = justify().result["url"]
    files = page.replace("change/", "files/")
    lines = [json.loads(line) for line in downloaded(panel, files + "justifications.jsonl").splitlines()]
    expected = explainee.justify(MODEL, [[3, 0], [0, 5], [1, 1]])
    assert [(line["text"], line["roles"]) for line in lines] == [(each.text, each.roles) for each in expected]
    assert "'=1+1,refuse,grant," in downloaded(panel, files + "justifications.csv")
    html = panel.get(page).text
    assert "&lt;b&gt;Ann" in html and "right in 50.0%; always naming the commonest class gives 100.0%" in html
    wrong = panel.get(page, {"wrong": "on"}).text
    assert "=1+1" in wrong and "Ann" not in wrong
    assert "=1+1" not in panel.get(page, {"q": "<b>Ann"}).text


def test_a_pickle_is_refused(panel):
    response = panel.post(f"{CLASSIFIERS}upload/", {"source": file("model.json", pickle.dumps(MODEL))})
    assert "never loaded" in response.text and not Classifier.objects.exists()


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (ROWS + "d,x,1,grant\n", {}, "row 5: income ('x') must be a number"),
        (ROWS + "d,1,1,maybe\n", {}, "row 5: outcome ('maybe') must be one of the classes: refuse, grant"),
        (ROWS, {"return_column": "profit"}, "no column named profit"),
    ],
)
def test_a_faulty_table_stores_nothing(justify, content, options, message):
    assert message in justify(content, **options).error
    assert not DataSet.objects.exists()


def test_an_interrupted_job_stays_hidden_and_its_rerun_stores_each_row_once(
    panel, justify, run_jobs, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr(data_sets, "complete", lambda *_: 1 / 0)
        job = justify()
    assert "secret-rows" not in panel.get("/admin/justification/dataset/").text
    panel.post(job.get_absolute_url(), {"retry": ""})
    run_jobs()
    assert (DataSet.objects.get().size, Case.objects.count()) == (3, 3)


def test_new_wording_reaches_the_texts_when_justified_again(panel, classifier, justify, run_jobs):
    page = justify().result["url"]
    assert downloaded(panel, f"{CLASSIFIERS}{classifier.pk}/files/glossary.csv").split()[1] == "income,,,,"
    values = {
        "name": "Loans",
        "outcomes": "a refusal",
        "new_glossary": file("g.csv", "feature,name\nincome,salary"),
    }
    assert "Write 2 lines" in panel.post(classifier.get_absolute_url(), values).text
    values |= {"outcomes": "a refusal\na loan", "new_glossary": file("g.csv", "feature,name\nincome,salary")}
    panel.post(classifier.get_absolute_url(), values)
    panel.post(page, {"again": ""})
    run_jobs()
    new, old = (data_set.cases.first().justification["text"] for data_set in DataSet.objects.all())
    assert new.startswith("The model predicts a loan.") and "salary" in new and "income" in old


@needs.spacy_models
def test_mined_definitions_join_the_glossary(panel, classifier, run_jobs):
    corpus = file("money.txt", "Income is the money that a person earns.")
    panel.post(f"{CLASSIFIERS}{classifier.pk}/mine/", {"source": corpus})
    run_jobs()
    html = panel.get(classifier.get_absolute_url()).text
    assert "Income is the money that a person earns." in html and "money.txt, row 1" in html


def test_training_holds_rows_out_and_never_learns_from_the_return(panel, loans, run_jobs):
    saved = loans.to_csv(index=False, sep=";", decimal=",")
    values = {"target": "Status", "return_column": "profit", "held_out_percent": 25}
    panel.post(f"{CLASSIFIERS}add/", values | {"source": file("loans.csv", saved)})
    run_jobs()
    model, cases = Classifier.objects.get().model_file, list(Case.objects.all())
    held_out = [int(case.name.removeprefix("row ")) - 2 for case in cases]
    assert model.columns == ["Income", "late_payments", "job"] and len(cases) == 40
    assert model.centres[0] == pytest.approx(loans.drop(held_out)["Income"].mean())
    truths = loans.loc[held_out, ["status", "profit"]].to_numpy().tolist()
    assert [[case.outcome, case.return_if_acted] for case in cases] == truths


def test_columns_can_be_changed_and_trees_trained(panel, loans, run_jobs):
    saved = loans.assign(loan_id=[f"LN-{number}" for number in range(len(loans))]).to_csv(index=False)
    glossary = file("g.csv", "feature,name\nincome,salary\nincme,pay")
    values = {
        "source": file("loans.csv", saved),
        "target": "status",
        "held_out_percent": 25,
        "glossary": glossary,
    }
    panel.post(f"{CLASSIFIERS}add/", values)
    run_jobs()
    first = Classifier.objects.get()
    html = panel.get(first.get_absolute_url()).text
    assert "profit may give the outcome away" in html and "the model lacks: incme" in html
    assert "<code>loan_id</code></td><td>id</td>" in html
    uses = ["number", "category", "category", "left out", "id"]
    choices = {f"column_{position}": use for position, use in enumerate(uses)} | {"method": "trees"}
    panel.post(f"{CLASSIFIERS}{first.pk}/columns/", choices)
    run_jobs()
    second = Classifier.objects.first()
    assert second.model_file.trees and second.model_file.columns == ["Income", "late_payments", "job"]
    assert "late_payments" in second.model_file.categories and second.glossary.name("Income") == "salary"
    case = second.data_sets.get().cases.first()
    assert case.outcome == loans["status"][int(case.name.removeprefix("LN-"))]
    assert case.justification["text"] in re.sub(
        r"<[^>]+>", "", panel.get(case.data_set.get_absolute_url(), {"q": case.name}).text
    )

    # A new table's true classes are found under the name that training knew.
    panel.post(
        f"{CLASSIFIERS}{second.pk}/justify/",
        {"source": file("more.csv", saved), "max_features": 5, "seed": 0},
    )
    run_jobs()
    assert list(DataSet.objects.first().cases.values_list("outcome", flat=True)) == list(loans["status"])


def test_a_colleague_sees_nothing_until_it_is_shared(classifier, justify, colleague, make_study):
    job, stranger = justify(), logged_in(colleague)
    data_set, own = DataSet.objects.get(), make_study("decision", launch=False)
    own.shared_with.add(colleague)
    base, rows = f"{CLASSIFIERS}{classifier.pk}/", f"/admin/justification/dataset/{data_set.pk}/"
    telling = [CLASSIFIERS, "/admin/justification/dataset/", own.page_url("material")]
    telling += [base + page for page in ("change/", "justify/", "mine/", "delete/")] + [
        rows + "change/",
        rows + "delete/",
    ]
    files = [base + "files/model.json", base + "files/glossary.csv", rows + "files/justifications.jsonl"]
    for address in [*telling, job.get_absolute_url()]:
        assert "secret" not in stranger.get(address, follow=True).text
    assert {stranger.get(address).status_code for address in files} == {404}
    assert stranger.get(base + "columns/").status_code == 404
    assert stranger.post(rows + "change/", {"again": ""}).status_code == 404
    choice = {"data_set": data_set.pk, "act_on": "grant", "count": 2}
    assert "Select a valid choice" in stranger.post(own.page_url("material"), choice).text
    classifier.shared_with.add(colleague)
    assert all("secret" in stranger.get(address).text for address in telling)
    assert {stranger.get(address).status_code for address in files} == {200}


@pytest.mark.parametrize("last_row", ["Total,3,5,grant\n", "c,3,5", "#REF!,3,5,\n"])
def test_cases_keep_their_records_though_their_file_would_now_be_refused(justify, last_row):
    stored = ROWS.replace("c,1,1,\n", last_row)
    assert "row 4" in justify(stored).error
    justify()
    Upload.objects.update(content=stored.encode())

    records = dict(data_sets.records(DataSet.objects.get(size=3), {1, 3}))

    assert list(records[1].values()) == ["3", "0"]
    assert list(records[3].values()) == ["3", "5"]


def test_a_stored_glossary_keeps_a_category_called_na(panel, classifier):
    classifier.glossary_csv = "feature,value,phrase\r\nregion,NA,they live in North America\r\n"
    classifier.save()
    assert [entry.value for entry in classifier.glossary.entries] == ["NA"]
    assert panel.get(classifier.get_absolute_url()).status_code == 200


@pytest.mark.parametrize(
    ("stored", "upgraded"), [("cp1252", "utf-8"), ("utf-8", "utf-8"), ("utf-16", "utf-16")]
)
def test_the_upgrade_keeps_the_letters_of_a_stored_table(justify, stored, upgraded):
    justify()
    text = ROWS.replace("Ann", "José")
    Upload.objects.update(content=text.encode(stored))
    import_module("justification.migrations.0003_uploads_in_utf8").store_as_utf8(apps, None)
    assert bytes(Upload.objects.get().content) == text.encode(upgraded)
