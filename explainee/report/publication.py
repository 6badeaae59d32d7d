"""What a paper takes from a report: LaTeX tables, vector figures, methods and versions."""

import json
import platform
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path

import matplotlib
import vl_convert

from explainee import __version__
from explainee.report.canvas import Chart, DrawnChart
from explainee.report.content import Cell, Grid, Report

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
        "×": r"$\times$",
        "–": "--",
    }
)


@cache
def software_versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("numpy", "scipy", "pandas")}
    return {"explainee": __version__, "python": platform.python_version(), **libraries}


def publication_files(report: Report) -> dict[str, bytes]:
    """Return all but the PDF figures, by relative path."""
    blocks = [block for section in report.sections for block in section.blocks]
    grids = [block for block in blocks if isinstance(block, Grid) and block.rows]
    charts = [block for block in blocks if isinstance(block, Chart | DrawnChart)]
    texts = {f"tables/{grid.name}.tex": latex_table(grid, simulated=report.simulated) for grid in grids}
    texts["figures/captions.txt"] = "".join(f"{chart.name}: {chart.caption}\n" for chart in charts)
    texts["methods.txt"] = report.methods + "\n"
    texts["versions.json"] = json.dumps({"version": 1, "software": report.versions}, indent=2) + "\n"
    figures = {f"figures/{chart.name}.svg": chart.svg(simulated=report.simulated) for chart in charts}
    return {name: text.encode() for name, text in texts.items()} | figures


def pdf_figures(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """Return a PDF for each SVG among the files. A stored analysis has the latter, and needs no new fit."""
    _register_fonts()
    return {
        f"{name.removesuffix('.svg')}.pdf": vl_convert.svg_to_pdf(drawing.decode())
        for name, drawing in files.items()
        if name.endswith(".svg")
    }


@cache
def _register_fonts() -> None:
    vl_convert.register_font_directory(str(Path(matplotlib.get_data_path(), "fonts", "ttf")))


def latex_table(grid: Grid, *, simulated: bool) -> str:
    text = grid.caption.translate(_LATEX) + (" (simulated data)" if simulated else "")
    caption = rf"\caption{{{text}.}}\label{{tab:{grid.name}}}"
    head = [r"\toprule", _latex_row(grid.header), r"\midrule"]
    body = [*(_latex_row(row.cells) for row in grid.rows), r"\bottomrule"]
    lines = ["% Simulated participants: these figures say nothing about people."] if simulated else []
    if len(grid.rows) > LONG_TABLE_ROWS:
        lines += [r"% Needs \usepackage{booktabs,longtable}", rf"\begin{{longtable}}{{{grid.alignment}}}"]
        lines += [caption + r" \\", *head, r"\endfirsthead", *head, r"\endhead", *body, r"\end{longtable}"]
    else:
        table = "table*" if grid.layout == "wide" else "table"
        lines += [r"% Needs \usepackage{booktabs}", rf"\begin{{{table}}}", r"\centering\small", caption]
        lines += [
            rf"\begin{{tabular}}{{{grid.alignment}}}",
            *head,
            *body,
            r"\end{tabular}",
            rf"\end{{{table}}}",
        ]
    return "\n".join(lines) + "\n"


def _latex_row(row: Sequence[str | Cell]) -> str:
    """The cells' small print gets a line of its own."""
    cells = [Cell(cell) if isinstance(cell, str) else cell for cell in row]
    line = " & ".join(cell.text.translate(_LATEX) for cell in cells) + r" \\"
    if not any(cell.note for cell in cells):
        return line
    notes = " & ".join(r"\scriptsize " + cell.note.translate(_LATEX) for cell in cells)
    return f"{line}\n{notes}" + r" \\"
