"""Whether words that came without a language are in the one that a model expects."""

import unicodedata
from collections.abc import Sequence

# The commonest of wordfreq's languages in Latin letters.
RIVALS = ("en", "de", "es", "fr", "it", "pt", "nl", "pl", "sv", "tr", "id", "ro", "cs", "vi")
# Zipf's scale: 3 is once in a million words, and each step is ten times as often.
UNCOMMON, UNKNOWN = 4.0, 2.5
CLEAR_LEAD = 3.0
ENOUGH_WORDS = 40


def looks_foreign(tokens: Sequence[str], language: str) -> bool:
    """Only on clear evidence: a name or a rare word must not be enough."""
    from wordfreq import zipf_frequency

    found = [token for token in tokens if token.isalpha()][:ENOUGH_WORDS]
    if 2 * sum(not unicodedata.name(word[0], "").startswith("LATIN") for word in found) > len(found):
        return True
    own = [zipf_frequency(word, language) for word in found]
    # Loading the other languages takes a moment, which most texts are spared.
    if len(found) < 2 or 3 * sum(value < UNCOMMON for value in own) < len(found):
        return False
    if len(found) >= 5 and 2 * sum(value < UNKNOWN for value in own) > len(found):
        return True

    def likelihood(code: str) -> float:
        return sum(zipf_frequency(word, code, wordlist="small", minimum=UNKNOWN) for word in found)

    needed = likelihood(language) + max(CLEAR_LEAD, len(found) / 2)
    return any(likelihood(code) >= needed for code in RIVALS)
