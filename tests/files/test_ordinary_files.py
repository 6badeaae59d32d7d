"""Files as people have them, each with its right reading. The samples are made up."""

import io
import json
import warnings
from pathlib import Path

import openpyxl
import pytest

import explainee
from explainee.errors import InputError, InputNote
from explainee.files import Source, read_table
from explainee.narrative.glossary import read_glossary
from explainee.perception.ratings import read_ratings
from explainee.saliency import read_scores
from explainee.text import read_sentences
from tests.support import needs

SAMPLES = Path(__file__).parent / "samples"
CLASSIFIER = SAMPLES / "classifier.json"
ROWS = (SAMPLES / "rows.csv").read_text()


def sample(name):
    return Source(name, (SAMPLES / name.partition("#")[0]).read_bytes())


def cells(text, *required):
    return read_table(Source("t.csv", text.encode()), required).frame.to_numpy().tolist()


def workbook(*rows):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(saved)
    return Source("t.xlsx", saved.getvalue())


def tokens_of(source):
    return [token for _, sentence in read_scores(source) for token in sentence.tokens]


@pytest.mark.parametrize("separator", "\t,;")
def test_a_quotation_mark_is_a_token(separator):
    source = Source("scores.tsv", sample("quote-token.tsv").data.replace(b"\t", separator.encode()))
    [(_, sentence)] = read_scores(source)
    assert (sentence.tokens, sentence.scores) == (["He", '"', "lied", '"', "."], [0.1, 0.2, 0.9, 0.3, 0.1])
    assert source.understood.notes == ["Quotation marks are read as part of the text, as in row 3."]


def test_one_quotation_mark_and_rs_escaped_one_are_tokens_too():
    assert cells('id\ttoken\nr1\t"\nr1\ta\n', "id") == [["r1", '"'], ["r1", "a"]]
    assert cells('"id"\t"token"\n"r1"\t"\\""\n"r1"\t"a"\n', "id") == [["r1", '"'], ["r1", "a"]]


@pytest.mark.parametrize("separator", "\t,")
def test_rows_between_two_stray_quotation_marks_are_not_merged(separator):
    text = 'id,text\n1,"It starts\n2,Good food\n3,It ends"\n'.replace(",", separator)
    with pytest.raises(InputError, match=r"row 2: either .* begins 3 rows, or .* one cell .* to row 4"):
        cells(text, "text")


@pytest.mark.parametrize(
    "rows", ['1|"It starts|a\n2|Good|b"\n', '1|"It starts|a\n2|Short\n3|It ends"|c\nThe end\n']
)
def test_nor_are_they_in_an_untidy_file(rows):
    with pytest.raises(InputError, match="row 2: either"):
        cells(f"id|text|note\n{rows}".replace("|", "\t"), "text")


def test_an_answer_is_not_taken_for_a_header_of_qualtrics():
    assert cells("rating,comment\n3,Response ID\n", "rating") == [["3", "Response ID"]]


def test_a_text_of_two_lines_with_a_comma_stays_one_cell():
    assert cells('id,text\n1,"Good food\nGreat, really"\n', "text") == [["1", "Good food\nGreat, really"]]


@pytest.mark.parametrize("start", ['"id","text"\n', 'id,text\n0,"Slow, dull"\n'])
def test_a_file_that_quotes_other_cells_is_trusted(start):
    assert cells(start + '1,"Steps\n2, stir"\n', "text")[-1] == ["1", "Steps\n2, stir"]


def test_a_line_typed_by_hand_can_start_with_a_quotation():
    table = read_table(sample("leading-quote.csv"), ["text"])
    assert list(table.text("text")) == ['"Amazing" is the only word.', "Good food."]


def test_rs_na_is_a_blank_in_a_glossary():
    glossary = read_glossary(sample("glossary-from-r.csv"))
    assert [glossary.name("income"), glossary.name("debts")] == ["monthly income", "debts"]
    assert glossary.definitions("income") == []
    assert glossary.definitions("debts") == [("Debts are sums owed.", "glossary")]


def test_rs_na_is_no_participant_and_no_display():
    source = sample("ratings-from-r.csv")
    with pytest.raises(InputError, match=r"row 3: worker_id \('NA'\) marks a missing value"):
        read_ratings(source)
    text = "worker_id,saliency,human_importance_rating,visualization_condition\na,0.1,3,bars\nb,0.2,7,NA\n"
    with pytest.raises(InputError, match=r"row 3: visualization_condition \('NA'\)"):
        read_ratings(Source("r.csv", text.encode()))


def test_na_is_a_token_and_an_apostrophe_stays_with_its_own():
    assert tokens_of(Source("s.csv", b"id,token,score\n1,NA,0.5\n1,'-,0.5\n")) == ["NA", "'-"]


def test_two_sheets_are_named_and_either_can_be_chosen():
    with pytest.raises(InputError, match=r"'Sheet' and 'wave2' each hold a table.*two-sheets.xlsx#wave2"):
        explainee.fit(SAMPLES / "two-sheets.xlsx")
    for sheet, worker in (("Sheet", "a"), ("WAVE2", "b")):
        assert list(read_ratings(f"{SAMPLES}/two-sheets.xlsx#{sheet}").table["worker_id"]) == [worker]
    with pytest.raises(InputError, match="no filled sheet has that name"):
        read_ratings(sample("two-sheets.xlsx#wave3"))


def test_what_a_path_leaves_out_is_a_warning():
    with pytest.warns(InputNote, match="Rows 2 and 3 are left out"):
        table = read_table(SAMPLES / "qualtrics-headers.csv", ["text"])
    assert table.frame.to_numpy().tolist() == [["R_1", "Great food."]]
    with warnings.catch_warnings(action="error"):
        read_table(SAMPLES / "rows.csv", ["income"])


