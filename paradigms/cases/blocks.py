"""What of a case is on a screen, as blocks. A participant's page and a paper's figure both draw these."""

from dataclasses import dataclass
from typing import Any

from explainee.design import explanations
from explainee.design.content import Content
from explainee.design.displays import (
    Arranged,
    Display,
    Overlay,
    OwnDisplay,
    Reasons,
    TokenDisplay,
    usual_display,
)
from explainee.display import Picture as TokenPicture
from explainee.display.tokens import token_picture
from paradigms.cases.data import CasesSettings
from paradigms.legend import colour_key
from studies.models import Study


@dataclass(frozen=True)
class Prose:
    text: str


@dataclass(frozen=True)
class Record:
    """Lines of a label and a value."""

    lines: list[tuple[str, str]]

    @property
    def text(self) -> str:
        return "\n".join(f"{label}: {value}" for label, value in self.lines)


@dataclass(frozen=True)
class Tokens:
    picture: TokenPicture
    display: TokenDisplay


@dataclass(frozen=True)
class Weights:
    weights: list[tuple[str, float]]


@dataclass(frozen=True)
class Overlaid:
    picture: explanations.Picture
    scores: explanations.Map
    display: Overlay


@dataclass(frozen=True)
class Group:
    sections: "list[tuple[str, list[Block]]]"
    """Each part's heading and its blocks."""
    side_by_side: bool


@dataclass(frozen=True)
class Own:
    display: OwnDisplay
    item: dict[str, Any]
    """What the display is told."""


Block = Prose | Record | Tokens | Weights | Overlaid | Group | Own | explanations.Picture


def as_shown(settings: CasesSettings, case: Content) -> Content:
    """Return the case without its hidden fields, and with the researcher's names for headings and classes."""

    def visible(record: list[tuple[str, str]]) -> list[tuple[str, str]]:
        return [field for field in record if field[0] not in settings.hidden_fields]

    def shown(section: explanations.Section) -> explanations.Section:
        piece = section.content
        if isinstance(piece, explanations.Fields):
            piece = piece.model_copy(update={"fields": visible(piece.fields)})
        elif isinstance(piece, explanations.Text):
            # A part can be the model's output for another case.
            piece = piece.model_copy(update={"text": settings.class_names.get(piece.text, piece.text)})
        heading = settings.headings.get(section.heading, section.heading)
        return section.model_copy(update={"heading": heading, "content": piece})

    if isinstance(case.input, list):
        return case.model_copy(update={"input": visible(case.input)})
    if isinstance(case.input, explanations.Parts):
        parts = case.input.model_copy(update={"parts": list(map(shown, case.parts))})
        return case.model_copy(update={"input": parts})
    return case


def input_blocks(settings: CasesSettings, case: Content, *, with_texts: bool = True) -> list[Block]:
    sections = [
        (each.heading, _plain_blocks(each.content) if with_texts or each.content.type != "text" else [])
        for each in as_shown(settings, case).parts
    ]
    if isinstance(case.input, explanations.Parts):
        filled = [each for each in sections if each[1]]
        return [Group(filled, settings.side_by_side)] if filled or with_texts else []
    return sections[0][1]


def _plain_blocks(piece: explanations.BaseExplanation) -> list[Block]:
    if isinstance(piece, explanations.Fields):
        return [Record(piece.fields)] if piece.fields else []
    if isinstance(piece, explanations.Picture):
        return [piece]
    return [Prose(text)] if (text := getattr(piece, "text", "").strip()) else []


def explanation_blocks(
    study: Study, case: Content, explanation: explanations.BaseExplanation | None, display: Display | None
) -> list[Block]:
    if isinstance(explanation, explanations.Parts) and isinstance(display, Arranged):
        sections = [
            (each.heading, explanation_blocks(study, case, each.content, usual_display(each.content)))
            for each in explanation.parts
        ]
        return [Group(sections, display.side_by_side)] if sections else []
    if isinstance(explanation, explanations.TokenScores) and isinstance(display, TokenDisplay):
        text, key = case.input if isinstance(case.input, str) else None, colour_key(study, display)
        tokens, scores = explanation.tokens or [], explanation.scaled()
        return [
            Tokens(
                token_picture(tokens, scores, display, language=study.text_language, text=text, key=key),
                display,
            )
        ]
    if isinstance(explanation, explanations.Map) and isinstance(display, Overlay):
        return [Overlaid(case.pictures[0], explanation, display)]
    if isinstance(explanation, explanations.Picture | explanations.Fields):
        return _plain_blocks(explanation)
    if not (explanation and isinstance(display, Reasons)):
        return []
    blocks = _plain_blocks(explanation) if display.text else []
    if display.weights and (weights := getattr(explanation, "weights", [])):
        strongest = sorted(weights, key=lambda weight: -abs(weight[1]))[: display.top_k]
        blocks.append(Weights(strongest if display.top_k else weights))
    return blocks


def repeats_the_input(case: Content, blocks: list[Block]) -> bool:
    """Whether the explanation is the whole text in colours, so that it need not stand there twice."""
    if not (isinstance(case.input, str) and blocks and isinstance(blocks[0], Tokens)):
        return False
    coloured = "".join(blocks[0].picture.tokens)
    return "".join(coloured.split()).casefold() == "".join(case.input.split()).casefold()


def plain_text(blocks: list[Block]) -> str:
    """Return the blocks of an input for the researcher's lists, where a picture goes by its name."""
    lines = []
    for block in blocks:
        if isinstance(block, Group):
            lines += [f"{heading}: " * bool(heading) + plain_text(own) for heading, own in block.sections]
        else:
            lines.append(
                block.file if isinstance(block, explanations.Picture) else getattr(block, "text", "")
            )
    return "\n".join(lines)
