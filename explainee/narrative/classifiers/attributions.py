"""Word attributions as evidence: computed from a Hugging Face classifier, or read from a saliency file."""

import re
from collections.abc import Iterator, Sequence
from os import PathLike
from typing import Self

from pydantic import BaseModel, Field, StrictInt, StrictStr, model_validator

from explainee.errors import InputError
from explainee.files import Source, read_json_lines
from explainee.narrative.classifiers.model_file import Number
from explainee.narrative.classifiers.words import Attribution, word_evidence
from explainee.narrative.evidence import Evidence, Label
from explainee.saliency import explain
from explainee.text import MAX_SENTENCES, Sentence, Token


class SaliencyLine(BaseModel):
    """What `explainee saliency` writes. The unsigned scores do not tell evidence from counter-evidence."""

    id: StrictStr | StrictInt | None = None
    label: Label
    tokens: list[str] = Field(min_length=1)
    signed_scores: list[Number]

    @model_validator(mode="after")
    def _one_score_a_token(self) -> Self:
        if len(self.tokens) != len(self.signed_scores):
            raise ValueError(
                f"there are {len(self.tokens)} tokens but {len(self.signed_scores)} signed_scores"
            )
        return self


def saliency_evidence(
    path: str | PathLike[str] | Source,
) -> tuple[list[str | int], Iterator[Evidence]]:
    """Each line's id, and its evidence. The file's own sentences show what is usual."""
    source = Source.open(path)
    lines = [line for _, line in read_json_lines(source, SaliencyLine)]
    if not 0 < len(lines) <= MAX_SENTENCES:
        raise source.error(f"it must hold from 1 to {MAX_SENTENCES:,} sentences, but holds {len(lines):,}.")
    attributions = [Attribution(line.label, line.tokens, line.signed_scores) for line in lines]
    ids = [number if line.id is None else line.id for number, line in enumerate(lines, start=1)]
    return ids, word_evidence(attributions, attributions)


def transformer_evidence(model: str, texts: Sequence[str], examples: Sequence[str]) -> Iterator[Evidence]:
    """Signed integrated gradients toward each text's predicted class."""
    distinct = list(dict.fromkeys([*texts, *examples]))
    sentences = [_sentence(number, text) for number, text in enumerate(distinct, start=1)]
    attributions = {
        text: Attribution(found.label, found.sentence.forms, found.signed_scores)
        for text, found in zip(distinct, explain(sentences, model).explained, strict=True)
    }
    return word_evidence(
        [attributions[text] for text in texts], [attributions[text] for text in examples or texts]
    )


def _sentence(number: int, text: str) -> Sentence:
    # A contraction stays whole: "didn't" means something to a reader, and "did" and "n't" apart do not.
    forms = re.findall(r"\w+(?:['’-]\w+)*|\S", text)
    if not forms:
        raise InputError(f"Text {number} is empty.")
    return Sentence(str(number), tuple(Token(form, form, "") for form in forms))
