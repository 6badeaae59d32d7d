"""Files that are not in Unicode. The sample sentences are model-written."""

import gzip
import json
import warnings

import pytest
from click.testing import CliRunner

import explainee
from explainee.errors import InputError, InputNote
from explainee.files import Source, read_table
from explainee.items.reading import read_cases
from explainee.narrative.classifiers.instance_file import InstanceFile
from explainee.narrative.classifiers.reading import read_model
from server.commands.justify import command
from tests.files.test_ordinary_files import CLASSIFIER, sample

ENGLISH = "id,text\n" + "1,The room was clean but noisy.\n" * 2
# chardet judges by the start of a file, and so takes this one for Western European.
POLISH_AT_THE_END = (ENGLISH + "1,The staff were kind.\n" * 500 + "2,Przesyłka dotarła późno.\n").encode(
    "cp1250"
)


def last_text(file):
    return read_table(file, ["text"]).text("text").iloc[-1]


@pytest.mark.parametrize("name", ["polish.csv", "polish.jsonl"])
def test_polish_items_have_their_letters_and_a_note_shows_them(name):
    read = read_cases(source := sample(name))
    assert read.cases[0].input == "Obsługa była miła, a jedzenie świeże."
    assert "guessed to be cp1250, which gives these words: “Obsługa”, “świeże”" in source.understood.notes[0]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("£25", "cp1252"),
        ("20 °C", "cp1252"),
        ("Obsługa była świetna.", "cp1250"),
        ("Jídlo bylo výborné a obsluha příjemná.", "cp1250"),
        ("Az étel kitűnő volt és a felszolgáló gyors.", "cp1250"),
        ("這家餐廳的菜很好吃，服務也很親切。", "cp950"),
        ("อาหารอร่อยมากและบริการดี", "cp874"),
        ("Очень вкусная еда.", "cp1251"),
        ("Le dîner a été très bon et le café était délicieux.", "mac-roman"),
        ("Το φαγητό ήταν υπέροχο.", "cp1253"),
        ("Çalışanlar yardımsever ve yemekler doğal ve sıcaktı.", "cp1254"),
        ("האוכל היה מצוין", "cp1255"),
        ("음식이 정말 맛있었어요", "cp949"),
    ],
)
def test_a_short_file_is_decoded_rightly(text, encoding):
    assert last_text(Source("t.csv", f"id,text\n1,{text}\n".encode(encoding))) == text


@pytest.mark.parametrize(
    "text", ["The room cost £25 a night.", "It was 20 °C inside.", "A nice café nearby."]
)
def test_so_is_an_english_file_with_one_odd_character(text):
    assert last_text(Source("t.csv", f"{ENGLISH}2,{text}\n".encode("cp1252"))) == text


def test_one_apostrophe_that_is_taken_for_a_macs_letter_is_shown():
    source = Source("t.csv", f"{ENGLISH}2,I don’t like it.\n".encode("cp1252"))
    assert last_text(source) == "I donít like it." and "“donít”" in source.understood.notes[0]
    assert last_text(source.with_encoding("cp1252")) == "I don’t like it."


def test_so_is_the_one_word_of_a_table_of_numbers():
    source = Source("t.csv", "word,mean_score,day\r\nGrüße,0.25,2016-07-21\r\n".encode("cp1252"))
    word = read_table(source).text("word").iloc[0]
    assert f"these words: “{word}”." in source.understood.notes[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_needs_no_note(encoding):
    source = Source("t.csv", "id,text\n1,Obsługa była świetna.\n".encode(encoding))
    assert (last_text(source), source.understood.notes) == ("Obsługa była świetna.", [])


def test_a_wrong_guess_shows_its_words_from_the_last_row_and_a_name_mends_it(tmp_path):
    (tmp_path / "t.csv").write_bytes(POLISH_AT_THE_END)
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(POLISH_AT_THE_END))
    with pytest.warns(InputNote, match="cp1252, which gives these words: “Przesy³ka”, “póŸno”.*t.csv#cp1250"):
        last_text(tmp_path / "t.csv")
    with warnings.catch_warnings(action="error"):
        for name in ("t.csv#cp1250", "t.csv#Windows-1250", "t.csv.gz#cp1250"):
            assert last_text(tmp_path / name) == "Przesyłka dotarła późno."


