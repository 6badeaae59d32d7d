import pandas as pd
import pytest

import explainee
from explainee.files import Source
from explainee.perception.exclusions import select_rows
from explainee.perception.ratings import read_ratings
from tests.support.simulated_study import simulate_ratings

HEADER = "saliency,human_importance_rating,worker_id"


def read(text):
    return read_ratings(Source("ratings.csv", text.encode()))


def test_a_spreadsheets_copy_reads_like_the_clean_file():
    clean = read(f'{HEADER},word_length\n0.25,3,007,4\n1,7,"NA",12\n').table
    saved = "Pilot;;;\r\n\r\nSaliency;Human importance rating;Worker ID;Word Length\r\n"
    saved += '0,25;3;007;4\r\n1;7;"NA";12\r\n'
    table = read("\ufeff" + saved).table
    pd.testing.assert_frame_equal(table.reset_index(drop=True), clean.reset_index(drop=True))
    assert table["worker_id"].tolist() == ["007", "NA"]


def test_labels_that_look_alike_are_one_participant_and_one_level():
    rows = "0.2,3,Zo\xeb A,caf\xe9\n0.4,5,Zoe\u0308\xa0A,cafe\u0301\n"
    table = read(f"{HEADER},sentence_id\n{rows}").table
    assert (set(table["worker_id"]), set(table["sentence_id"])) == ({"Zo\xeb A"}, {"caf\xe9"})


def test_a_blank_column_counts_as_absent():
    ratings = read(f"{HEADER},lemma_polarity,exclusion_reason,language\n0.2,3,a,,,de\n0.4,5,b,NA,,de\n")
    assert set(ratings.table) == {"saliency", "human_importance_rating", "worker_id"}
    assert ratings.language == "de"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("saliency,worker_id\n0.5,a\n", "no column named human_importance_rating"),
        (f"{HEADER}\n0.5,3,a\n0.5,8,a\n", r"row 3: human_importance_rating \('8'\) must be a whole number"),
        (f"{HEADER}\n0.5,2.5,a\n", "row 2: .* must be a whole number"),
        (f"{HEADER}\n1.5,3,a\n", "row 2: saliency .* between 0 and 1"),
        (f"{HEADER}\nhigh,3,a\n", "row 2: saliency .* must be a number"),
        (f"{HEADER}\n0.5,3,\n", "row 2: worker_id .* must not be empty"),
        (f"{HEADER},word_length\n0.5,3,a,4\n0.5,3,a,\n", "row 3: word_length"),
        (f"{HEADER},simulated\n0.5,3,a,True\n0.5,3,b,False\n", "row 3: .* never analysed together"),
        (f"{HEADER},language\n0.5,3,a,en\n0.5,3,b,de\n", "row 3: language .* each part by itself"),
    ],
)
def test_bad_input_names_file_row_and_cause(text, message):
    with pytest.raises(explainee.InputError, match=f"^ratings.csv.*{message}"):
        read(text)


def test_copied_rows_are_pointed_out():
    table = simulate_ratings(2, 20)
    assert read_ratings(table).notes == []
    (note,) = read_ratings(pd.concat([table, table.head(5)])).notes
    assert note.startswith("5 ratings repeat")
    assert "row 42" in note


EXCLUDABLE = f"""{HEADER},word_length,completion_time_ms,exclusion_reason
0.1,1,a,19,59999,
0.2,2,a,20,1000,
0.3,3,a,20,60000,
0.4,4,a,3,,
0.5,5,b,30,90000,failed traps
0.6,6,b,3,1000,
0.7,7,c,3,1000,too fast
"""


def test_exclusions_count_each_rating_once():
    selection = select_rows(read(EXCLUDABLE).table)
    assert selection.rows["saliency"].tolist() == [0.1, 0.4]
    assert [(each.rule, each.ratings, each.participants) for each in selection.exclusions] == [
        ("Participant excluded: failed traps", 2, 1),
        ("Participant excluded: too fast", 1, 1),
        ("Rating took 60 seconds or more", 1, 0),
        ("Word longer than 19 characters", 1, 0),
    ]


def test_a_limit_of_zero_is_none():
    rows = select_rows(read(EXCLUDABLE).table, max_word_length=0, max_seconds=0).rows
    assert rows["saliency"].tolist() == [0.1, 0.2, 0.3, 0.4]


def test_a_known_label_in_another_case_is_the_same_label():
    table = read(f"{HEADER},visualization_condition\n0.1,1,A,Bars\n0.2,2,a,bars\n0.3,3,a,Dots\n").table
    assert table["visualization_condition"].tolist() == ["bars", "bars", "Dots"]
    assert table["worker_id"].nunique() == 2


@pytest.mark.parametrize(
    ("given", "scale"),
    [
        ([2, 4, 6], range(1, 8)),
        ([1, 2, 5], range(1, 6)),
        ([-3, 0, 1, 3], range(-3, 4)),
        ([0, 3, 4, 7, 10], range(11)),
        (["1 - not important", 4, "7 - very important"], range(1, 8)),
    ],
)
def test_the_scale_is_the_papers_unless_the_ratings_show_another(given, scale):
    ratings = read(f"{HEADER}\n" + "".join(f"0.5,{rating},a\n" for rating in given))
    assert ratings.specification.outcome.scale == tuple(scale)


def test_a_code_for_no_answer_is_not_taken_for_a_point_of_the_scale():
    with pytest.raises(explainee.InputError, match=r"row 6: .* far from the other ratings"):
        read(f"{HEADER}\n" + "".join(f"0.5,{rating},a\n" for rating in (1, 2, 3, 7, 99, 99)))


def test_columns_that_go_unused_are_listed():
    ratings = read(f"{HEADER},token,Age,Word Lenght\n0.5,3,a,cat,41,3\n")
    assert ratings.notes == ["Columns that were not used: Age and Word Lenght."]
