"""The optional screens for window width and colour vision."""

import random
from collections.abc import Sequence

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
    chance = random.Random(f"{participant.study.key}/{participant.pseudonym}")
    return chance.sample(sorted(DIGITS), PLATES)


def passes(participant: Participant, width: int, digits_read: Sequence[str]) -> bool:
    study = participant.study
    read = sum(
        given.strip() == shown for given, shown in zip(digits_read, plate_digits(participant), strict=False)
    )
    return width >= study.min_window_width and (read >= LEAST_READ or not study.screens_colour_vision)


def plate(digit: str) -> str:
    """An SVG disc of dots in which `digit` differs from the ground in hue alone."""
    rows, chance, centre = DIGITS[digit].split(), random.Random(digit), SIZE / 2
    dots = []
    for y in range(SPACING // 2, SIZE, SPACING):
        for x in range(SPACING // 2, SIZE, SPACING):
            if (x - centre) ** 2 + (y - centre) ** 2 < (centre - SPACING / 2) ** 2:
                column, row = int((x - centre + 1.5 * CELL) // CELL), int((y - centre + 2.5 * CELL) // CELL)
                inside = 0 <= row < 5 and 0 <= column < 3 and rows[row][column] == "1"
                place = f'cx="{x + chance.uniform(-1, 1):.1f}" cy="{y + chance.uniform(-1, 1):.1f}"'
                colour = chance.choice(FIGURE if inside else GROUND)
                dots.append(f'<circle {place} r="{chance.uniform(2.6, 4):.1f}" fill="{colour}"/>')
    return f'<svg viewBox="0 0 {SIZE} {SIZE}" aria-hidden="true">{"".join(dots)}</svg>'
