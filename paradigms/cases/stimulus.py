"""Drawing a case's blocks: as safe HTML for a participant, and for a paper's figure."""

import io
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING

from PIL import Image

from explainee.design import widgets
from explainee.design.conditions import Condition
from explainee.design.content import BETWEEN_TEXTS, LETTERS, Content
from explainee.design.explanations import Picture
from explainee.design.questions import ItemChoice, ItemHighlight
from explainee.design.screens import Screen
from explainee.display.bidi import direction_of
from explainee.display.overlay import as_png, coloured, data_address, drawn_over
from explainee.display.tokens import font_class, runs_from_the_right
from explainee.narrative.graphic import effect_bars
from paradigms.cases.blocks import Block, Group, Overlaid, Own, Prose, Record, Tokens, Weights
from paradigms.legend import legend_for, signs_in_words
from paradigms.own_display import IN_A_FIGURE, own_display_html
from studies import markdown
from studies.material import Material
from studies.services.class_names import class_name

if TYPE_CHECKING:
    from explainee.display.figure import Block as FigureBlock

# A part of no more characters, such as a class, takes no column of its own. An answer of more is not bold.
SHORT_TEXT = 40


@dataclass(frozen=True)
class Painter:
    """Draws in the way of one condition."""

    material: Material
    condition: Condition

    def input_html(self, blocks: list[Block]) -> str:
        return (
            f'<div class="case-input notranslate" {self._language}>{self._html(blocks)}</div>'
            if blocks
            else ""
        )

    def explanation_html(self, blocks: list[Block]) -> str:
        if not blocks:
            return ""
        font = font_class(getattr(self.condition.display, "font_size", None))
        html = self._html(blocks, "explanation")
        legends = dict.fromkeys(legend_for(self.material.study, each.display) for each in _coloured(blocks))
        html = f'<div class="case-explanation notranslate {font}" {self._language}>{html}</div>'
        return html + "".join(legends)

    def statement_html(self, text: str) -> str:
        language = self.material.study.text_language
        attributes = f'translate="no" lang="{language}" dir="{direction_of(text, language)}"'
        return f'<p class="statement notranslate" {attributes}>{escape(text)}</p>'

    def facts_html(self, screen: Screen) -> str:
        """Return what the screen may say of the model and the truth. Nothing else of them is sent."""
        language, rows = self.material.study.language, ""
        for label, text, is_open in self._facts(screen):
            value = f'<bdi dir="{direction_of(text, language)}">{escape(text)}</bdi>'
            if is_open and self.condition.markdown:
                value = self._prose(text)
            elif screen.case and screen.case.options:
                value = self._caption(text, "")
            rows += (
                f"<div{' class=long' * (len(text) > SHORT_TEXT)}>"
                f'<dt dir="{direction_of(label, language)}">{escape(label)}</dt><dd>{value}</dd></div>'
            )
        return f'<dl class="case-facts">{rows}</dl>' if rows else ""

    def facts_text(self, screen: Screen) -> str:
        return "\n".join(f"{label}: {text}" for label, text, _ in self._facts(screen))

    def options_widget(self, question: ItemChoice, case: Content) -> str:
        rows = []
        for letter, value, option in zip(LETTERS, question.values, case.options, strict=False):
            enlarges = ""
            if isinstance(option, Picture):
                image = self._image(option, f"{self._word('picture')} {letter}")
                caption = f'<span class="caption"><span class="pictured">{image}</span></span>'
                name = escape(f"{self._word('enlarge')} {letter}")
                enlarges = f'<button type="button" class="enlarge beside" aria-label="{name}"></button>'
            else:
                caption = self._caption(option, "caption")
            rows.append((letter, question.in_browser(value), caption, enlarges))
        return widgets.own_options(question.name, rows)

    def highlight_widget(self, question: ItemHighlight, case: Content) -> str:
        """Return the case's texts, letter for letter, with a checkbox behind each word."""
        language, words, start, html = self.material.study.text_language, list(question.words.values()), 0, ""
        for heading, text in case.texts:
            markable = widgets.markable(question.name, question.item_text, words, start, start + len(text))
            html += f'<p class="part-heading" dir="auto">{escape(heading)}</p>' if heading else ""
            # A screen reader reads the text through first, without a checkbox at every word.
            html += f'<p class="read-aloud">{escape(text)}</p>'
            html += f'<p dir="{direction_of(text, language)}">{markable}</p>'
            start += len(text) + len(BETWEEN_TEXTS)
        hint = f'<p class="hint">{escape(self._word("how_to_highlight"))}</p>'
        return f'<div class="markable notranslate" {self._language}>{html}</div>{hint}'

    def options_list(self, case: Content) -> str:
        """Return the options for a screen on which no question offers them."""
        entries = (
            self._html([each]) if isinstance(each, Picture) else self._caption(each, "")
            for each in case.options
        )
        return f'<ol class="option-list" type="A">{"".join(f"<li>{each}</li>" for each in entries)}</ol>'

    def for_figure(self, blocks: list[Block]) -> "list[FigureBlock]":
        drawn: list[FigureBlock] = []
        for block in blocks:
            match block:
                case Prose():
                    drawn.append(
                        markdown.visible_text(self._prose(block.text))
                        if self.condition.markdown
                        else block.text
                    )
                case Record():
                    drawn.append(block.text)
                case Tokens():
                    drawn.append(block.picture)
                case Weights():
                    drawn.append(block.weights)
                case Picture():
                    drawn.append(self._content(block))
                case Overlaid():
                    picture = Image.open(io.BytesIO(self._content(block.picture)))
                    drawn.append(as_png(drawn_over(picture, block.scores, block.display)))
                case Own():
                    drawn.append(IN_A_FIGURE)
                case Group():
                    drawn += self._group_for_figure(block)
        return drawn

    def _group_for_figure(self, group: Group) -> "list[FigureBlock]":
        from explainee.display.figure import Gallery

        sections = [(heading, self.for_figure(own)) for heading, own in group.sections]
        pictures = [(heading, each) for heading, own in sections for each in own if isinstance(each, bytes)]
        if len(pictures) == len(sections) > 1 and all(len(own) == 1 for _, own in sections):
            return [Gallery(pictures)]
        return [each for heading, own in sections for each in (heading, *own)]

    def options_for_figure(self, case: Content) -> "list[FigureBlock]":
        sections: list[tuple[str, list[Block]]] = [
            (letter, [option]) if isinstance(option, Picture) else (f"{letter}. {option}", [])
            for letter, option in zip(LETTERS, case.options, strict=False)
        ]
        return self._group_for_figure(Group(sections, side_by_side=True))

    def _facts(self, screen: Screen) -> list[tuple[str, str, bool]]:
        """Return each fact's label and text, and whether that text is an open answer."""
        case, facts = screen.case, []
        assert case
        if screen.shows_prediction and case.prediction:
            facts.append((self._word("prediction"), *self._answer(case, case.prediction)))
        if screen.shows_confidence and case.confidence is not None:
            facts.append((self._word("confidence"), f"{case.confidence:.0%}", False))
        if screen.shows_truth and case.truth is not None:
            facts.append((self._word("truth"), *self._answer(case, case.truth)))
        return facts

    def _answer(self, case: Content, value: str) -> tuple[str, bool]:
        study = self.material.study
        if case.options:
            place = case.option_values.index(value)
            return LETTERS[place] + f". {value}" * isinstance(case.options[place], str), False
        if question := study.stages.quantity_question:
            return question.in_words(question.as_answer(value)), False
        return class_name(study, value), not study.stages.class_questions and len(value.split()) > 1

    def _html(self, blocks: list[Block], picture_word: str = "picture") -> str:
        return "".join(self._block_html(block, picture_word) for block in blocks)

    def _block_html(self, block: Block, picture_word: str) -> str:
        study = self.material.study
        match block:
            case Prose():
                return self._prose(block.text)
            case Record():
                return record_html(block.lines, study.text_language)
            case Tokens():
                return block.picture.html
            case Weights():
                positive, negative = signs_in_words(study)
                return effect_bars(block.weights, [self._word("factor"), negative, positive])
            case Own():
                return own_display_html(study, block.display, block.item)
            case Picture():
                return self._enlargeable(self._image(block, self._word(picture_word)))
            case Overlaid():
                under = self._image(block.picture, self._word("picture"))
                address = data_address(coloured(block.scores, block.display))
                over = f'<img src="{address}" alt="{escape(self._word("explanation"))}">'
                return self._enlargeable(under + over, "overlaid")
        sections = ""
        for heading, own in block.sections:
            is_short = len(own) == 1 and isinstance(own[0], Prose) and len(own[0].text) <= SHORT_TEXT
            title = f'<p class="part-heading" dir="auto">{escape(heading)}</p>' if heading else ""
            # The last part, if it is short and follows two others, is a footnote to them.
            is_footnote = is_short and len(block.sections) > 2 and own is block.sections[-1][1]
            sections += f"<div{' class=below' * is_footnote}>{title}{self._html(own, picture_word)}</div>"
        return f'<div class="parts{" side-by-side" * block.side_by_side}">{sections}</div>'

    def _prose(self, text: str) -> str:
        direction = direction_of(text, self.material.study.text_language)
        if self.condition.markdown:
            html = markdown.item_html(text, self.material.picture_urls)
            return f'<div class="case-text markdown" dir="{direction}">{html}</div>'
        return f'<p class="case-text plain" dir="{direction}">{escape(text)}</p>'

    def _caption(self, text: str, classes: str) -> str:
        html = markdown.caption_html(text) if self.condition.markdown else escape(text)
        language = self.material.study.text_language
        attributes = f'translate="no" lang="{language}" dir="{direction_of(text, language)}"'
        return f'<span class="{classes} notranslate" {attributes}>{html}</span>'

    def _image(self, picture: Picture, name: str) -> str:
        address = self.material.picture_urls.get(picture.file, "")
        return f'<img src="{address}" alt="{escape(picture.description or name)}">'

    def _enlargeable(self, images: str, classes: str = "") -> str:
        return (
            f'<button type="button" class="enlarge" title="{escape(self._word("enlarge"))}">'
            f'<span class="pictured {classes}">{images}</span></button>'
        )

    def _content(self, picture: Picture) -> bytes:
        return bytes(self.material.study.pictures.get(name=picture.file).content)

    def _word(self, name: str) -> str:
        return self.material.study.words[name]

    @property
    def _language(self) -> str:
        language = self.material.study.text_language
        return f'translate="no" lang="{language}" dir="{"rtl" if runs_from_the_right(language) else "ltr"}"'


def record_html(lines: list[tuple[str, str]], language: str) -> str:
    rows = "".join(
        f'<div><dt dir="{direction_of(label, language)}">{escape(label)}</dt>'
        f'<dd><bdi dir="{direction_of(value, language)}">{escape(value)}</bdi></dd></div>'
        for label, value in lines
    )
    return f'<dl class="record">{rows}</dl>'


def _coloured(blocks: list[Block]) -> list[Tokens | Overlaid]:
    found: list[Tokens | Overlaid] = []
    for block in blocks:
        if isinstance(block, Group):
            found += [each for _, own in block.sections for each in _coloured(own)]
        elif isinstance(block, Tokens | Overlaid):
            found.append(block)
    return found
