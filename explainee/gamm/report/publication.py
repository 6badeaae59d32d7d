"""What a paper takes from a fit: LaTeX tables, vector figures, methods and versions."""

import json
from typing import TYPE_CHECKING

from explainee.gamm.report.canvas import render, styled
from explainee.gamm.report.charts import all_charts
from explainee.gamm.report.grids import Grid, all_grids
from explainee.gamm.report.prose import methods

if TYPE_CHECKING:
    from explainee.gamm.result import Fit

# More rows than this do not fit on a page, so the table may break.
LONG_TABLE_ROWS = 40

_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | dict.fromkeys(map(chr, [*range(32), 127]), " ")
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # At the start of a row, these would be read as arguments of the line break before it.
        "[": "{[}",
        "*": "{*}",
        "−": "$-$",
        "–": "--",
    }
)


def publication_files(fit: "Fit") -> dict[str, bytes]:
    texts = {
        f"tables/{name}.tex": latex_table(grid, name, simulated=fit.ratings.simulated)
        for name, grid in all_grids(fit).items()
    }
    texts["methods.txt"] = methods(fit) + "\n"
    texts["versions.json"] = json.dumps({"version": 1, "software": fit.versions}, indent=2) + "\n"
    with styled():
        charts = [chart for section in all_charts(fit).values() for chart in section]
        figures = {
            f"figures/{chart.name}.{format}": render(chart.figure, format)
            for chart in charts
            for format in ("pdf", "svg")
        }
    texts["figures/captions.txt"] = "".join(f"{chart.name}: {chart.caption}\n" for chart in charts)
    return {name: text.encode() for name, text in texts.items()} | figures


def latex_table(grid: Grid, name: str, *, simulated: bool) -> str:
    def line(cells: list[str]) -> str:
        return " & ".join(cell.translate(_LATEX) for cell in cells) + r" \\"

    text = grid.caption.translate(_LATEX) + (" (simulated data)" if simulated else "")
    caption = rf"\caption{{{text}.}}\label{{tab:{name}}}"
    head, body = [r"\toprule", line(grid.header), r"\midrule"], [*map(line, grid.rows), r"\bottomrule"]
    if len(grid.rows) > LONG_TABLE_ROWS:
        opening = [r"% Needs \usepackage{booktabs,longtable}", rf"\begin{{longtable}}{{{grid.alignment}}}"]
        lines = [
            *opening,
            caption + r" \\",
            *head,
            r"\endfirsthead",
            *head,
            r"\endhead",
            *body,
            r"\end{longtable}",
        ]
    else:
        opening = [r"% Needs \usepackage{booktabs}", r"\begin{table}", r"\centering\small", caption]
        tabular = [rf"\begin{{tabular}}{{{grid.alignment}}}", *head, *body, r"\end{tabular}"]
        lines = [*opening, *tabular, r"\end{table}"]
    return "\n".join(lines) + "\n"
