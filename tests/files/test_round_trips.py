"""Random tables, as four programs write them, come back unchanged or are refused with their row."""

import csv
import io
import json
import random
import subprocess

import openpyxl
import pandas as pd
import pytest

from explainee.errors import InputError
from explainee.files import Source, read_table
from tests.support import needs

TABLES = 150
HEADER = ["id", "token", "score"]
AWKWARD = [
    *(
        '"',
        '""',
        "'",
        ",",
        ";",
        "|",
        "\t",
        "\n",
        "\\",
        "NA",
        "nan",
        "null",
        "None",
        "#",
        "#N/A",
        "=",
        "-",
        "'-",
    ),
    *(
        "+1",
        "007",
        "1,5",
        "1e5",
        "TRUE",
        "Total",
        "token",
        "don't",
        '5"',
        "Größe",
        "中文",
        "😀",
        "a b",
        "word",
    ),
]


def random_tables(name):
    rng = random.Random(name)
    for _ in range(TABLES):
        tokens = ["".join(rng.choices(AWKWARD, k=rng.choice([1, 1, 2, 3]))) for _ in range(rng.randint(1, 6))]
        # Readers drop the space around a cell.
        yield rng, [[f"r{at // 3}", token.strip() or "x", rng.random()] for at, token in enumerate(tokens)]


def by_csv_module(rng, rows):
    file = io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC])
    csv.writer(file, delimiter=rng.choice(",;\t|"), quoting=quoting).writerows([HEADER, *rows])
    return file.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))


def by_pandas(rng, rows):
    separator, decimal = rng.choice([",.", ";,", "\t."])
    frame = pd.DataFrame(rows, columns=HEADER)
    return frame.to_csv(sep=separator, decimal=decimal, index=rng.random() < 0.5).encode()


def by_openpyxl(rng, rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in [*[["Scores"], []] * rng.randint(0, 1), HEADER, *rows]:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


def by_joining(rng, rows):
    for row in rows:
        # Such a script cannot write these, and a text in quotation marks is the same as a quoted cell.
        is_quoted = len(row[1]) > 1 and row[1][0] == row[1][-1] == '"'
        row[1] = "x" if is_quoted or "\t" in row[1] or "\n" in row[1] else row[1]
    return "".join("\t".join(map(str, row)) + "\n" for row in [HEADER, *rows]).encode()


def comes_back(data, rows):
    try:
        table = read_table(Source("table", data), HEADER, may_be_ours=False)
        read = table.labels("id").tolist(), table.text("token").tolist(), table.numbers("score").tolist()
    except InputError as error:
        assert ", row " in str(error), data
        return False
    ids, tokens, scores = map(list, zip(*rows, strict=True))
    assert read == (ids, tokens, pytest.approx(scores, rel=1e-14)), data
    return True


# The share that must be read. The rest holds #N/A, a formula, or a quotation mark that nothing settles.
@pytest.mark.parametrize(
    ("write", "share"), [(by_csv_module, 0.9), (by_pandas, 0.9), (by_openpyxl, 0.8), (by_joining, 0.7)]
)
def test_tables_from_python(write, share):
    read = [comes_back(write(rng, rows), rows) for rng, rows in random_tables(write.__name__)]
    assert sum(read) >= share * TABLES


@needs.mgcv
def test_tables_from_r(tmp_path):
    tables = [rows for _, rows in random_tables("R")]
    calls = [
        "write.csv(",
        "write.csv2(",
        "write.csv(row.names=FALSE, ",
        'write.table(sep="\\t", row.names=FALSE, ',
    ]
    lines = []
    for number, rows in enumerate(tables):
        columns = (json.dumps(column, ensure_ascii=False)[1:-1] for column in zip(*rows, strict=True))
        frame = ", ".join(f"{name}=c({values})" for name, values in zip(HEADER, columns, strict=True))
        lines.append(f'{calls[number % 4]}data.frame({frame}), file="{number}")')
    (tmp_path / "write.R").write_text("\n".join(lines), encoding="utf-8")
    subprocess.run(["env", "LC_ALL=C.UTF-8", "Rscript", "write.R"], cwd=tmp_path, check=True)
    read = [comes_back((tmp_path / str(number)).read_bytes(), rows) for number, rows in enumerate(tables)]
    assert sum(read) >= 0.9 * TABLES
