"""What a paper needs of a decision study: a LaTeX table, a vector figure and a paragraph on the analysis."""

from explainee import __version__
from explainee.narrative.decisions import CONDITIONS
from explainee.narrative.decisions.measures import MEASURES, YARDSTICKS, Results
from explainee.narrative.decisions.plot import measures_figure
from explainee.narrative.decisions.report import METHOD, shown

SIMULATED = "Simulated participants: these figures say nothing about people."


def files(results: Results, *, simulated: bool) -> dict[str, str | bytes]:
    warning = [SIMULATED] if simulated else []
    counts = (
        f"We analysed {results.answers:,} decisions by {results.participants} participants on {results.items} "
        f"items with Explainee {__version__}."
    )
    return {
        "measures.tex": _table(results, " ".join([*warning, "Measures by condition, with 95% intervals."])),
        "measures.pdf": measures_figure(results.measures, "pdf", SIMULATED if simulated else ""),
        "methods.txt": " ".join([*warning, counts, *METHOD]) + "\n",
    }


def _table(results: Results, caption: str) -> str:
    """It holds none of a user's text, so only our own few signs need escaping."""
    conditions = list(results.measures["condition"].unique())
    rows = [" & ".join(["", *(CONDITIONS[condition] for condition in conditions)]) + r" \\ \midrule"]
    for name, label in (MEASURES | YARDSTICKS).items():
        cells = results.measures[results.measures["measure"] == name]
        rows.append(" & ".join([label, *(shown(value, name) for value in cells["estimate"])]) + r" \\")
        if name in MEASURES and cells["low"].notna().any():
            bounds = (
                rf"\scriptsize [{shown(cell.low, name)}, {shown(cell.high, name)}]"
                for cell in cells.itertuples()
            )
            rows.append(" & ".join(["", *bounds]) + r" \\")
    lines = [
        r"\begin{table*}\centering",
        rf"\caption{{{caption}}}",
        rf"\begin{{tabular}}{{l{'r' * len(conditions)}}} \toprule",
        *rows,
        r"\bottomrule \end{tabular}",
        r"\end{table*}",
    ]
    body = "\n".join(lines).replace("%", r"\%").replace("−", "$-$").replace("–", "--")
    return f"% Needs the booktabs package.\n{body}\n"
