"""How the report speaks of each covariate."""

from collections.abc import Iterable
from typing import NamedTuple

from explainee.gamm.columns import ORDER, PLAIN_NAMES, SALIENCY
from explainee.gamm.findings import Finding, Size


class Phrases(NamedTuple):
    axis: str
    low: str
    high: str
    value: str


PHRASES = {
    SALIENCY: Phrases("Saliency", "words with a low score", "words with a high score", "a saliency of {}"),
    "display_index": Phrases(
        "Trials seen before", "words early in the study", "words late in the study", "{} earlier trial(s)"
    ),
    "word_length": Phrases("Word length (characters)", "shorter words", "longer words", "{} character(s)"),
    "sentence_length": Phrases(
        "Sentence length (tokens)",
        "words in short sentences",
        "words in long sentences",
        "a sentence of {} token(s)",
    ),
    "relative_word_frequency": Phrases("Word frequency", "rare words", "frequent words", "a frequency of {}"),
    "lemma_polarity": Phrases(
        "Word sentiment (negative to positive)", "negative words", "positive words", "a sentiment of {}"
    ),
    "normalized_saliency_rank": Phrases(
        "Saliency rank (1 is the sentence's last)",
        "words that outrank the rest of their sentence",
        "words that rank low in their sentence",
        "a normalized rank of {}",
    ),
    "word_position": Phrases(
        "Position in the sentence", "words early in the sentence", "words late in the sentence", "position {}"
    ),
    "left_saliency": Phrases(
        "Saliency of the left neighbour",
        "words after a low-scoring word",
        "words after a high-scoring word",
        "a left neighbour of saliency {}",
    ),
    "right_saliency": Phrases(
        "Saliency of the right neighbour",
        "words before a low-scoring word",
        "words before a high-scoring word",
        "a right neighbour of saliency {}",
    ),
}
_CAPITALIZATION = {
    "all_upper": "all capitals",
    "first_upper": "a capital first letter",
    "other": "lower case",
}


def sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]


def listed(items: Iterable[str], conjunction: str = "and") -> str:
    *others, last = items
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def number(value: float, decimals: int = 2, *, signed: bool = False) -> str:
    return f"{value:{'+' if signed else ''}z.{decimals}f}".replace("-", "−")


def short_number(value: float) -> str:
    """A covariate's value, as exactly as a sentence needs it."""
    return number(value, 0) if value % 1 == 0 or abs(value) >= 10 else f"{value:.2g}".replace("-", "−")


def value_phrase(covariate: str, value: float | str) -> str:
    if not isinstance(value, str):
        return PHRASES[covariate].value.format(short_number(value)).replace("(s)", "" if value == 1 else "s")
    if covariate == "capitalization":
        return _CAPITALIZATION.get(value, f"“{value}”")
    return f"the {'order' if covariate == ORDER else 'relation'} “{value}”"


def interval(size: Size) -> str:
    return f"{number(size.lower)} to {number(size.upper)}"


def direction(finding: Finding) -> str:
    name = PLAIN_NAMES[finding.covariate]
    if finding.shape == "flat":
        return f"The {name} has an effect too small to matter."
    if finding.shape == "levels":
        return f"The {name} changes how important a word looks."
    phrases = PHRASES[finding.covariate]
    return {
        "rises": f"{sentence_case(phrases.high)} look more important.",
        "falls": f"{sentence_case(phrases.low)} look more important.",
        "peak": f"Words look most important at a middling {name}.",
        "trough": f"Both {phrases.low} and {phrases.high} look more important than those in between.",
    }[finding.shape]


def amount(finding: Finding) -> str:
    high, low = (value_phrase(finding.covariate, value) for value in (finding.highest, finding.lowest))
    return (
        f"With {high}, a word is rated {number(finding.size.points)} points higher than with {low} "
        f"(95% interval {interval(finding.size)})."
    )
