"""The optional screens for window width and colour vision."""

import random
from collections.abc import Sequence

from explainee.design import numerals, widgets
from studies.models import Participant

PLATES, LEAST_READ = 4, 3
# Three dots' cells wide and five high, row by row.
DIGITS = {
    "2": "111 001 111 100 111",
    "3": "111 001 111 001 111",
    "4": "101 101 111 001 001",
    "5": "111 100 111 001 111",
    "6": "111 100 111 101 111",
    "7": "111 001 001 001 001",
    "9": "111 101 111 001 111",
}
# Hues that red–green deficient eyes confuse, each in several lightnesses so that lightness gives no clue.
FIGURE = ("#d9774f", "#e58f65", "#eda57c")
GROUND = ("#8f9a4b", "#a3ad5f", "#b7bd78")
SIZE, SPACING, CELL = 180, 8, 24


def plate_digits(participant: Participant) -> list[str]:
    rng = random.Random(f"{participant.study.key}/{participant.pseudonym}")
    return rng.sample(sorted(DIGITS), PLATES)


def plates(participant: Participant) -> list[str]:
    """Return each plate with the box for its digit, as safe HTML."""
    label = participant.study.words["plate"]
    return [
        plate(digit) + widgets.number("digit", 0, 9, whole=True, label=f"{label} {place}")
        for place, digit in enumerate(plate_digits(participant), start=1)
    ]


def passes(participant: Participant, width: int, digits_read: Sequence[str]) -> bool:
    screening = participant.study.stages.screening
    pairs = zip(digits_read, plate_digits(participant), strict=False)
    read = sum(numerals.readings(given) == [int(shown)] for given, shown in pairs)
    return width >= screening.min_window_width and (read >= LEAST_READ or not screening.colour_vision)


def plate(digit: str) -> str:
    """An SVG disc of dots in which `digit` differs from the ground in hue alone."""
    rows = DIGITS[digit].split()
    rng = random.Random(digit)
    centre = SIZE / 2
    dots = []
    for y in range(SPACING // 2, SIZE, SPACING):
        for x in range(SPACING // 2, SIZE, SPACING):
            if (x - centre) ** 2 + (y - centre) ** 2 < (centre - SPACING / 2) ** 2:
                column, row = int((x - centre + 1.5 * CELL) // CELL), int((y - centre + 2.5 * CELL) // CELL)
                inside = 0 <= row < 5 and 0 <= column < 3 and rows[row][column] == "1"
                place = f'cx="{x + rng.uniform(-1, 1):.1f}" cy="{y + rng.uniform(-1, 1):.1f}"'
                colour = rng.choice(FIGURE if inside else GROUND)
                dots.append(f'<circle {place} r="{rng.uniform(2.6, 4):.1f}" fill="{colour}"/>')
    return f'<svg viewBox="0 0 {SIZE} {SIZE}" aria-hidden="true">{"".join(dots)}</svg>'
