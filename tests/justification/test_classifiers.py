import io
import json
import pickle
import re
from importlib import import_module

import openpyxl
import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile

import explainee
from explainee.files import Source
from explainee.narrative.glossary import Entry, Glossary
from justification.models import Case, Classifier, DataSet, Upload
from justification.services import classifiers, data_sets
from paradigms.decision import material
from paradigms.items_form import items_file_of
from studies.models import Job
from studies.services.study_file import export_study
from tests.support import needs
from tests.support.forms import Tab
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


def stored_by_an_earlier_release(content, name="rows.csv"):
    """Put the file in place of the one data set's, upgrade it, and return the data set."""
    DataSet.objects.filter(size=3).update(name=name)
    Upload.objects.update(content=content, name="", glossary_csv="")
    import_module("justification.migrations.0004_uploads_as_read").upgrade(apps, None)
    return DataSet.objects.get(size=3)


def values(data_set):
    return [list(record.values()) for _, record in data_sets.records(data_set, {1, 2, 3})]


@pytest.mark.parametrize("last_row", ["Total,3,5,grant\n", "c,3,5", "#REF!,3,5,\n"])
def test_cases_keep_their_records_though_their_file_would_now_be_refused(justify, last_row):
    stored = ROWS.replace("c,1,1,\n", last_row)
    assert "row 4" in justify(stored).error
    justify()
    assert values(stored_by_an_earlier_release(stored.encode())) == [["3", "0"], ["0", "5"], ["3", "5"]]


def test_of_a_stored_workbook_with_two_tables_the_first_is_read_as_before(justify, researcher, run_jobs):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    for start in (1, 7):
        sheet = book.create_sheet()
        for row in [["id", "income", "debts"], *([f"-r{at}", start + at, 0.5] for at in range(3))]:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    assert "each hold a table" in justify(saved.getvalue()).error
    justify()
    data_set = stored_by_an_earlier_release(saved.getvalue(), "rows.xlsx")
    assert values(data_set) == [["1", "0.5"], ["2", "0.5"], ["3", "0.5"]]
    data_sets.justify_again(researcher, data_set)
    run_jobs()
    assert [case.name for case in DataSet.objects.first().cases.all()] == ["-r0", "-r1", "-r2"]


def test_a_stored_table_that_is_read_rightly_stays_as_it_is_with_its_earlier_guess(justify):
    justify()
    # The last release knew no Central European encoding, and the cases were written from its reading.
    content = ROWS.replace("Ann", "Obsługa była świetna i miła").encode("cp1250")
    assert "Obsługa" in Source("rows.csv", content).text()
    upload = stored_by_an_earlier_release(content).upload
    assert bytes(upload.content) == content and "Obs³uga" in upload.source.text()


def test_a_training_that_an_earlier_release_queued_is_run(researcher, loans, run_jobs):
    source = Source("loans.csv", loans.to_csv(index=False).encode())
    job = classifiers.start_training(
        researcher, source, target="status", ignored=["profit"], held_out_percent=0
    )
    earlier = {
        name: value for name, value in job.arguments.items() if name not in ("method", "uses", "outcomes")
    }
    Job.objects.update(arguments=earlier)
    import_module("justification.migrations.0004_uploads_as_read").upgrade(apps, None)
    run_jobs()
    assert Classifier.objects.get().training.options["method"] == "linear"


def test_a_stored_model_and_glossary_are_not_held_to_the_limits_of_an_upload(classifier):
    classifier.document = json.dumps(MODEL | {"comment": "[" * 500_001})
    classifier.glossary_csv = Glossary(
        Entry(f"f{at}", definition="-" * 400, source="s" * 99) for at in range(20_001)
    ).csv()
    assert classifier.model_file.columns == ["income", "debts"]
    assert classifier.glossary.entries[20_000] == Entry("f20000", definition="-" * 400, source="s" * 99)


def test_a_table_is_justified_again_by_its_encoding_or_by_another(panel, justify, run_jobs):
    def again(**choice):
        panel.post(DataSet.objects.first().get_absolute_url(), {"again": ""} | choice)
        run_jobs()
        return DataSet.objects.first().cases.first().name

    job = justify(ROWS.replace("<b>Ann", "Łucja").encode("cp1250"), source_encoding="cp1252")
    page = panel.get(job.get_absolute_url()).text
    assert "“£ucja”" in page and "Upload it again with another encoding" in page
    assert 'name="encoding"' in panel.get(DataSet.objects.get().get_absolute_url()).text
    assert [again(), again(encoding="cp1250"), again()] == ["£ucja", "Łucja", "Łucja"]
    assert {data_set.name for data_set in DataSet.objects.all()} == {"secret-rows.csv"}


def test_a_table_is_trained_on_again_by_another_encoding(panel, loans, run_jobs):
    table = loans.drop(columns="profit").replace({"repaid": "spłacony"}).to_csv(index=False).encode("cp1250")
    form = {"target": "status", "held_out_percent": 10, "source_encoding": "cp1252"}
    panel.post(f"{CLASSIFIERS}add/", {"source": file("loans.csv", table)} | form)
    run_jobs()
    assert DataSet.objects.get().classes == ["defaulted", "sp³acony"]
    Tab(panel, f"{CLASSIFIERS}{Classifier.objects.get().pk}/columns/", "form:has([name=method])").send(
        encoding="cp1250"
    )
    run_jobs()
    assert {case.outcome for case in DataSet.objects.first().cases.all()} == {"defaulted", "spłacony"}


def test_old_texts_keep_their_glossarys_names_in_a_study_and_are_marked(
    panel, classifier, justify, make_study
):
    def name_income(name):
        glossary = file("glossary.csv", f"feature,name\nincome,{name}\n")
        Tab(panel, classifier.get_absolute_url()).send(new_glossary=glossary, _save="")

    name_income("monthly wage")
    justify()
    assert str(DataSet.objects.get()) == "secret-rows.csv"
    name_income("yearly salary")
    old, study = DataSet.objects.get(), make_study("decision", launch=False)
    material.use_data_set(study, old, "grant", 2)
    for shown in (export_study(study), items_file_of(old, 3, 0).text()):
        assert "Monthly wage" in shown and "monthly wage" in shown and "salary" not in shown.lower()
    assert "secret-rows.csv, with an earlier glossary" in panel.get(study.page_url("material")).text
    assert "written with an earlier glossary" in panel.get(old.get_absolute_url()).text
    justify()
    new = DataSet.objects.first()
    assert str(new) == "secret-rows.csv" and "Yearly salary" in items_file_of(new, 3, 0).text()
    # The upgrade finds the earlier glossary in the job that wrote the texts.
    Upload.objects.update(glossary_csv="")
    import_module("justification.migrations.0004_uploads_as_read").upgrade(apps, None)
    assert [each.has_earlier_glossary for each in DataSet.objects.all()] == [False, True]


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


def test_an_item_gets_the_reasons_without_the_prediction(classifier, justify):
    justify()
    data_set = DataSet.objects.get()

    def texts():
        items = map(json.loads, items_file_of(data_set, 3, 0).text().splitlines())
        return {item["explanations"]["justification"]["text"] for item in items}

    for case in data_set.cases.all():
        assert not re.search("grant|refuse", case.justification["reasons"])
    assert texts() <= {case.justification["reasons"] for case in data_set.cases.all()}
    # A text of an earlier release has no `reasons`.
    stored = {"sentences": [{"text": "The model predicts “grant”."}, {"text": "One reason is the income."}]}
    data_set.cases.update(justification=stored)
    assert texts() == {"One reason is the income."}
