"""Column names as a reader would say them."""

import re
from functools import lru_cache

_ABBREVIATIONS = {
    "amt": "amount",
    "avg": "average",
    "cnt": "count",
    "max": "maximum",
    "pct": "percentage",
    "qty": "quantity",
    "std": "standard deviation",
}
_COUNTING = {"n", "nb", "nr", "num"}
_ACRONYMS = {
    "apr", "bmi", "crp", "dti", "ecg", "eps", "gpa", "hdl", "id", "ip", "iq", "ldl", "ltv", "macd", "roi",
    "rsi", "url",
}  # fmt: skip
_UNITS = {
    "bpm", "cm", "days", "eur", "ft", "g", "gbp", "hours", "kg", "km", "kwh", "lb", "lbs", "m", "mg", "miles",
    "minutes", "ml", "mm", "mmhg", "months", "ms", "s", "seconds", "usd", "weeks", "years",
}  # fmt: skip
_STATES = {
    "active", "alive", "eligible", "female", "fraudulent", "male", "malignant", "obese", "overdue", "paid",
    "positive", "pregnant", "repaid", "sick", "sold", "urgent", "valid",
}  # fmt: skip
_BRACKETED = re.compile(r"(?<=\S)\s*[(\[]([^)\]]{1,8})[)\]]$")
_UNIT_SUFFIX = re.compile(r"(?<=\w)[ _](bpm|cm|eur|gbp|kg|km|kwh|lbs|mg|ml|mm|mmhg|usd)$", re.IGNORECASE)
_QUESTIONS = {"is", "has", "was", "had", "does", "did", "can", "owns", "uses", "will"}
_PREPOSITIONS = {"of", "per", "in", "at", "on", "to", "for", "from", "since", "with", "over", "by", "until"}
_PLURALS = {"children", "people", "men", "women", "feet", "teeth", "criteria"}
_SINGULARS = {
    "bias", "gas", "lens", "news", "series", "species", "diabetes", "measles", "herpes", "rabies", "mumps",
    "shingles", "pancreas", "alias", "physics", "mathematics", "economics", "politics", "ethics",
}  # fmt: skip


@lru_cache(maxsize=4096)
def readable(feature: str) -> str:
    """'num_latePayments' is 'number of late payments', and 'petal width (cm)' is 'petal width'."""
    text = _UNIT_SUFFIX.sub("", _BRACKETED.sub("", feature))
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z]|[A-Z]{2})", " ", text)
    words = re.sub(r"_+|(?<=[A-Za-z])\.(?=[A-Za-z])", " ", text).split()
    shouted = text.isupper() and len(words) > 1
    words = [_spelled(word.lower() if shouted else word) for word in words]
    if len(words) > 1 and words[0] in _COUNTING:
        words = ["number", "of", *(words[2:] if words[1] == "of" else words[1:])]
    return " ".join(words) or feature


@lru_cache(maxsize=4096)
def unit_in(feature: str) -> str:
    """'mg/L' for 'CRP (mg/L)' and 'kg' for 'weight_kg', but nothing for 'price (new)'."""
    found = _BRACKETED.search(feature) or _UNIT_SUFFIX.search(feature)
    return found[1] if found and (found[1].casefold() in _UNITS or re.search("[/%°²³$€£]", found[1])) else ""


def in_a_sentence(name: str) -> str:
    """'Yearly Income' is 'yearly income', while 'LDL' and 'vitamin D' keep their capitals."""
    first, *others = name.split()
    # In 'history of Crohn's', the capital is no heading's.
    is_heading = all(word[0].isupper() or word in _PREPOSITIONS for word in others) and first[0].isupper()
    return " ".join([_lowered(first), *(map(_lowered, others) if is_heading else others)])


def is_state(name: str) -> bool:
    """Whether 'not' can stand before it, as before 'married' or 'self-employed'."""
    return name in _STATES or re.fullmatch(r"[a-z-]{2,}[^e]ed", name) is not None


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
    return (
        not re.fullmatch(r"[A-Za-z]?\d*|(?:feature|col|var) ?\d+", name) and name.split()[0] not in _QUESTIONS
    )


@lru_cache(maxsize=4096)
def is_plural(name: str) -> bool:
    """Whether the head noun is plural: 'hours per week' is, and 'number of children' is not."""
    words = re.sub(r"\(.*?\)", "", name).split() or [name]
    end = next(
        (position for position, word in enumerate(words) if position and word in _PREPOSITIONS), len(words)
    )
    # In 'hours worked' the head comes before the participle.
    head = (
        words[end - 2]
        if end > 1 and re.search(r"[^e]ed$|^(?:spent|paid|sold|owed)$", words[end - 1])
        else words[end - 1]
    )
    if head in _PLURALS or head in _SINGULARS:
        return head in _PLURALS
    return head.endswith("s") and not head.endswith(("ss", "us", "is", "'s", "’s"))
