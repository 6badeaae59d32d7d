"""What a participant sees, as text and numbers that do not depend on the markup around them."""

import re

from bs4 import BeautifulSoup

SHADES = 255
ONE_SHADE = 1.1 / SHADES
"""A corrected score may differ in its last digits on another CPU, and so round to the next shade."""

# A digit on a colour plate is three cells wide and five high.
PLATE_DIGITS = {
    "111 001 111 100 111": "2",
    "111 001 111 001 111": "3",
    "101 101 111 001 001": "4",
    "111 100 111 001 111": "5",
    "111 100 111 101 111": "6",
    "111 001 001 001 001": "7",
    "111 101 111 001 111": "9",
}
CELL, FIRST_COLUMN, FIRST_ROW = 24, 66, 42
# Every slider, number and text of the frozen studies takes this answer.
TYPED_ANSWER = "34"
# The right option of their comprehension check, which is that of the template `advice`.
CHECK_ANSWER = "sometimes"


def parsed(html):
    return BeautifulSoup(html, "html.parser")


def text_of(element):
    """Its words, with one space wherever the markup has a break."""
    return " ".join(element.get_text(" ").split())


def step_of(page):
    for step, sign in {
        "consent": "button[value=agree]",
        "screen": "button[value=screen]",
        "instructions": "button[value=start]",
        "trials": "#trials",
    }.items():
        if page.select_one(sign):
            return step
    return "end"


def read_trial(html):
    trial = parsed(html)
    questions = [_question(group.extract()) for group in trial.select("fieldset")]
    return {
        "text": text_of(trial),
        "shades": [int(step) / SHADES for step in re.findall(r"\bxp-r(\d+)", html)],
        "marked": [text_of(word) for word in trial.select(".xp-target")],
        "bars": [_bar(rectangle) for rectangle in trial.select("rect")],
        "questions": questions,
    }


def _question(group):
    buttons = group.select("input[type=radio]")
    return {
        "name": group.select_one("[name]")["name"],
        "text": " ".join(group.legend.get_text().split()),
        "options": [[button["value"], text_of(button.find_parent("label"))] for button in buttons],
    }


def _bar(rectangle):
    sides = {name: rectangle.get(name, "") for name in ("x", "width", "height")}
    return {name: float(size[:-1]) / 100 for name, size in sides.items() if size.endswith("%")}


def scripted_answer(trial, number):
    """An answer that depends on `number` alone, except that it obeys a trap and passes a check."""
    answer = {}
    for offset, question in enumerate(trial["questions"]):
        values = [value for value, _ in question["options"]] or [TYPED_ANSWER]
        chosen = values[(number + number // 3 + offset) % len(values)]
        answer[question["name"]] = CHECK_ANSWER if CHECK_ANSWER in values else chosen
    for question in trial["questions"][-1:]:
        if demanded := trap_answer(f"{trial['text']} {question['text']}"):
            by_caption = (value for value, caption in question["options"] if caption.endswith(f" {demanded}"))
            answer[question["name"]] = next(by_caption, demanded)
    return answer


def trap_answer(text):
    """Return the digit, or the quoted caption, that a trap asks for."""
    trap = re.search(r"(?:To show that you|Um zu zeigen, dass)\D*?(?:(\d)|“([^“”]+)”)", text)
    return trap and (trap[1] or trap[2].strip())


def read_plates(page):
    """The digits that someone with normal colour vision reads."""
    return [_read_plate(plate) for plate in page.select("svg:has(circle)")]


def _read_plate(plate):
    def cell(column, row):
        x, y = FIRST_COLUMN + CELL * column, FIRST_ROW + CELL * row
        nearest = min(dots, key=lambda dot: abs(float(dot["cx"]) - x) + abs(float(dot["cy"]) - y))
        red, green, _ = bytes.fromhex(nearest["fill"].removeprefix("#"))
        return "1" if red > green else "0"

    dots = plate.select("circle")
    rows = ["".join(cell(column, row) for column in range(3)) for row in range(5)]
    return PLATE_DIGITS[" ".join(rows)]
