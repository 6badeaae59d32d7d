"""Heatmaps, bars and highlights for files, laid out as a browser lays out their HTML."""

import math
import unicodedata
from collections.abc import Sequence
from itertools import accumulate, groupby

from explainee.display.bidi import levels, reading_direction, visual_order
from explainee.display.drawing import BLACK, FONT_SIZE, GREY, Box, Drawing, Label
from explainee.display.markup import Markup
from explainee.display.style import STEPS, colour
from explainee.display.text_layout import CUT, WORD, line_spans, text_width, with_direction
from explainee.pieces.spacing import Span

CHARACTER = FONT_SIZE * 0.602  # the advance of every glyph of the monospaced font
LINE = 30
BASELINE = 22
ROW_GAP = 14
BAR_WIDTH, BAR_HEIGHT, COLUMN_WIDTH, AXIS_WIDTH = 28, 100, 44, 16
SMALL = 14
SWATCH_WIDTH = 22


def draw_picture(picture: Markup, width: float, max_height: float = math.inf) -> Drawing:
    """Rows wrap at `width`. Those beyond `max_height` are left out, but never the target's."""
    scale = (picture.font_size or FONT_SIZE) / FONT_SIZE
    layout = _Highlights if picture.kind == "highlights" else _Cells
    rows = layout(picture, width / scale)
    count = len(rows.spans)
    # A small font gets no more rows than the usual one, which bounds the number of words.
    shown = max(1, int(min(count, max_height / max(1, scale) / rows.height)))
    first = max(0, rows.target_row() - shown + 1)
    parts = [rows.draw(span) for span in rows.spans[first : first + shown]]
    cut = Drawing(width / scale, LINE, labels=[Label(width / scale / 2, SMALL + 2, CUT, SMALL, GREY)])
    if first > 0:
        parts.insert(0, cut)
    if first + shown < count:
        parts.append(cut)
    drawing = Drawing()
    for part in parts:
        drawing.place(part, 0, drawing.height, scale)
    if picture.key:
        drawing.place(_colour_key(picture, *picture.key), 0, drawing.height)
    return drawing


def _colour_key(picture: Markup, first: str, last: str) -> Drawing:
    left, steps = text_width(first, SMALL) + 8, picture.key_steps
    right = left + SWATCH_WIDTH * len(steps)
    key = Drawing(right + 8 + text_width(last, SMALL), LINE)
    # The frame shows where the white end is.
    key.boxes.append(Box(left - 1, 1, right - left + 2, SMALL + 4, GREY))
    for number, step in enumerate(steps):
        key.boxes.append(
            Box(left + SWATCH_WIDTH * number, 2, SWATCH_WIDTH, SMALL + 2, colour(step, picture.palette))
        )
    for x, text in ((0, first), (right + 8, last)):
        key.labels.append(Label(x, SMALL + 1, text, SMALL, anchor="start", monospaced=False))
    return key


def monospaced_width(text: str) -> float:
    def cells(character: str) -> int:
        if unicodedata.category(character) in ("Mn", "Me", "Cf"):
            return 0
        return 2 if unicodedata.east_asian_width(character) in "WF" else 1

    return max(1, sum(map(cells, text))) * CHARACTER


class _Cells:
    """A heatmap or bars. A row is a span of tokens."""

    def __init__(self, picture: Markup, width: float) -> None:
        self.picture = picture
        self.width = width
        self.with_bars = picture.kind == "bars"
        self.monospaced = not (picture.from_the_right or picture.unspaced)
        self.indent = AXIS_WIDTH if self.with_bars else 0
        self.text_top = BAR_HEIGHT + 6 if self.with_bars else 0
        self.height = self.text_top + LINE + ROW_GAP
        self.steps = picture.steps
        self.run_of = {index: run for run in picture.runs() for index in run.indices}
        self.spans = self._wrap()

    def target_row(self) -> int:
        return _row_with(self.picture.target or 0, self.spans)

    def draw(self, span: Span) -> Drawing:
        row = Drawing(height=self.height)
        offset: float = self.indent
        for position, index in enumerate(self._from_the_margin(span)):
            width = self._cell_width(index)
            x = self.width - offset - width if self.picture.from_the_right else offset
            if self.with_bars:
                self._add_bar(row, x, width, self.picture.values[index], labelled=position == 0)
            else:
                fill = colour(self.steps[index], self.picture.palette)
                row.boxes.append(Box(x, 0, width, LINE, fill))
            self._add_word(row, index, x + width / 2)
            row.width = self.width if self.picture.from_the_right else x + width
            offset += width + self._space_after(index)
        if self.picture.breaks_after(span[1] - 1) > 1:
            row.height += FONT_SIZE
        return row

    def _wrap(self) -> list[Span]:
        starts = [0]
        offset: float = self.indent
        for index in range(len(self.picture.tokens)):
            width = self._cell_width(index)
            is_full = offset + width + self._clinging_width(index) > self.width
            if offset > self.indent and (is_full or self.picture.breaks_after(index - 1)):
                starts.append(index)
                offset = self.indent
            offset += width + self._space_after(index)
        return list(zip(starts, [*starts[1:], len(self.picture.tokens)], strict=True))

    def _clinging_width(self, index: int) -> float:
        """Of a full stop or the like, which must not start the next row."""
        picture = self.picture
        is_joined = picture.keeps_gaps and not picture.unspaced and not picture.has_space_after(index)
        return self._cell_width(index + 1) if is_joined and index + 1 < len(picture.tokens) else 0

    def _from_the_margin(self, span: Span) -> list[int]:
        """The row's tokens, from the side on which it starts."""
        order: list[int] = []
        for run, indices in groupby(range(*span), key=self.run_of.__getitem__):
            order += sorted(indices, reverse=run.from_the_right != self.picture.from_the_right)
        return order

    def _word_width(self, index: int) -> float:
        token = self.picture.tokens[index]
        return monospaced_width(token) if self.monospaced else text_width(token or " ", FONT_SIZE)

    def _cell_width(self, index: int) -> float:
        width = self._word_width(index)
        if not self.with_bars:
            return width
        if self.picture.unspaced:
            return max(width, FONT_SIZE) + (CHARACTER if self.picture.has_space_after(index) else 0)
        return max(width + CHARACTER, COLUMN_WIDTH)

    def _space_after(self, index: int) -> float:
        joins_the_next = self.picture.follows_gaps and not self.picture.has_space_after(index)
        return 0 if self.with_bars or joins_the_next else CHARACTER

    def _add_word(self, row: Drawing, index: int, centre: float) -> None:
        token = self.picture.tokens[index]
        if self.run_of[index].from_the_right:
            token = with_direction(token, from_the_right=True)
        row.labels.append(Label(centre, self.text_top + BASELINE, token, monospaced=self.monospaced))
        if index == self.picture.target:
            width = self._word_width(index)
            x = centre - width / 2
            y = self.text_top + LINE + 2
            row.boxes += [
                Box(x, y, 1, 5, BLACK),
                Box(x, y + 4, width, 1, BLACK),
                Box(x + width - 1, y, 1, 5, BLACK),
            ]

    def _add_bar(self, row: Drawing, x: float, width: float, value: float, *, labelled: bool) -> None:
        picture = self.picture
        zero = BAR_HEIGHT / 2 if picture.signed else BAR_HEIGHT
        height = abs(value) * zero
        top = zero if value < 0 else zero - height
        bar_width = 0.8 * FONT_SIZE if picture.unspaced else BAR_WIDTH
        fill = colour(-STEPS if value < 0 else STEPS, picture.palette)
        row.boxes.append(Box(x + (width - bar_width) / 2, top, bar_width, height, fill))
        lines = {"1": -1, "0": zero}
        if picture.signed:
            lines["-1"] = BAR_HEIGHT
        for name, y in lines.items():
            row.boxes.append(Box(x, y, width, 1, GREY))
            if labelled:
                beside = x + width + 11 if picture.from_the_right else x - 11
                row.labels.append(Label(beside, y + 5, name, SMALL, GREY))


