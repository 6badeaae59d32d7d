"""How each reader's time grows with its file: ten times the size against one, in the same run.

./run python benchmarks/readers.py
"""

import io
import json
import time
from collections.abc import Callable

import openpyxl

from explainee.files import Source
from explainee.items.reading import read_cases
from explainee.narrative.classifiers.instance_file import InstanceFile
from explainee.narrative.classifiers.reading import read_model
from explainee.narrative.glossary import read_glossary
from explainee.perception.ratings import read_ratings
from explainee.saliency import read_scores
from explainee.text import read_sentences

REPEATS = 3
MODEL = {
    "classes": [0, 1],
    "features": ["x"],
    "coefficients": [[1]],
    "intercepts": [0],
    "class_means": [[0], [1]],
}


def lines(name: str, header: str, line: Callable[[int], str]) -> Callable[[int], Source]:
    return lambda size: Source(name, "\n".join([header, *map(line, range(size))]).encode())


def workbook(size: int) -> Source:
    book = openpyxl.Workbook()
    book.active.append(["worker_id", "saliency", "human_importance_rating"])
    for row in range(size):
        book.active.append([f"w{row // 100}", row % 97 / 97, row % 7 + 1])
    book.save(file := io.BytesIO())
    return Source("ratings.xlsx", file.getvalue())


def conllu_sentence(number: int) -> str:
    return "".join(f"{at}\tword{number}\t_\t_\t_\t_\t{at - 1}\tdep\t_\t_\n" for at in range(1, 11))


def item(number: int) -> str:
    return json.dumps({"id": number, "input": "a b " * 50, "explanations": {"lime": [0.5] * 100}})


def rating(row: int) -> str:
    return f"w{row // 100},{row % 997 / 997},{row % 7 + 1}"


# The smaller size, a file of any size, and its reader.
READERS: dict[str, tuple[int, Callable[[int], Source], Callable[[Source], object]]] = {
    "ratings, CSV": (
        30_000,
        lines("r.csv", "worker_id,saliency,human_importance_rating", rating),
        read_ratings,
    ),
    "ratings, .xlsx": (5_000, workbook, read_ratings),
    "scores, TSV with bare quotation marks": (
        10_000,
        lines("s.tsv", "id\ttoken\tscore", lambda row: f"{row // 10}\t{chr(34) if row % 5 else 'a'}\t0.5"),
        read_scores,
    ),
    "sentences, CoNLL-U": (
        2_000,
        lines("a.conllu", "", conllu_sentence),
        lambda source: read_sentences(source, "en"),
    ),
    "items, JSON Lines": (100, lines("items.jsonl", "", item), read_cases),
    "items, CSV": (100, lines("items.csv", "id,text", lambda row: f"{row},{'a b ' * 50}"), read_cases),
    "glossary": (2_000, lines("g.csv", "feature,name", lambda row: f"f{row},name {row}"), read_glossary),
    "rows to justify": (
        10_000,
        lines("rows.csv", "id,x", lambda row: f"r{row},{row / 7}"),
        lambda source: InstanceFile(source, read_model(MODEL)),
    ),
}


def seconds(read: Callable[[Source], object], file: Source) -> float:
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        read(Source(file.name, file.data))
        times.append(time.process_time() - start)
    return min(times)


if __name__ == "__main__":
    for name, (size, file_of, read) in READERS.items():
        small = seconds(read, file_of(size))
        large = seconds(read, file_of(10 * size))
        print(f"{name}: {size:,} in {small:.2f} s, ten times as many in {large:.2f} s ({large / small:.1f}×)")
