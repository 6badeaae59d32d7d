"""A few items as a table in a notebook, to check them before a study is made of them."""

import io
from collections.abc import Mapping, Sequence
from heapq import nlargest
from html import escape

from PIL import Image

from explainee.design.displays import Overlay
from explainee.design.explanations import BaseExplanation, Fields, Map, Picture, TokenScores, pieces_of
from explainee.display.markup import Markup, self_contained
from explainee.display.overlay import data_address, drawn_over
from explainee.display.pictures import picture_of
from explainee.items.case import Case
from explainee.wording import counted, short_number

ITEMS_SHOWN, WEIGHTS_SHOWN, PICTURE_PIXELS = 3, 5, 240


def items_html(cases: Sequence[Case], pictures: Mapping[str, bytes]) -> str:
    heatmaps: list[Markup] = []

    def image(picture: Picture) -> Image.Image:
        opened = Image.open(io.BytesIO(pictures[picture.file])).convert("RGBA")
        scale = PICTURE_PIXELS / max(opened.size)
        return opened.resize((max(1, round(scale * opened.width)), max(1, round(scale * opened.height))))

    def html(piece: BaseExplanation, case: Case) -> str:
        if isinstance(piece, TokenScores):
            heatmaps.append(picture_of("heatmap", piece.tokens or [], piece.scaled()))
            return heatmaps[-1].html
        if isinstance(piece, Picture | Map):
            drawn = image(piece if isinstance(piece, Picture) else case.pictures[0])
            drawn = (
                drawn_over(drawn, piece, Overlay(signed=piece.signed)) if isinstance(piece, Map) else drawn
            )
            return f'<img src="{data_address(drawn)}" alt="A picture of {escape(case.id)}">'
        if isinstance(piece, Fields):
            return escape("; ".join(f"{name}: {value}" for name, value in piece.fields))
        strongest = nlargest(WEIGHTS_SHOWN, getattr(piece, "weights", []), key=lambda pair: abs(pair[1]))
        weights = "; ".join(f"{name}: {short_number(weight)}" for name, weight in strongest)
        return escape(f"{getattr(piece, 'text', '')} {weights}".strip())

    tables = []
    for case in cases[:ITEMS_SHOWN]:
        rows = [("input", " ".join(html(part.content, case) for part in case.parts))]
        facts = ((name, getattr(case, name)) for name in ("prediction", "confidence", "truth"))
        rows += [(name, escape(str(value))) for name, value in facts if value is not None]
        for name, explanation in case.explanations.items():
            rows.append((name, " ".join(html(piece, case) for piece in pieces_of(explanation))))
        cells = (
            f'<tr><th>{escape(name)}</th><td style="text-align:start">{cell}</td></tr>' for name, cell in rows
        )
        tables.append(f"<table><caption>{escape(case.id)}</caption>{''.join(cells)}</table>")
    first = ", of which these are the first" * (len(cases) > ITEMS_SHOWN)
    summary = f"<p>{counted(len(cases), 'item')}{first}:</p>"
    return self_contained(summary + "".join(tables), heatmaps)
