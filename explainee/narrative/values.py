"""A value as a reader would write it, with its unit."""

import math
from datetime import date, timedelta

import numpy as np

from explainee.narrative.profiles import EPOCH, Profile

EXACT_DIGITS, ROUNDED_DIGITS = 4, 3
"""A number with more significant digits than the first is rounded to the second. Whole units are kept."""
_CURRENCIES = {"eur": "€", "gbp": "£", "usd": "$", "€": "€", "£": "£", "$": "$"}
_DAYS = range((date.min - EPOCH.date()).days, (date.max - EPOCH.date()).days)


def rounded(value: float, profile: Profile) -> float:
    if not math.isfinite(value) or value % 1 == 0 or float(f"{value:.{EXACT_DIGITS}g}") == value:
        return value
    if profile.kind == "money" and abs(value) >= 1:
        return round(value, 2)
    return round(value, max(0, ROUNDED_DIGITS - 1 - math.floor(math.log10(abs(value)))))


def value_text(value: float, profile: Profile, unit: str = "", *, is_year: bool = False) -> str:
    shown = rounded(value, profile)
    about = "" if math.isclose(shown, value, rel_tol=1e-12) else "about "
    return about + _exact_text(shown, profile, unit, is_year=is_year)


def decimals_apart(first: float, second: float) -> int:
    """Return to how many decimals two averages are told: just enough to show how far apart they are."""
    return -math.floor(math.log10(min(abs(first - second) / 2, max(abs(first), abs(second)) / 10)))


def average_texts(first: float, second: float, profile: Profile, unit: str = "") -> tuple[str, str]:
    decimals = decimals_apart(first, second)
    if decimals == 1 and (profile.kind == "money" or unit.casefold() in _CURRENCIES):
        decimals = 2
    about = "about " if decimals < (2 if profile.kind == "percent" else 0) else ""
    # A unit that is a word is said once.
    second_unit = unit if unit == "%" or unit.casefold() in _CURRENCIES else ""
    places = decimals - 2 * (profile.kind == "percent")
    return (
        about + _exact_text(round(first, decimals), profile, unit, places=places),
        _exact_text(round(second, decimals), profile, second_unit, places=places),
    )


def range_text(ends: tuple[float, float], profile: Profile, unit: str = "", *, is_year: bool = False) -> str:
    low, high = ends
    if low == high:
        return value_text(low, profile, unit, is_year=is_year)
    first = _exact_text(low, profile, unit if unit.casefold() in _CURRENCIES else "", is_year=is_year)
    return f"{first} to {_exact_text(high, profile, unit, is_year=is_year)}"


def _exact_text(
    value: float, profile: Profile, unit: str = "", *, is_year: bool = False, places: int = 0
) -> str:
    if profile.kind == "date" and math.isfinite(value) and int(value) in _DAYS:
        day = EPOCH.date() + timedelta(int(value))
        return f"{day.day} {day:%B} {day.year}"
    size = abs(value) * (100 if profile.kind == "percent" else 1)
    digits = np.format_float_positional(size, precision=15, fractional=False, trim="-")
    whole, point, fraction = digits.partition(".")
    if whole.isdecimal() and not is_year:
        whole = f"{int(whole):,}"
    if places > 0:
        point, fraction = ".", fraction.ljust(places, "0")
    currency = profile.currency or _CURRENCIES.get(unit.casefold(), "")
    if (currency or profile.kind == "money") and point:
        fraction = fraction.ljust(2, "0")
    number = f"{'−' if value < 0 else ''}{currency}{whole}{point}{fraction}"
    if profile.kind == "percent" or unit == "%":
        return f"{number}%"
    if not unit or currency:
        return number
    # "1 year", but "1 ms".
    return f"{number} {unit.removesuffix('s') if size == 1 and len(unit) > 3 else unit}"
