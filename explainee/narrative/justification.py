"""One justified prediction, and the narrator who puts evidence into words."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from html import escape
from random import Random
from typing import Any

from explainee.errors import InputError
from explainee.narrative import templates
from explainee.narrative.evidence import Evidence, Label
from explainee.narrative.glossary import Glossary
from explainee.narrative.graphic import STYLESHEET, effect_bars
from explainee.narrative.key_features import MAX_FEATURES, KeyFeature, key_features
from explainee.narrative.messages import core_messages, merged_by_role, secondary_messages
from explainee.narrative.ordering import order
from explainee.narrative.outcomes import outcome_phrase
from explainee.narrative.phrases import label
from explainee.narrative.roles import Role
from explainee.narrative.selection import select_definitions
from explainee.narrative.wording import Sentence, as_sentence, realise

ROUGH_FIDELITY = 0.5
SHOWN_IN_NOTEBOOK = 20


@dataclass(frozen=True, repr=False)
class Justification:
    prediction: Label
    roles: dict[str, Role]
    effects: dict[str, float]
    intercept: float
    sentences: tuple[Sentence, ...]
    """The first one states the prediction."""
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
    outcomes: Mapping[Any, str] = field(default_factory=dict)
    """For each class, the words that complete 'The model predicts ...'."""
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
        plan = order(merged_by_role(core) if evidence.features_are_words else core, definitions, random)
        body = realise(plan, random, numbers=self.numbers)
        rough = evidence.fidelity is not None and evidence.fidelity < ROUGH_FIDELITY
        caveat = [Sentence(as_sentence(templates.ROUGH), source="fidelity")] if rough else []
        return Justification(
            prediction=evidence.prediction,
            roles=dict(zip(evidence.features, roles, strict=True)),
            effects=dict(zip(evidence.features, evidence.effects.tolist(), strict=True)),
            intercept=evidence.intercept,
            sentences=(*self._opening(evidence, keys), *body, *caveat),
            bars=tuple((label(key), key.effect) for key in keys),
            fidelity=evidence.fidelity,
        )

    def _opening(self, evidence: Evidence, keys: list[KeyFeature]) -> list[Sentence]:
        outcome = self.outcomes.get(evidence.prediction) or outcome_phrase(evidence.prediction)
        clauses = [templates.OPENING.format(outcome=outcome.removesuffix("."))]
        if not any(key.claim.direction == "for" for key in keys):
            lack = templates.NO_EVIDENCE if keys else templates.NO_FEATURES
            clauses.append(lack.format(noun="word" if evidence.features_are_words else "factor"))
        return [Sentence(as_sentence(clause), source="prediction") for clause in clauses]
