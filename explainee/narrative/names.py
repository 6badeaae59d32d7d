"""Column names as a reader would say them."""

import re
from functools import lru_cache

from explainee.narrative import lexicon
from explainee.narrative.lexicon import PREPOSITIONS

_ABBREVIATIONS = {
    "amt": "amount",
    "avg": "average",
    "bp": "blood pressure",
    "cnt": "count",
    "cr": "credit",
    "curr": "current",
    "cust": "customer",
    "max": "maximum",
    "pct": "percentage",
    "prev": "previous",
    "qty": "quantity",
    "std": "standard deviation",
}
_COUNTING = {"n", "nb", "nr", "num"}
_ACRONYMS = {
    "apr", "bmi", "crp", "dti", "ecg", "eps", "gpa", "hdl", "id", "ip", "iq", "ldl", "ltv", "macd", "roi",
    "rsi", "tv", "url",
}  # fmt: skip
_UNITS = {
    "bpm", "cm", "days", "eur", "ft", "g", "gbp", "hours", "kg", "km", "kwh", "lb", "lbs", "m", "mg", "miles",
    "minutes", "ml", "mm", "mmhg", "months", "ms", "s", "seconds", "usd", "weeks", "years",
}  # fmt: skip
_BRACKETED = re.compile(r"(?<=\S)\s*[(\[]([^)\]]{1,8})[)\]]$")
_UNIT_SUFFIX = re.compile(r"(?<=\w)[ _](bpm|cm|eur|gbp|kg|km|kwh|lbs|mg|ml|mm|mmhg|usd)$", re.IGNORECASE)
_MEASURED_IN_TIME = lexicon.DURATIONS | {"age", "experience", "in", "length", "period"}
_SHORT_NOUNS = (
    lexicon.COUNTABLE
    | lexicon.UNCOUNTABLE
    | {"age", "ash", "day", "fat", "fee", "hue", "job", "pay", "sex", "tax", "tip"}
)
_POSTCODE = re.compile(r"\b(?:post(?:al)? ?code|zip|plz|area code|phone number)", re.IGNORECASE)
_QUESTIONS = {"is", "has", "was", "had", "does", "did", "can", "owns", "uses", "will"}
_AFTER_THE_HEAD = PREPOSITIONS | {"last", "this"}
_PLURALS = {"children", "people", "men", "women", "feet", "teeth", "criteria"}
_SINGULARS = {
    "bias", "gas", "lens", "news", "series", "species", "diabetes", "measles", "herpes", "rabies", "mumps",
    "shingles", "pancreas", "alias", "physics", "mathematics", "economics", "politics", "ethics",
}  # fmt: skip


@lru_cache(maxsize=4096)
def _name_and_unit(feature: str) -> tuple[str, str]:
    found = _BRACKETED.search(feature) or _UNIT_SUFFIX.search(feature)
    unit = found[1] if found and (found[1].casefold() in _UNITS or re.search("[/%°²³$€£]", found[1])) else ""
    text = _UNIT_SUFFIX.sub("", _BRACKETED.sub("", feature))
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z]|[A-Z]{2})|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})", " ", text)
    text = re.sub(r"\b(At|By|In|Is|No|Of|On|To)(?=[A-Z][a-z])", r"\1 ", text)
    # In 'hours-per-week' the hyphens stand for spaces, and in 'self-employed' they do not.
    text = re.sub(r"(?<!self)(?<!non)(?<=[a-z]{3})-(?=[a-z]{3})", " ", text) if " " not in text else text
    words = re.sub(r"_+|(?<=[A-Za-z])\.(?=[A-Za-z])", " ", text).split()
    shouted = text.isupper() and (len(words) > 1 or (text.isalpha() and len(text) > 5))
    words = [_spelled(word.lower() if shouted else word) for word in words]
    if len(words) > 1 and (words[0] in _COUNTING or words[:2] == ["no", "of"]):
        words = ["number", "of", *(words[2:] if words[1] == "of" else words[1:])]
    # The months of 'tenure months' are its unit, while the hours of 'sleep hours' are what is counted.
    if len(words) > 1 and words[-1] in lexicon.TIME_UNITS and words[-2] in _MEASURED_IN_TIME:
        unit, words = words[-1], words[: -2 if words[-2] == "in" else -1]
    elif len(words) > 1 and words[0] in lexicon.TIME_UNITS and words[-1] in ("duration", "tenure", "term"):
        unit, words = words[0], words[2:] if words[1] == "of" else words[1:]
    name = " ".join(words).replace("self employed", "self-employed")
    return "overtime" if name == "over time" else name or feature, unit


