"""Run as a script: gives each reader an input past a limit, with 1 GB of memory, and prints what it says."""

import gzip
import io
import json
import os
import resource
import sys
import zipfile
from pathlib import Path

import django
import openpyxl

import explainee
from explainee.correction import PerceptionModel
from explainee.files import Source, read_table
from explainee.items.questionnaire import read_questionnaire
from explainee.items.reading import read_cases
from explainee.narrative.classifiers.reading import read_model
from explainee.narrative.glossary import read_glossary
from explainee.progress import silent
from explainee.saliency import read_scores
from explainee.text import read_sentences

SAMPLES = Path(__file__).parent / "samples"
MEGABYTE = bytes(10**6)


def sparse_file(name, megabytes):
    with Path(name).open("wb") as file:
        file.truncate(megabytes * 10**6)
    return name


def gzip_bomb():
    Path("ratings.csv.gz").write_bytes(gzip.compress(MEGABYTE) * 1100)
    return "ratings.csv.gz"


def zip_bomb(member, megabytes):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:  # noqa: SIM117
        with archive.open(member, "w") as packed:
            for _ in range(megabytes):
                packed.write(MEGABYTE)
    return file


def wide_sheet():
    book = openpyxl.Workbook()
    for row in range(1, 2000):
        book.active.cell(row, 16_384, "x")
    book.save(file := io.BytesIO())
    return Source("wide.xlsx", file.getvalue())


def restore(file):
    from server.backups.restoring import restore_backup

    restore_backup(file, "backup.zip", replace=False, progress=silent)


def repeated(name, start, part, megabytes):
    return Source(name, start + part * (megabytes * 10**6 // len(part)))


def in_pieces(tokens):
    explanation = {"tokens": tokens, "scores": [0] * len(tokens)}
    return Source(
        "a.jsonl", json.dumps({"id": "a", "input": "a", "explanations": {"x": explanation}}).encode()
    )


def parse_request(body):
    from server.api.parsers import LimitedJSONParser

    LimitedJSONParser().parse(io.BytesIO(body), parser_context={"encoding": "utf-8"})


CASES = {
    "far cell": lambda: read_scores(SAMPLES / "far-cell.xlsx")[0][1].tokens,
    "wide sheet": lambda: read_table(wide_sheet()),
    "workbook that unpacks": lambda: read_cases(Source("a.xlsx", zip_bomb("sheet.xml", 60).getvalue())),
    "large file": lambda: explainee.fit(sparse_file("ratings.csv", 2000)),
    "gzip that unpacks": lambda: explainee.fit(gzip_bomb()),
    "large corpus": lambda: read_sentences(sparse_file("a.txt", 900), "en"),
    "many lines": lambda: read_sentences(repeated("a.txt", b"", b"ab\n", 60), "en"),
    "many rows": lambda: read_sentences(repeated("a.csv", b"id,text\n", b"12,ab\n", 60), "en"),
    "long row": lambda: read_sentences(repeated("a.csv", b"id,text\n", b"ab,", 60), "en"),
    "long cell": lambda: read_sentences(repeated("a.csv", b"id,text\n1,", b"a", 60), "en"),
    "long sentence": lambda: read_sentences(repeated("a.conllu", b"", b"22\tab\n", 30), "en"),
    "many token lines": lambda: read_scores(
        repeated("a.csv", b"id,token,score\n", b"1,a,0\n" + b"\n" * 5, 40)
    ),
    "many tokens": lambda: read_scores(repeated("a.csv", b"id,token,score\n", b"1,ab,0.5\n", 90)),
    "many sentences": lambda: read_scores(
        Source("a.csv", b"id,token,score\n" + b"".join(b"%d,ab,0.5\n" % id * 20 for id in range(350_000)))
    ),
    "many cells": lambda: read_table(repeated("a.csv", b"", b"a" + b"," * 999 + b"\n", 110)),
    "many scores": lambda: read_scores(repeated("a.jsonl", b'{"tokens":[', b'"ab",', 60)),
    "many items": lambda: read_cases(repeated("a.json", b"[", b'{"id":1,"input":"a"},', 45)),
    "just not too many objects": lambda: read_cases(
        Source("a.json", b"[" + b'{"id":1,"input":"a"},' * 490_000 + b"{}]")
    ),
    "just not too many values": lambda: read_cases(Source("a.json", b"[" + b'"ab",' * 4_900_000 + b"{}]")),
    "many pieces": lambda: read_cases(in_pieces(["a", *["##b"] * 1_000_000])),
    "long word in pieces": lambda: read_cases(in_pieces(["a", *["##b"] * 99_000])),
    "long number in pieces": lambda: read_cases(in_pieces(["▁1", *[".", "1"] * 49_000])),
    "long space in pieces": lambda: read_cases(in_pieces(["a", *[" " * 400] * 99_000, " b"])),
    "request of empty objects": lambda: parse_request(b'{"stages":[' + b"{}," * 8_000_000 + b"{}]}"),
    "many questions": lambda: read_questionnaire(repeated("a.csv", b"text\n", b"ab\n", 9)),
    "many entries": lambda: read_glossary(repeated("a.csv", b"feature,name\n", b"ab,cd\n", 9)),
    "large classifier": lambda: read_model(sparse_file("a.json", 900)),
    "large perception model": lambda: PerceptionModel.load(sparse_file("b.json", 900)),
    "manifest that unpacks": lambda: restore(zip_bomb("backup.json", 60)),
    "row that unpacks": lambda: restore(zip_bomb("tables/auth_user.jsonl", 720)),
}

if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "server.settings"
    django.setup()
    resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9))
    said = {}
    for name in sys.argv[1:] or CASES:
        try:
            said[name] = CASES[name]()
        except explainee.InputError as error:
            said[name] = str(error)
    print(json.dumps(said))
