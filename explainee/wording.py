"""Counts, lists and numbers as an English sentence needs them."""

import math
import re
import unicodedata
from collections.abc import Iterable


def counted(number: float, noun: str) -> str:
    """'1 sentence', '1,200 sentences' or '2 studies'. The noun's plural must be regular."""
    if number == 1:
        return f"1 {noun}"
    stem = re.sub(r"(?<=[^aeiou])y$", "ie", noun)
    ending = "es" if stem.endswith(("s", "x", "ch", "sh")) else "s"
    return f"{number:,.12g} {stem}{ending}"


def either(phrase: str, *, second: bool) -> str:
    """One reading of a phrase with alternatives, such as 'words in [short|long] sentences'."""
    return re.sub(r"\[([^][|]*)\|([^][]*)\]", r"\2" if second else r"\1", phrase)


def listed(phrases: Iterable[str], conjunction: str = "and") -> str:
    *others, last = phrases
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def column_key(header: str) -> str:
    """The name a column goes by, whatever its case and spacing: 'Word Length ' is word_length."""
    return re.sub(r"[\s_\-]+", "_", header.strip().casefold())


def folded(text: str) -> str:
    """Equal for texts that differ only in letter case, spaces, a closing full stop or their encoding."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().split()).removesuffix(".")


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def number(value: float, decimals: int = 2, *, signed: bool = False) -> str:
    return f"{value:{'+' if signed else ''}z.{decimals}f}".replace("-", "−")


def short_number(value: float, *, beside: float = 0) -> str:
    """Return a value to two significant digits, or more if its distance from `beside` needs them."""
    if value % 1 == 0 or not math.isfinite(value):
        return number(value, 0)
    scale = min(abs(value), abs(value - beside) or math.inf)
    return f"{round(value, max(0, 1 - math.floor(math.log10(scale)))):.12g}".replace("-", "−")


def short_pair(first: float | str, second: float | str) -> tuple[str, str]:
    """Return two values that are compared, so that they can be told apart. Labels stay as they are."""
    if isinstance(first, str) or isinstance(second, str):
        return str(first), str(second)
    return short_number(first, beside=second), short_number(second, beside=first)


def exact_number(value: float) -> str:
    """A cell's value, to six significant digits."""
    return number(value, 0) if value % 1 == 0 else f"{value:.6g}".replace("-", "−")


def p_phrase(p_value: float, *, is_adjusted: bool = False) -> str:
    """Return 'p = .032' or 'Holm-adjusted p < .001', as APA style has it."""
    text = "> .999" if p_value > 0.999 else p_text(p_value).replace("0.", ".", 1)
    name = "Holm-adjusted p" if is_adjusted else "p"
    return f"{name} {text}" if text[0] in "<>" else f"{name} = {text}"


def p_text(p_value: float, decimals: int = 3) -> str:
    if math.isnan(p_value):
        return "–"
    least = 10**-decimals
    return f"< {least:.{decimals}f}" if p_value < least else f"{p_value:.{decimals}f}"
