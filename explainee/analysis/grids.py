"""A report's tables of measures, tests and attrition."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

from explainee.analysis.figures import Numbers
from explainee.analysis.findings import RIVALS, Sentences, effect_heading
from explainee.report.content import Cell, Grid, Row
from explainee.stats.regression import ALPHA
from explainee.wording import capitalised, counted, number, p_text

# With more conditions than this, a column for each would fit neither a screen nor a page.
MAX_CONDITION_COLUMNS = 8
TEST_HEADER = ("Difference", "95% CI", "SE", "t", "df", "d", "p", "Holm's p")
TEST_KEY = (
    f"Bold rows are significant: their p is below {ALPHA} after Holm's adjustment, which for a planned test "
    "covers the planned ones only. d is the difference over the standard deviation between the participants' "
    "means. A dash stands where a figure has answers from too few participants or items."
)


def measures(told: Sentences) -> Grid:
    answers, levels = told.answers, told.found.levels
    caption = "Measures by condition, with 95% confidence intervals"
    if len(answers.labels) > MAX_CONDITION_COLUMNS:
        return level_rows(told, "measures", caption, levels)
    rows = []
    for measure in (each for each in answers.with_baselines if each.kind != "head to head"):
        numbers, own = (
            told.numbers[measure.key],
            levels[levels["measure"] == measure.key].set_index("condition"),
        )
        cells = [Cell(capitalised(measure.label))]
        for each in own.reindex(list(answers.labels)).itertuples():
            has_interval = measure in answers.measures and math.isfinite(each.lower)
            interval = numbers.level_span(each.lower, each.upper) if has_interval else ""
            cells.append(Cell(numbers.level(each.estimate) if each.Index in own.index else "n/a", interval))
        rows.append(Row(cells, faint=measure not in answers.measures, id=f"measure-{measure.key}"))
    counts = answers.rows["condition"][answers.rows[answers.measures[0].columns[0]].notna()].value_counts()
    noun = answers.design.measure_set.answer_noun
    header = [
        Cell("Measure"),
        *(Cell(text, counted(counts.get(key, 0), noun)) for key, text in answers.labels.items()),
    ]
    return Grid("measures", caption, header, "l" + "r" * len(answers.labels), rows, "wide")


def level_rows(told: Sentences, name: str, caption: str, levels: pd.DataFrame) -> Grid:
    """Return a table with a row for each measure in each condition, and in each part of a split."""
    answers, rows = told.answers, []
    split = [answers.split.name] if answers.split and "split" in levels else []
    for each in levels.itertuples():
        measure, numbers = answers.measure(each.measure), told.numbers[each.measure]
        cells = [capitalised(measure.label), *(each.split for _ in split), answers.labels[each.condition]]
        cells += [numbers.level(each.estimate), numbers.level_span(each.lower, each.upper), f"{each.n:,}"]
        rows.append(Row(cells, faint=measure not in answers.measures))
    header = ["Measure", *split, "Condition", "Estimate", "95% CI", "n"]
    return Grid(name, caption, header, "l" * (len(header) - 3) + "rrr", rows, "wide")


def comparisons(told: Sentences) -> Iterator[Grid]:
    """Yield a table for each measure, the main one first."""
    answers, pairs = told.answers, told.found.pairs
    for place, measure in enumerate(sorted(answers.measures, key=lambda each: each != answers.main), start=1):
        yield _tests(
            f"comparisons-{place}" if place > 1 else "comparisons",
            f"Differences in {measure.label}",
            pairs[pairs["measure"] == measure.key],
            told,
            Comparison=lambda test: (
                f"{answers.labels[test.b]} − {answers.labels[test.a]}" + " (planned)" * test.planned
            ),
        )


def planned(told: Sentences) -> Grid:
    caption = f"Planned comparisons of {told.answers.main.label}"
    return _tests("planned", caption, told.found.main_tests, told, Comparison=told.subject)


def effects(told: Sentences) -> Iterator[Grid]:
    for place, (effect, tests) in enumerate(told.found.effects.groupby("effect", sort=False), start=1):
        columns = {"Measure": _measure_of(told), "Contrast": told.subject}
        yield _tests(f"factor-effects-{place}", effect_heading(effect, tests), tests, told, **columns)


def split_comparisons(told: Sentences) -> Grid:
    columns = {"Measure": _measure_of(told), "Part": lambda test: test.split, "Comparison": told.subject}
    return _tests(
        "split-comparisons", "Differences within each part", told.found.split_pairs, told, **columns
    )


def team(told: Sentences) -> Grid:
    return _tests(
        "team",
        "Accuracy with advice, minus that of people alone and of the model",
        told.found.team.assign(measure="accuracy", cohens_d=math.nan),
        told,
        Condition=lambda test: told.answers.labels[test.condition],
        Against=lambda test: capitalised(RIVALS[test.against]),
    )


def attrition(told: Sentences) -> Grid:
    table, labels = told.attrition.table, told.design.conditions
    names = {"working": "Still working", "answers": "Answers", "blanks": "Blank answers"}
    columns = [name for name in table if name != "working" or table["working"].any()]
    rows = [
        Row([labels[key], *(f"{count:,}" for count in counts)]) for key, counts in table[columns].iterrows()
    ]
    header = ["Condition", *(names.get(name, name.capitalize()) for name in columns)]
    return Grid(
        "attrition",
        "Participants and answers in each condition",
        header,
        "l" + "r" * len(columns),
        rows,
        "wide",
    )


def _measure_of(told: Sentences) -> Callable[[Any], str]:
    return lambda test: capitalised(told.answers.measure(test.measure).label)


def _tests(
    name: str, caption: str, tests: pd.DataFrame, told: Sentences, **columns: Callable[[Any], str]
) -> Grid:
    """Return a table of tests. `columns` say what each is about, by their headings."""
    rows = []
    for test in tests.itertuples():
        numbers, plain = told.numbers[test.measure], Numbers(2)
        cells = [
            *(cell(test) for cell in columns.values()),
            numbers.difference(test.difference),
            numbers.span(test.lower, test.upper),
            numbers.bare(test.se),
            plain.bare(test.t),
            number(test.df, 1) if math.isfinite(test.df) else "–",
            plain.bare(test.cohens_d),
            p_text(test.p_value),
            p_text(test.p_adjusted),
        ]
        rows.append(Row(cells, strong=test.p_adjusted < ALPHA))
    return Grid(
        name, caption, [*columns, *TEST_HEADER], "l" * len(columns) + "r" * len(TEST_HEADER), rows, "wide"
    )
