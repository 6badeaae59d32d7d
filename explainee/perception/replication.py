"""What Schuff et al. (2022) report for their three studies, beside what a fit of their ratings gives."""

from dataclasses import dataclass, field
from pathlib import Path

from explainee.analysis.result import Analysis
from explainee.errors import InputError
from explainee.perception.columns import BARS, CORRECTED, DISPLAY, HEATMAP
from explainee.perception.fitting import analyse_published
from explainee.perception.ratings import open_ratings
from explainee.perception.settings import Settings
from explainee.progress import Progress, silent
from explainee.stats.regression import ALPHA
from explainee.wording import p_text

TOLERANCE = 0.05
FLAT_EDF = 0.1
TINY = 0.0
"""Stands for the paper's "< 0.0001"."""


@dataclass(frozen=True)
class PublishedStudy:
    file: str
    max_word_length: int
    cut_points: tuple[float, ...]
    p_values: dict[str, float]
    coefficients: dict[str, float] = field(default_factory=dict)
    edfs: dict[str, float] = field(default_factory=dict)


STUDIES = {
    # Table 2, section 5.1.1 and appendix C
    1: PublishedStudy(
        "responses_en.csv",
        19,
        (-1, 1.31, 3.29, 5.15, 7.1, 9.22),
        {
            "s(saliency)": TINY,
            "s(display_index)": 0.0001,
            "s(word_length)": TINY,
            "s(sentence_length)": 0.0001,
            "s(relative_word_frequency)": 0.1082,
            "s(lemma_polarity)": 0.0065,
            "s(normalized_saliency_rank)": TINY,
            "s(word_position)": 0.7882,
            "capitalization": 0.16,
            "dependency_relation": 0.24,
        },
    ),
    # Tables 6 and 7, and appendix D
    2: PublishedStudy(
        "responses_de.csv",
        0,
        (-1, 0.86, 2.42, 3.75, 5.53, 7.67),
        {
            "s(saliency)": TINY,
            "s(display_index)": TINY,
            "s(word_length)": TINY,
            "s(sentence_length)": 0.0003,
            "s(relative_word_frequency)": 0.2816,
            "s(normalized_saliency_rank)": 0.7016,
            "s(word_position)": 0.0002,
            "capitalization": 0.0005,
            "dependency_relation": TINY,
        },
    ),
    # Table 12, section 6.3 and appendix F
    3: PublishedStudy(
        "responses_correction.csv",
        19,
        (-1, 0.95, 2.37, 3.67, 5.06, 6.83),
        {DISPLAY: TINY},
        coefficients={DISPLAY + BARS: -0.5991, DISPLAY + CORRECTED: 1.1102},
        edfs={
            f"s(word_length):{DISPLAY}{HEATMAP}": 1.7724,
            f"s(word_length):{DISPLAY}{BARS}": 0.0009,
            f"s(word_length):{DISPLAY}{CORRECTED}": 2.3645,
        },
    ),
}


@dataclass(frozen=True)
class Agreement:
    quantity: str
    published: str
    ours: str
    agrees: bool


def find_ratings(folder: Path, study: int) -> Path:
    name = STUDIES[study].file
    for path in (folder / name, folder / "ratings" / name, folder / "human_ratings" / name):
        if path.is_file():
            return path
    raise InputError(
        f"{folder}: holds no {name}. It is in the folder human_ratings of the GitHub repository "
        "boschresearch/human-interpretation-saliency."
    )


def fit_published(folder: Path, study: int, engine: str = "mgcv", progress: Progress = silent) -> Analysis:
    """Return the paper's model under the paper's exclusions."""
    settings = Settings("main" if study == 3 else "interactions", STUDIES[study].max_word_length)
    return analyse_published(open_ratings(find_ratings(folder, study)), settings, engine, progress)


def compare_with_paper(result: Analysis, study: int) -> list[Agreement]:
    """Estimates agree within 0.05, p-values on the same side of 0.05, and edfs if both or neither is flat."""
    paper = STUDIES[study]
    terms, coefficients = result.terms.set_index("term"), result.coefficients.set_index("term")["estimate"]
    if len(result.cut_points) != len(paper.cut_points) or not {*paper.p_values, *paper.edfs} <= {
        *terms.index
    }:
        raise InputError(
            f"{result.answers.table.source.name}: these are not the published ratings of study {study}."
        )
    # The first cut point is fixed, so its agreement would say nothing.
    estimates = [
        *((f"cut point {at + 1}", paper.cut_points[at], result.cut_points[at]) for at in range(1, 6)),
        *((name, value, coefficients[name]) for name, value in paper.coefficients.items()),
    ]
    rows = [
        Agreement(name, f"{theirs:.2f}", f"{ours:.2f}", bool(abs(theirs - ours) <= TOLERANCE))
        for name, theirs, ours in estimates
    ]
    for label, theirs in paper.p_values.items():
        ours = terms.at[label, "p_value"]
        published = f"{theirs:g}" if theirs else p_text(theirs, 4)
        rows.append(
            Agreement(f"p of {label}", published, p_text(ours, 4), (theirs < ALPHA) == (ours < ALPHA))
        )
    for label, theirs in paper.edfs.items():
        ours = terms.at[label, "edf"]
        agrees = (theirs < FLAT_EDF) == (ours < FLAT_EDF)
        rows.append(Agreement(f"edf of {label}", f"{theirs:.3f}", f"{ours:.3f}", agrees))
    return rows


def markdown_table(result: Analysis, study: int) -> str:
    lines = [
        f"### Study {study}: {result.answers.table.source.name}, {result.n_used:,} ratings\n",
        f"| Quantity | Paper | Explainee ({result.engine}) | Agrees |",
        "|---|--:|--:|---|",
        *(
            f"| {row.quantity} | {row.published} | {row.ours} | {'yes' if row.agrees else 'NO'} |"
            for row in compare_with_paper(result, study)
        ),
    ]
    return "\n".join(lines) + "\n"