class _Highlights:
    """Running text with marks. A row is a span of characters."""

    height = 34

    def __init__(self, picture: Markup, width: float) -> None:
        self.picture = picture
        self.width = width
        self.text = picture.text.replace("\t", " ")
        self.steps = picture.steps
        self.token_at: list[int | None] = []
        for index, (gap, token) in enumerate(zip(picture.gaps, [*picture.tokens, ""], strict=True)):
            self.token_at += [None] * len(gap) + [index] * len(token)
        self.from_the_right = reading_direction(self.text, from_the_right=picture.from_the_right)
        self.levels = levels(self.text, from_the_right=self.from_the_right)
        self.spans = list(line_spans(self.text, width, FONT_SIZE))

    def target_row(self) -> int:
        target = self.picture.target
        if target is None or target not in self.token_at:
            return 0
        return _row_with(self.token_at.index(target), self.spans)

    def draw(self, span: Span) -> Drawing:
        # Word by word, so that the marks stay in place if a reader's font is a little narrower.
        words = self._words(span)
        words = [words[index] for index in visual_order([self.levels[start] for start, _ in words])]
        widths = [text_width(self.text[start:end], FONT_SIZE) for start, end in words]
        left = self.width - sum(widths) if self.picture.from_the_right else 0
        row = Drawing(left + sum(widths), self.height)
        for word, x, width in zip(words, accumulate(widths, initial=left), widths, strict=False):
            self._add_word(row, word, x, width)
        return row

    def _words(self, span: Span) -> list[Span]:
        """Split also where the direction changes."""
        words = []
        for word in WORD.finditer(self.text, *span):
            for _, stretch in groupby(range(*word.span()), key=self.levels.__getitem__):
                positions = list(stretch)
                words.append((positions[0], positions[-1] + 1))
        return words

    def _add_word(self, row: Drawing, word: Span, x: float, width: float) -> None:
        start, end = word
        from_the_right = self.levels[start] % 2 == 1
        before = 0.0
        for token, stretch in groupby(range(start, end), key=self.token_at.__getitem__):
            after = min(width, text_width(self.text[start : max(stretch) + 1], FONT_SIZE))
            if token is not None:
                left = x + (width - after if from_the_right else before)
                row.boxes += self._marks(token, left, after - before)
            before = after
        if not self.text[start:end].isspace():
            text = with_direction(self.text[start:end], from_the_right=from_the_right)
            row.labels.append(Label(x + width / 2, BASELINE, text, monospaced=False))

    def _marks(self, token: int, x: float, width: float) -> list[Box]:
        step = self.steps[token]
        top, bottom = 3, LINE - 2
        marks = [Box(x, top, width, bottom - top, colour(step, self.picture.palette))] if step else []
        if step and self.picture.signed:
            marks.append(Box(x, bottom, width, 2, BLACK, dotted=step < 0))
        if token == self.picture.target:
            marks += [Box(x, y, width, 1, BLACK) for y in (top - 2, bottom + 3)]
            marks += [Box(edge, top - 2, 1, bottom - top + 6, BLACK) for edge in (x - 1, x + width)]
        return marks


def _row_with(position: int, spans: Sequence[Span]) -> int:
    return next((row for row, (_, end) in enumerate(spans) if position < end), 0)