def test_a_few_french_letters_from_a_mac_are_read_by_name():
    source = Source("t.csv", "id,text\n1,Ça a été bon.\n".encode("mac-roman"))
    assert last_text(source.with_encoding("macintosh")) == "Ça a été bon."


def test_the_note_stays_short_however_many_characters_there_are():
    words = "\n".join(chr(0x4E00 + number) * 500 for number in range(2000))
    source = Source("t.txt#gb18030", words.encode("gb18030"))
    assert source.text() == words
    assert len(source.understood.notes[0]) < 1000 and "”, and more." in source.understood.notes[0]


@pytest.mark.parametrize(
    ("encoding", "message"),
    [
        ("polish", "no encoding is named 'polish'"),
        ("hex", "no encoding is named 'hex'"),
        ("utf-8", "not text in the encoding utf-8"),
        ("ascii", "not text in the encoding ascii"),
        ("utf-32", "not text in the encoding utf-32"),
    ],
)
def test_an_unknown_or_unfitting_encoding_is_refused(encoding, message):
    with pytest.raises(InputError, match=message):
        read_cases(sample(f"polish.csv#{encoding}"))
    with pytest.raises(InputError, match=message):
        read_cases(sample("polish.jsonl").with_encoding(encoding))


def test_an_encoding_that_gives_no_storable_text_is_refused():
    with pytest.raises(InputError, match="not text in the encoding unicode-escape"):
        Source("t.txt#unicode_escape", rb"a \ud800").text()


def test_naming_utf_8_drops_the_byte_order_mark():
    line = json.dumps({"id": "a", "input": "Fine."}).encode("utf-8-sig")
    assert read_cases(Source("a.jsonl#utf-8", line)).cases[0].input == "Fine."


@pytest.mark.parametrize("name", ["wave#2.csv", "wave#1250", "v1.2#final", "run#3/t.csv"])
def test_a_hash_can_belong_to_the_name(name, tmp_path):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("id,text\n1,Größe\n", encoding="utf-8")
    assert last_text(tmp_path / name) == "Größe"


def test_a_long_table_that_is_read_in_blocks_is_decoded_once(tmp_path):
    rows = "id,income,debts,job\n" + "a,1,2,cook\n" * 1001 + "Łucja,1,2,cook\n"
    (tmp_path / "rows.csv").write_bytes(rows.encode("cp1250"))
    rows = InstanceFile(tmp_path / "rows.csv#cp1250", read_model(CLASSIFIER))
    assert [table.text("id").iloc[-1] for table in rows.tables()] == ["a", "Łucja"]


def test_the_command_line_and_python_take_an_encoding(tmp_path):
    rows, out = tmp_path / "rows.csv", tmp_path / "out.jsonl"
    rows.write_bytes("id,income,debts,job\nŁucja,1,2,cook\n".encode("cp1250"))
    given = [f"{rows}#cp1250", "--model", f"{CLASSIFIER}#utf-8", "--out"]
    assert CliRunner().invoke(command, [*given, str(out)]).exit_code == 0
    assert json.loads(out.read_text())["id"] == "Łucja"
    assert "one of the input files" in str(CliRunner().invoke(command, [*given, str(rows)]).exception)
    assert len(explainee.justify(f"{CLASSIFIER}#utf-8", f"{rows}#cp1250")) == 1


def test_a_null_character_is_refused_with_its_row():
    with pytest.raises(InputError, match=r"row 4: .* holds a null character"):
        read_table(Source("t.csv", f"{ENGLISH}2,a\0b\n".encode()))


def test_numbers_can_be_typed_on_a_japanese_or_an_arabic_keyboard():
    table = read_table(Source("t.csv", "id,x\na,０．９１\nb,－２\nc,٢٫٥\nd,１．２３４\n".encode()))
    assert table.numbers("x").tolist() == [0.91, -2, 2.5, 1.234]
