"""What a paper needs of a decision study: a table, a figure, an R script and the methods."""

import json
from importlib.metadata import version
from pathlib import Path

from explainee import __version__
from explainee.narrative.decisions import CONDITIONS
from explainee.narrative.decisions.measures import MEASURES, YARDSTICKS, Results
from explainee.narrative.decisions.plot import measures_figure
from explainee.narrative.decisions.report import METHOD, shown

SIMULATED = "Simulated participants: these figures say nothing about people."


def files(results: Results, *, simulated: bool) -> dict[str, str | bytes]:
    warning = SIMULATED if simulated else ""
    versions = {"explainee": __version__} | {name: version(name) for name in ("numpy", "pandas", "scipy")}
    return {
        "tables/measures.tex": _table(
            results, f"Measures by condition, with 95% intervals. {warning}".strip()
        ),
        "figures/measures.pdf": measures_figure(results.measures, "pdf", warning),
        "analysis.R": Path(__file__).with_name("analysis.R").read_bytes(),
        "versions.json": json.dumps(versions, indent=2) + "\n",
    }


def methods(results: Results) -> str:
    return " ".join([f"We analysed {results.answers:,} decisions with Explainee {__version__}.", *METHOD])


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
