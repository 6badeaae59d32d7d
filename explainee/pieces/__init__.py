"""From the word pieces and scores of any attribution tool to words."""

from explainee.pieces.joining import MERGED, Words, are_pieces
from explainee.pieces.tools import words

__all__ = ["MERGED", "Words", "are_pieces", "words"]