@needs.spacy_models
def test_sentences_from_qualtrics_and_from_a_mac():
    def forms(name, language):
        return [sentence.forms for sentence in read_sentences(sample(name), language)]

    assert forms("qualtrics-headers.csv", "en") == [["Great", "food", "."]]
    assert forms("mac-roman.csv", "de")[0] == ["Die", "Größe", "ist", "schön", "."]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (sample("total-row.csv"), "row 5: this row is either a total"),
        (sample("cut-off.csv"), "row 3: the file ends after 2 of this row's 4 cells"),
        (sample("uncached-formula.xlsx"), "row 2: income has a formula that was never calculated"),
        (ROWS + ",34700,5.75,\n", "row 5: this row is either a total"),
        (ROWS + "Average,11566.67,1.917,cook\n", "row 5: this row is either a total"),
        (ROWS + "a,1,2,cook\n" * 1500 + "Total,36200,3005.75,cook\n", "row 1505: this row is either"),
        (ROWS + "Source: the bank\n", "row 5: income is missing, since the row has fewer cells"),
        (ROWS + "Source: the bank,,,\n", "row 5: none of the model's columns is filled"),
        (ROWS + ROWS, "row 5: this row repeats the header"),
        (ROWS + "d,#DIV/0!,1,cook\n", "row 5: income .* is a spreadsheet's error"),
    ],
    ids=lambda value: getattr(value, "name", None) or value[-30:],
)
def test_a_row_that_is_no_case_gets_no_prediction(rows, message, tmp_path):
    source = rows if isinstance(rows, Source) else Source("rows.csv", rows.encode())
    (tmp_path / source.name).write_bytes(source.data)
    with pytest.raises(InputError, match=message):
        explainee.justify(CLASSIFIER, tmp_path / source.name)


def test_a_fence_of_markdown_is_no_row():
    assert cells("```csv\nfeature,name\na,b\n```\n", "feature") == [["a", "b"]]


def test_the_word_total_alone_makes_no_total():
    assert len(cells("token,score\nin,0.2\nsum,0.7\ntotal,0.4\n", "token")) == 3


def test_an_error_cell_matters_only_in_a_column_that_is_used():
    assert tokens_of(sample("error-cell.xlsx")) == ["Great"]
    with pytest.raises(InputError, match=r"row 2: token \('#NAME\?'\) is a spreadsheet's error"):
        tokens_of(workbook(["id", "token", "score"], ["r1", "#NAME?", 0.5]))
    assert tokens_of(workbook(["id", "token", "score", "note"], ["r1", "a", 0.5, "=1+1"])) == ["a"]


def test_a_filled_column_without_a_header_is_noted():
    source = Source("t.csv", b"id,text,\n1,Slow, dull\n")
    read_table(source, ["text"])
    assert source.understood.notes == ["Column 3 has no header and is left out, though row 2 fills it."]


def test_participants_read_a_contraction_as_it_is_written():
    [sentence] = read_sentences(sample("contraction.conllu"), "de")
    assert sentence.forms == ["Wir", "gehen", "zum", "Markt"]
    assert [token.relation for token in sentence.tokens] == ["nsubj", "root", "case", "obl"]
    assert not sentence.is_plain, "the paper left such sentences out, and seeds must draw the same ones"


def test_conllu_plus():
    [sentence] = read_sentences(sample("plus.conllu"), "en")
    assert [(token.form, token.relation) for token in sentence.tokens] == [("Good", "amod"), ("food", "root")]


@pytest.mark.parametrize(
    ("words", "universal"),
    [
        ("Put VERB 0 ROOT|it PRON 1 dobj|on ADP 1 prep|ice NOUN 3 pobj", "root obj case obl"),
        ("Put VERB 0 root|it PRON 1 dobj|on ADP 4 case|ice NOUN 1 nmod", "root obj case obl"),
        ("Er PRON 2 SB|sieht VERB 0 ROOT|den DET 4 NK|Hund NOUN 2 OA", "nsubj root det obj"),
        ("besser ADV 0 ROOT|als ADP 4 cm|der DET 4 nk|Service NOUN 1 cc", "root case det obl"),
    ],
)
def test_another_schemes_labels_are_translated(words, universal):
    lines = ["# global.columns = FORM UPOS HEAD DEPREL", *words.replace(" ", "\t").split("|")]
    source = Source("a.conllup", "\n".join(lines).encode())
    [sentence] = read_sentences(source, "en")
    assert [token.relation for token in sentence.tokens] == universal.split()
    assert "were translated" in source.understood.notes[0]


@needs.spacy_models
def test_a_german_comparative_is_no_conjunction():
    [sentence] = read_sentences(Source("a.txt", b"Das Essen war besser als der Service."), "de")
    relations = {token.form: token.relation for token in sentence.tokens}
    assert (relations["als"], relations["Service"]) == ("case", "obl")


def test_a_score_just_above_one_is_rounding():
    def scores(top):
        line = json.dumps({"tokens": ["The", "end"], "scores": [top, 0.5]})
        return read_scores(Source("s.jsonl", line.encode()))[0][1].scores

    assert scores(1.0000001) == [1, 0.5]
    assert (
        explainee.heatmap(["The", "end"], [1.0000001, 0.5]).html
        == explainee.heatmap(["The", "end"], [1, 0.5]).html
    )
    with pytest.raises(InputError, match=r"'The' has 1\.00001\."):
        explainee.heatmap(["The", "end"], [1.00001, 0.5])
