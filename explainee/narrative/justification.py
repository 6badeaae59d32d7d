"""One justified prediction, and the narrator who puts evidence into words."""

from dataclasses import dataclass, field
from html import escape
from random import Random
from typing import Any

from explainee.errors import InputError
from explainee.narrative.evidence import Evidence, Label
from explainee.narrative.glossary import Glossary
from explainee.narrative.graphic import STYLESHEET, effect_bars
from explainee.narrative.key_features import MAX_FEATURES, key_features
from explainee.narrative.messages import core_messages, secondary_messages
from explainee.narrative.ordering import order
from explainee.narrative.outcomes import Outcomes
from explainee.narrative.planning import plan_sentences
from explainee.narrative.roles import Role
from explainee.narrative.selection import select_definitions
from explainee.narrative.wording import Sentence, Writer, bar_label

SHOWN_IN_NOTEBOOK = 20


@dataclass(frozen=True, repr=False)
class Justification:
    prediction: Label
    roles: dict[str, Role]
    effects: dict[str, float]
    intercept: float
    sentences: tuple[Sentence, ...]
    """The first one states the prediction."""
    reasons: str
    """The text without the prediction and the classes' names, for a page that hides the prediction."""
    bars: tuple[tuple[str, float], ...]
    """The label and effect of each key feature."""
    fidelity: float | None = None

    @property
    def text(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)

    @property
    def score(self) -> float:
        return self.intercept + sum(self.effects.values())

    def as_dict(self) -> dict[str, Any]:
        return {
            "version": 1,
            "prediction": self.prediction,
            "roles": self.roles,
            "text": self.text,
            "reasons": self.reasons,
            "effects": self.effects,
            "intercept": self.intercept,
            "fidelity": self.fidelity,
            "sentences": [
                {
                    "text": each.text,
                    "features": each.features,
                    "role": each.role,
                    "source": each.source or None,
                    "claims": [claim.as_dict() for claim in each.claims],
                }
                for each in self.sentences
            ],
        }

    def html(self) -> str:
        note = (
            ""
            if self.fidelity is None
            else f"<p><small>Surrogate fidelity (R²): {self.fidelity:.2f}</small></p>"
        )
        return f'<div class="justification"><p>{escape(self.text)}</p>{effect_bars(self.bars)}{note}</div>'

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Justification({self.text!r})"

    def _repr_html_(self) -> str:
        return Justifications([self])._repr_html_()


class Justifications(list[Justification]):
    """A list that displays itself in a notebook."""

    def _repr_html_(self) -> str:
        shown = "".join(justification.html() for justification in self[:SHOWN_IN_NOTEBOOK])
        rest = (
            f"<p>… and {len(self) - SHOWN_IN_NOTEBOOK:,} more.</p>" if len(self) > SHOWN_IN_NOTEBOOK else ""
        )
        return f"<style>{STYLESHEET.read_text(encoding='utf-8')}</style>{shown}{rest}"


@dataclass(frozen=True)
class Narrator:
    glossary: Glossary = field(default_factory=Glossary)
    outcomes: Outcomes = field(default_factory=Outcomes)
    seed: int = 0
    max_features: int = MAX_FEATURES
    numbers: bool = False

    def __post_init__(self) -> None:
        if self.max_features < 1:
            raise InputError("max_features must be at least 1.")

    def tell(self, evidence: Evidence) -> Justification:
        roles = evidence.expectation.roles(evidence.effects)
        keys = key_features(evidence, roles, self.glossary, self.max_features)
        # Seeded by the story, so a row's text depends neither on its position nor on the rows around it.
        random = Random(
            repr((self.seed, evidence.prediction, [(key.feature, key.role.value) for key in keys]))
        )
        core = core_messages(keys, self.glossary)
        definitions = select_definitions(core, secondary_messages(keys, self.glossary))
        plan = plan_sentences(order(core, definitions, random), self.outcomes.subject, random)
        named = Writer(evidence, self.outcomes, self.numbers)
        unnamed = Writer(evidence, self.outcomes, self.numbers, hides_classes=True)
        return Justification(
            prediction=evidence.prediction,
            roles=dict(zip(evidence.features, roles, strict=True)),
            effects=dict(zip(evidence.features, evidence.effects.tolist(), strict=True)),
            intercept=evidence.intercept,
            sentences=(named.opening(), *named.reasons(plan)),
            reasons=" ".join(sentence.text for sentence in unnamed.reasons(plan)),
            bars=tuple((bar_label(key), key.effect) for key in keys),
            fidelity=evidence.fidelity,
        )
