"""A case on a participant's screen, and in a paper's figure. Both are made from the same blocks."""

from dataclasses import dataclass
from html import escape

from explainee.design import explanations
from explainee.design.conditions import Condition
from explainee.design.content import Content
from explainee.design.displays import Reasons, TokenDisplay
from explainee.design.screens import Screen
from explainee.display import Picture
from explainee.display.bidi import direction_of
from explainee.display.tokens import font_class, runs_from_the_right, token_picture
from paradigms.legend import colour_key, legend_for
from paradigms.weights import strongest, weights_html
from studies.material import TypedItem
from studies.models import Study
from studies.services.class_names import class_name
from studies.task import Task

CaseItem = TypedItem[Content]
ExplanationBlock = str | Picture | list[tuple[str, float]] | explanations.Picture


@dataclass(frozen=True)
class Facts:
    """Lines of a label and a value."""

    lines: list[tuple[str, str]]

    @property
    def text(self) -> str:
        return "\n".join(f"{label}: {value}" for label, value in self.lines)

    def html(self, kind: str, language: str) -> str:
        rows = "".join(
            f'<div><dt dir="{direction_of(label, language)}">{escape(label)}</dt>'
            f'<dd><bdi dir="{direction_of(value, language)}">{escape(value)}</bdi></dd></div>'
            for label, value in self.lines
        )
        return f'<dl class="{kind}">{rows}</dl>' if rows else ""


def facts_of(study: Study, item: CaseItem, screen: Screen) -> Facts:
    """What the screen may say of the model and the truth. Nothing else of them reaches the browser."""
    words, case = study.words, item.data
    lines = []
    if screen.shows_prediction and case.prediction is not None:
        lines.append((words["prediction"], class_name(study, case.prediction)))
    if screen.shows_confidence and case.confidence is not None:
        lines.append((words["confidence"], f"{case.confidence:.0%}"))
    if screen.shows_truth and case.truth is not None:
        lines.append((words["truth"], class_name(study, case.truth)))
    return Facts(lines)


def explanation_blocks(study: Study, item: CaseItem, condition: Condition) -> list[ExplanationBlock]:
    explanation, display = item.explanation_in(condition), condition.display
    if isinstance(explanation, explanations.TokenScores) and isinstance(display, TokenDisplay):
        text = item.data.input if isinstance(item.data.input, str) else None
        tokens = explanation.tokens or []
        language, key = study.text_language, colour_key(study, display)
        return [token_picture(tokens, explanation.scaled(), display, language=language, text=text, key=key)]
    if isinstance(explanation, explanations.Picture):
        return [explanation]
    blocks: list[ExplanationBlock] = []
    if isinstance(display, Reasons):
        if display.text and (text := getattr(explanation, "text", "")):
            blocks.append(text)
        if display.weights and (weights := getattr(explanation, "weights", [])):
            blocks.append(strongest(weights, display.top_k))
    return blocks


def repeats_the_input(item: CaseItem, blocks: list[ExplanationBlock]) -> bool:
    """Whether the explanation is the whole text in colours, so that it need not stand there twice."""
    text = item.data.input
    picture = blocks[0] if blocks else None
    if not (isinstance(text, str) and isinstance(picture, Picture)):
        return False
    return "".join("".join(picture.tokens).split()).casefold() == "".join(text.split()).casefold()


def as_shown(study: Study, case: Content) -> Content:
    """Return the case without the fields that are hidden from participants."""
    if isinstance(case.input, str):
        return case
    hidden = study.settings.get("hidden_fields", ())
    return case.model_copy(update={"input": [field for field in case.input if field[0] not in hidden]})


def input_html(study: Study, item: CaseItem) -> str:
    content = as_shown(study, item.data).input
    inside = (
        escape(content.strip())
        if isinstance(content, str)
        else Facts(content).html("record", study.text_language)
    )
    return f'<div class="case-input notranslate" translate="no" {_in_its_language(study)}>{inside}</div>'


def input_text(study: Study, item: CaseItem) -> str:
    content = as_shown(study, item.data).input
    return content.strip() if isinstance(content, str) else Facts(content).text


def explanation_html(task: Task, condition: Condition, blocks: list[ExplanationBlock]) -> str:
    study, display = task.study, condition.display
    html = legend = ""
    for block in blocks:
        if isinstance(block, Picture):
            html += block.html
        elif isinstance(block, explanations.Picture):
            description = escape(block.description or study.words["explanation"])
            html += f'<img src="{task.picture_urls.get(block.file, "")}" alt="{description}">'
        elif isinstance(block, str):
            direction = direction_of(block, study.text_language)
            html += f'<p class="case-reasons" dir="{direction}">{escape(block.strip())}</p>'
        else:
            html += weights_html(study, block)
    if isinstance(display, TokenDisplay):
        legend = legend_for(study, display)
    font = font_class(getattr(display, "font_size", None))
    return (
        f'<div class="case-explanation notranslate {font}" translate="no" '
        f"{_in_its_language(study)}>{html}</div>{legend}"
    )


def _in_its_language(study: Study) -> str:
    direction = "rtl" if runs_from_the_right(study.text_language) else "ltr"
    return f'lang="{study.text_language}" dir="{direction}"'
