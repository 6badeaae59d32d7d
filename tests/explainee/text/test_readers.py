import io

import pandas as pd
import pytest

from explainee.errors import InputError
from explainee.files import Source
from explainee.text import MAX_SENTENCES, MAX_TOKENS, Sentence, Token, parsing, read_sentences
from tests.support import needs
from tests.support.sentences import conllu

TREEBANK = """\
# newdoc id = nothing but a comment

# sent_id = a
1-2\tzum\t_\t_\t_\t_\t_\t_\t_\t_
1\tzu\tzu\tADP\t_\t_\t3\tcase\t_\t_
2\tdem\tder\tDET\t_\t_\t3\tdet\t_\t_
2.1\tist\tsein\tAUX\t_\t_\t_\t_\t_\t_
3\tGlück\tGlück\tNOUN\t_\t_\t0\troot\t_\t_

1\t#\t_\tSYM\t_\t_\t0\tnmod:poss\t_\t_
"""


def read(name, text, language="en", encoding="utf-8"):
    return read_sentences(Source(name, text.encode(encoding)), language)


@pytest.mark.parametrize(
    ("name", "encoding", "line_end"),
    [("a.conllu", "utf-8", "\n"), ("a.txt", "utf-8-sig", "\r\n"), ("a.conllu", "cp1252", "\r\n")],
)
def test_conllu_keeps_its_annotation(name, encoding, line_end):
    first, second = read(name, TREEBANK.replace("\n", line_end), "de", encoding)
    words = (Token("zum", "zu", "case"), Token("Glück", "Glück", "root"))
    assert first == Sentence("a", words, has_multiword=True)
    assert second == Sentence("2", (Token("#", "#", "nmod:poss"),))
    assert Sentence.from_json(first.to_json()) == first


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.conllu", "1\tGood\tgood\n", "a.conllu, row 1: a CoNLL-U line needs 10"),
        ("a.conllu", conllu("Good", "Bad").replace("\n\n", "\n"), "row 4: token 2 should come next"),
        ("a.conllu", conllu("Good") * 2, "row 4: the id 's1' was used in row 1"),
        ("a.conllu", conllu("Good").replace("1\t", "one\t"), "row 2: 'one' is not a token number"),
        ("a.conllu", conllu("x" * 201), "token is longer than the limit of 200"),
        ("a.conllu", conllu("a " * MAX_TOKENS + "b"), "more than the limit of 200 tokens"),
        ("a.txt", "Fine.\n" + "a " * 300, "row 2: the sentence has more than the limit"),
        ("a.txt", "a\n" * (MAX_SENTENCES + 1), "limit of 50,000 sentences"),
        ("a.txt", "\n \n", "there are no sentences"),
        ("a.csv", "id,review\n1,Good\n", "no column named text or sentence. The header has: id, review"),
        ("a.csv", "id,text\n1,Good\n2,\n", r"row 3: text \(''\) must not be empty"),
        ("a.pdf", "%PDF", "sentences are read from"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_refused_with_row_and_cause(name, text, message):
    with pytest.raises(InputError, match=message):
        read(name, text)


def test_without_spacy_only_conllu_is_read(monkeypatch):
    monkeypatch.setitem(parsing.SPACY_MODELS, "en", "model_that_is_not_installed")
    monkeypatch.setattr(parsing, "_pipeline", parsing._pipeline.__wrapped__)
    assert read("a.conllu", conllu("Good food"))[0].forms == ["Good", "food"]
    with pytest.raises(InputError, match="need spaCy"):
        read("a.txt", "Good food")


@needs.spacy_models
@pytest.mark.parametrize(
    "table",
    [
        'id,text\n007,"Good text, really."\n',
        "My reviews\r\n\r\nSentence ID ; Sentence \r\n007;Good text, really.\r\n;\r\n",
        "text\tid\nGood  text, really.\t007\n",
    ],
)
def test_tables_as_people_save_them(table):
    (sentence,) = read("a.csv", table)
    assert (sentence.id, sentence.forms) == ("007", ["Good", "text", ",", "really", "."])


@needs.spacy_models
def test_a_workbook():
    workbook = io.BytesIO()
    pd.DataFrame({"Satz": ["Sehr schön!"]}).to_excel(workbook, index=False)
    assert read_sentences(Source("a.xlsx", workbook.getvalue()), "de")[0].forms == ["Sehr", "schön", "!"]


@needs.spacy_models
def test_plain_text_is_a_sentence_a_line_with_the_line_as_id():
    first, second = read("a.txt", "We loved it.\n\nI don't care.\n")
    assert (first.id, second.id) == ("1", "3")
    assert first.tokens[1].lemma == "love"
    assert (first.has_multiword, second.has_multiword) == (False, True)


@needs.spacy_models
@pytest.mark.parametrize(
    ("language", "text", "relations"),
    [
        ("en", "The food was great.", "det nsubj cop root punct"),
        ("en", "We ate our lunch in the garden.", "nsubj root nmod:poss obj case det obl punct"),
        ("de", "Der Hund schläft in dem Garten.", "det nsubj root case det obl punct"),
        ("de", "Sie hat ein Buch gelesen.", "nsubj aux det obj root punct"),
    ],
)
def test_parsed_relations_are_those_of_universal_dependencies(language, text, relations):
    (sentence,) = read("a.txt", text, language)
    assert [token.relation for token in sentence.tokens] == relations.split()
