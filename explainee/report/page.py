"""A report as one HTML file that needs no other file and no script."""

from base64 import b64encode
from functools import cache
from html import escape
from itertools import groupby
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from explainee.report.canvas import Chart
from explainee.report.content import Report


def report_html(report: Report) -> str:
    return _page().render(report=report)


def in_a_notebook(page: str) -> str:
    """Return a report's HTML in a frame, which keeps its styles and the notebook's apart."""
    size = 'width="100%" height="800" frameborder="0"'
    return f'<iframe title="Explainee report" srcdoc="{escape(page)}" {size}></iframe>'


@cache
def _page() -> Template:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["image"] = _image
    templates.filters["runs"] = lambda blocks: groupby(blocks, lambda block: type(block).__name__)
    templates.tests["chart"] = lambda block: isinstance(block, Chart)
    return templates.get_template("page.html")


def _image(chart: Chart, report: Report) -> str:
    return "data:image/svg+xml;base64," + b64encode(chart.svg(simulated=report.simulated)).decode()
