import io
import re

import openpyxl
import pytest

from explainee.design.questions import Choice, FreeText, Number, Option, Scale, Slider
from explainee.errors import InputError
from explainee.files import Source
from explainee.items.questionnaire import read_questionnaire

TABLE = """\
name;text;type;scale;reverse;points;lowest;highest;options;minimum;maximum;step;optional;demographic
rely;I would rely on it, mostly.;scale;Trust;no;7;Not at all;Fully;;;;;;
wary;It makes me wary.;Likert;trust;yes;7;Not at all;Fully;;;;;;
role;Your rôle?;choice;;;;;;Student | Staff;;;;;yes
hours;Hours a day?;slider;;;;Few;Many;;0;12.5;0.5;;
age;Your age?;number;;;;;;;18;99;;;x
more;Anything else?;text;;;;;;;;;;yes;
"""


def named(name):
    return {"name": name, "column": name}


TRUST = {"points": 7, "lowest": "Not at all", "highest": "Fully", "score": "trust"}
ROLES = [Option(value="Student", label="Student"), Option(value="Staff", label="Staff")]
QUESTIONS = [
    Scale(**named("rely"), text="I would rely on it, mostly.", **TRUST),
    Scale(**named("wary"), text="It makes me wary.", **TRUST, reversed=True),
    Choice(**named("role"), text="Your rôle?", options=ROLES, demographic=True),
    Slider(**named("hours"), text="Hours a day?", lowest="Few", highest="Many", maximum=12.5, step=0.5),
    Number(**named("age"), text="Your age?", minimum=18, maximum=99, demographic=True),
    FreeText(**named("more"), text="Anything else?", optional=True),
]


def read(text):
    return read_questionnaire(Source("questions.csv", text.encode()))


def as_workbook(text):
    book = openpyxl.Workbook()
    for line in text.splitlines():
        book.active.append([int(cell) if cell.isdigit() else cell or None for cell in line.split(";")])
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


SAVED = {
    "plain": TABLE.encode(),
    "tabs": TABLE.replace(";", "\t").encode("utf-16"),
    "German Excel": TABLE.replace(".5", ",5").replace("\n", "\r\n").encode("cp1252"),
    "title and empty rows": ("Our questions\n" + TABLE).replace("\n", "\n\n").encode("utf-8-sig"),
    "other headers": TABLE.replace(
        "name;text;type;scale;reverse", "ID;Item;Type;Subscale;Reversed?"
    ).encode(),
    "gaps of R": re.sub(r";(?=[;\n])", ";NA", TABLE).encode(),
    "workbook": as_workbook("Our questions\n\n" + TABLE),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_questionnaire_is_read_however_it_was_saved(way):
    assert read_questionnaire(Source("questions", SAVED[way])) == QUESTIONS


def test_texts_alone_become_scales_of_five_points():
    questions = read("text\nI trust it, mostly\nIt works\n")
    assert [(each.name, each.text, each.values) for each in questions] == [
        ("question_1", "I trust it, mostly", [1, 2, 3, 4, 5]),
        ("question_2", "It works", [1, 2, 3, 4, 5]),
    ]


def test_a_numbered_scale_with_a_label_at_every_point():
    [question] = read("Item,Text,Scale,Reverse,First,Labels,Notes\n4,It fails.,Trust,R,0,No|Maybe|Yes,p. 3\n")
    assert (question.name, question.captions) == ("trust_4", {0: "No", 1: "Maybe", 2: "Yes"})
    assert [question.keyed(value) for value in (0, 1, 2)] == [2, 1, 0]


def test_a_right_answer_is_found_in_any_letter_case():
    [question] = read("text,options,right answer\nWhose guess?,Mine | The model's,the model's\n")
    assert question.right_answer == "The model's"


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("", "the file is empty"),
        ("name,type\na,scale", "no column named text"),
        ("text,scale,revrese\na,trust,yes", "the column 'revrese' is unknown"),
        ("text,wording\na,b", "both give a question's text"),
        ("text,type\na,matrix", "row 2: the type must be scale, choice, checkboxes, slider, number or text"),
        ("text,scale,reverse\na,trust,maybe", "row 2: reverse ('maybe') must be yes or no"),
        ("text,reverse\na,yes", "row 2: a reverse-keyed question needs the name of its scale score"),
        ("text,scale\nIt fails. (R),trust", "row 2: participants would see the mark"),
        ("text,scale\na,1-7", "row 2: scale names a scale score"),
        ("text,scale,points\na,trust,5\nb,trust,7", "row 3: the questions of the scale score 'trust' must"),
        ("text,points,labels\na,5,No|Maybe|Yes", "row 2: 5 points need 3 labels between the ends"),
        ("text,labels\na,No|Yes", "row 2: two labels could be the ends of any scale"),
        ("text,min,max\na,0,100", "row 2: a question from 0 to 100 needs a type"),
        ("text,options\na,No/Yes", "row 2: labels and options are separated by |"),
        ("text,options,correct\na,No|Yes,Maybe", "row 2: the right answer 'Maybe' is not one of the options"),
        ("text,type,points\na,text,5", "row 2: a question of the type text has no points"),
        ("name,text\nAge,a\nage,b", "row 3: the name age is also that of row 2"),
        ("name,text,scale\ntrust,a,trust", "row 2: trust names both a question and a scale score"),
        pytest.param("text\n" + "a" * 2_001, "but the limit is 2,000", id="long"),
        pytest.param("text\n" + "a\n" * 101, "more than the limit of 100 questions", id="many"),
        pytest.param("text,type\n" + "a,text\n" * 11, "row 12: a page can have at most 10", id="texts"),
    ],
)
def test_a_refusal_names_the_cause(table, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        read(table)
