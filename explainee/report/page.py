"""A report as one HTML file that needs no other file and no script."""

from base64 import b64encode
from itertools import groupby
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from explainee.report.canvas import Chart
from explainee.report.content import Report


def report_html(report: Report) -> str:
    def image(chart: Chart) -> str:
        drawing = chart.svg(simulated=report.simulated)
        return "data:image/svg+xml;base64," + b64encode(drawing).decode()

    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["image"] = image
    templates.filters["runs"] = lambda blocks: groupby(blocks, lambda block: type(block).__name__)
    templates.tests["chart"] = lambda block: isinstance(block, Chart)
    return templates.get_template("page.html").render(report=report)