def readable(feature: str) -> str:
    """'num_latePayments' is 'number of late payments', and 'petal width (cm)' is 'petal width'."""
    return _name_and_unit(feature)[0]


def unit_in(feature: str) -> str:
    """'mg/L' for 'CRP (mg/L)' and 'months' for 'tenure_months', but nothing for 'price (new)'."""
    return _name_and_unit(feature)[1]


def is_postcode(feature: str) -> bool:
    """Return whether the column's digits name something, so that no value of it is high or low."""
    return _POSTCODE.search(readable(feature)) is not None


def is_coded(feature: str) -> bool:
    """Return whether whole numbers in the column stand for categories, as those of 'sex' do."""
    return is_postcode(feature) or head_noun(readable(feature)) in lexicon.CODES


def in_a_sentence(name: str) -> str:
    """'Yearly Income' is 'yearly income', while 'LDL' and 'vitamin D' keep their capitals."""
    first, *others = name.split()
    # In 'history of Crohn's', the capital is no heading's.
    is_heading = all(word[0].isupper() or word in PREPOSITIONS for word in others) and first[0].isupper()
    return " ".join([_lowered(first), *(map(_lowered, others) if is_heading else others)])


def is_state(name: str) -> bool:
    """Whether 'not' can stand before it, as before 'married' or 'self-employed'."""
    return name in lexicon.STATES or re.fullmatch(r"[a-z-]{2,}(?:[^e]ed|less|ous)", name) is not None


def _lowered(word: str) -> str:
    return word.lower() if word.istitle() and word.isalpha() and len(word) > 1 else word


def _spelled(word: str) -> str:
    lower = word.lower()
    if lower in _ACRONYMS:
        return word.upper()
    return _ABBREVIATIONS.get(lower, _lowered(word))


@lru_cache(maxsize=4096)
def is_noun_phrase(name: str) -> bool:
    """False for codes such as 'x3' and for questions such as 'has garage', which take no article."""
    is_code = re.fullmatch(r"[A-Za-z]?\d*|(?:feature|col|var) ?\d+|[a-z]{1,3}\d*|\w(?: \w)+", name)
    is_code = is_code or re.search(r"(?:^| )[b-df-hj-np-tv-xz]{2,}$", name)
    return name in _SHORT_NOUNS or not (is_code or name.split()[0] in _QUESTIONS)


@lru_cache(maxsize=4096)
def head_noun(name: str) -> str:
    """Return the word that the others describe: 'hours' in 'hours per week' and in 'hours worked'."""
    words = re.sub(r"\(.*?\)", "", name).split() or [name]
    end = next(
        (position for position, word in enumerate(words) if position and word in _AFTER_THE_HEAD), len(words)
    )
    has_participle = end > 1 and re.search(r"[^e]ed$|^(?:spent|paid|sold|owed)$", words[end - 1])
    return words[end - 2 if has_participle else end - 1]


def is_plural(name: str) -> bool:
    """Whether the head noun is plural: 'hours per week' is, and 'number of children' is not."""
    # inflect takes 'class' and 'status' for plurals.
    head = head_noun(name)
    if head in _PLURALS or head in _SINGULARS:
        return head in _PLURALS
    return head.endswith("s") and not head.endswith(("ss", "us", "is", "'s", "’s"))
