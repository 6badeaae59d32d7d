"""The report: one HTML file that needs no other file and no script."""

from base64 import b64encode
from pathlib import Path
from typing import TYPE_CHECKING

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from explainee.gamm.columns import display_name
from explainee.gamm.report.answers import answer
from explainee.gamm.report.canvas import Chart, render, styled
from explainee.gamm.report.charts import all_charts
from explainee.gamm.report.grids import all_grids
from explainee.gamm.report.phrases import counted
from explainee.gamm.report.prose import engine_name, methods

if TYPE_CHECKING:
    from explainee.gamm.result import Fit


def page(fit: "Fit") -> str:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(counted=counted, display_name=display_name, image=_image)
    with styled():
        return templates.get_template("page.html").render(
            fit=fit,
            engine=engine_name(fit),
            answer=answer(fit),
            grids=all_grids(fit),
            charts=all_charts(fit),
            methods=methods(fit),
        )


def _image(chart: Chart) -> str:
    return "data:image/svg+xml;base64," + b64encode(render(chart.figure, "svg")).decode()
