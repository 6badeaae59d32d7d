"""From planned sentences to text. The row and the classes are named once, and then referred back to."""

import re
from dataclasses import dataclass, replace

from explainee.narrative import templates
from explainee.narrative.answers import Fact
from explainee.narrative.claims import Claim
from explainee.narrative.evidence import Evidence
from explainee.narrative.facts import percentage
from explainee.narrative.grammar import joined, plural_verb
from explainee.narrative.key_features import KeyFeature
from explainee.narrative.names import is_plural
from explainee.narrative.ordering import Relation
from explainee.narrative.outcomes import Outcomes
from explainee.narrative.planning import PlannedSentence, can_be_nouns
from explainee.narrative.roles import Role
from explainee.wording import capitalised, either

ROUGH_FIDELITY = 0.5
SHARED_LEVELS = ("high ", "low ", "large ", "small ", "above-average ", "below-average ")
MAX_REPEATED_WORDS = 4
"""Of two classes, the second is called 'the rest' if its name is longer."""


@dataclass(frozen=True)
class Sentence:
    """A sentence and what it traces to: the roles of its claims, a source, or both."""

    text: str
    features: tuple[str, ...] = ()
    role: Role | None = None
    """Of the first feature. Each claim has its own."""
    source: str = ""
    relation: Relation = Relation.NONE
    """To the sentence before."""
    connective: str = ""
    claims: tuple[Claim, ...] = ()


class Writer:
    """Writes one text from left to right, and remembers what the reader has been told."""

    def __init__(
        self, evidence: Evidence, outcomes: Outcomes, numbers: bool, *, hides_classes: bool = False
    ) -> None:
        self.evidence, self.outcomes, self.subject = evidence, outcomes, outcomes.subject
        self.numbers, self.hides_classes = numbers, hides_classes
        self.row_is_named = False

    def opening(self) -> Sentence:
        outcome = self.outcomes.of(self.evidence.prediction).prediction
        self.row_is_named = self.subject.noun in re.findall(r"\w+", outcome)
        return Sentence(_sentence(templates.OPENING.format(outcome=outcome)), source="prediction")

    def reasons(self, plan: list[PlannedSentence]) -> list[Sentence]:
        sentences = [self._realise(planned) for planned in plan]
        if not any(planned.points[0].side == "for" for planned in plan):
            lack = templates.NO_EVIDENCE if plan else templates.NO_FEATURES
            noun = "word" if self.evidence.features_are_words else "factor"
            sentences.insert(0, Sentence(_sentence(lack.format(noun=noun)), source="prediction"))
        if self.evidence.fidelity is not None and self.evidence.fidelity < ROUGH_FIDELITY:
            sentences.append(Sentence(_sentence(templates.ROUGH), source="fidelity"))
        return sentences

    def _realise(self, planned: PlannedSentence) -> Sentence:
        keys = [point.key for point in planned.points]
        clause = self._filled(planned, keys)
        if planned.points[0].is_compared:
            clause += self._comparison(keys[0], planned.facts[0])
        return Sentence(
            _sentence(f"{planned.connective}, {clause}" if planned.connective else clause),
            tuple(key.feature for key in keys),
            keys[0].role,
            next((point.definition.source for point in planned.points if point.definition), ""),
            planned.relation,
            planned.connective,
            tuple(key.claim for key in keys),
        )

    def _filled(self, planned: PlannedSentence, keys: list[KeyFeature]) -> str:
        template, words = planned.template, keys[0].vocabulary
        facts = [self._with_figures(fact, key) for fact, key in zip(planned.facts, keys, strict=True)]
        if "{name}" in template and words:
            value = words.value(keys[0].claim.value) + self._effect(keys[0])
            return either(template, second=is_plural(words.quantity)).format(name=words.quantity, value=value)
        if "{also}" in template:
            text = self._clauses(facts, also=True)[0]
        elif "{facts}" in template:
            text = joined(self._clauses(facts))
        elif words is None:
            text = f"the {'words' if len(facts) > 1 else 'word'} {joined([fact.noun for fact in facts])}"
        elif can_be_nouns(planned.points, facts):
            text = self._nouns([fact.noun for fact in facts])
        else:
            text = joined([f"that {clause}" for clause in self._clauses(facts)])
        is_many = len(facts) > 1 or (facts[0].is_plural and "{reasons}" not in template)
        return re.sub(r"\{\w+\}", lambda _: text, either(template, second=is_many))

    def _with_figures(self, fact: Fact, key: KeyFeature) -> Fact:
        figures = self._effect(key)
        if key.vocabulary is None and not key.claim.value and key.claim.share is not None:
            texts = self._members(str(self.evidence.prediction), "texts")
            figures = f" (found in {percentage(key.claim.share)} of {texts}){figures}"
        if not figures:
            return fact
        return replace(fact, rest=(fact.rest + figures).strip(), noun=fact.noun and fact.noun + figures)

    def _effect(self, key: KeyFeature) -> str:
        return f" [effect {key.effect:+z.2g}]".replace("-", "−") if self.numbers else ""

    def _nouns(self, nouns: list[str]) -> str:
        """Return a list of noun phrases. A level that all of them share is said once."""
        level = nouns[0].split()[0] + " "
        if level in SHARED_LEVELS and all(noun.startswith(level) for noun in nouns):
            return f"{self._possessive()} {level}{joined([noun.removeprefix(level) for noun in nouns])}"
        return joined([f"{self._possessive()} {noun}" for noun in nouns])

    def _clauses(self, facts: list[Fact], *, also: bool = False) -> list[str]:
        """Return the facts as clauses. All that is said of the row itself makes one, which comes first."""
        by_verb: dict[str, list[str]] = {}
        for fact in facts:
            if fact.verb and not fact.topic:
                by_verb.setdefault(fact.verb, []).append(fact.rest)
        clauses = [self._about_row(by_verb, also=also)] if by_verb else []
        for fact in facts:
            if fact.topic:
                clauses.append(f"{self._possessive()} {fact.topic} {fact.verb} {fact.rest}")
            elif not fact.verb:
                clauses.append(fact.rest)
        return clauses

    def _about_row(self, by_verb: dict[str, list[str]], *, also: bool) -> str:
        row = f"this {self.subject.noun}"
        if self.row_is_named and self.subject.possessive:
            row = "they" if self.subject.is_person else "it"
        self.row_is_named = True
        predicates: list[str] = []
        for verb, rests in by_verb.items():
            verb = plural_verb(verb) if row == "they" else verb
            if also and not predicates:
                verb = f"{verb} also" if verb in ("is", "are", "was", "were") else f"also {verb}"
            # 'Are not married and retired' could deny both.
            rests = sorted(rests, key=lambda rest: rest.startswith(("no ", "not ")))
            predicates.append(f"{verb} {joined(list(filter(None, rests)) or [''])}".strip())
        return f"{row} {joined(predicates)}"

    def _possessive(self) -> str:
        if not self.subject.possessive:
            return "the"
        was_named, self.row_is_named = self.row_is_named, True
        return self.subject.possessive if was_named else f"this {self.subject.noun}'s"

    def _comparison(self, key: KeyFeature, fact: Fact) -> str:
        comparison, words = key.claim.comparison, key.vocabulary
        assert comparison and words
        if comparison.of == "range":
            side = "above" if float(key.claim.value or 0) > comparison.figures[1] else "below"
            rows, usual = self._members(comparison.other), words.range(comparison.figures)
            if comparison.figures[0] == comparison.figures[1]:
                return f", against {usual} for most {rows}"
            return f": that is {side} the usual range for {rows} ({usual})"
        favoured, other = self._members(comparison.favoured), self._members(comparison.other, "those")
        is_long = len(other.split()) > MAX_REPEATED_WORDS and " not " not in other
        if (
            self.outcomes.is_binary
            and is_long
            and not (self.hides_classes and key.claim.direction == "against")
        ):
            other = "the rest"
        if comparison.of == "means":
            near, far = words.averages(*comparison.figures)
            return f": the average is {near} for {favoured}, against {far} for {other}"
        more, less = map(percentage, comparison.figures)
        if fact.echo:
            return f": {more} of {favoured} {fact.echo}, against {less} of {other}"
        return f", which is true of {more} of {favoured}, against {less} of {other}"

    def _members(self, label: str, rows: str = "") -> str:
        members = self.outcomes.of(label).members
        if self.hides_classes:
            rival = "the other" if self.outcomes.is_binary else "another"
            members = (
                f"{{rows}} in {'the predicted' if label == str(self.evidence.prediction) else rival} class"
            )
        # 'Those' cannot follow an adjective, as in '“benign” those'.
        is_noun = rows != "those" or members.startswith("{rows}")
        return members.replace("{rows}", rows if rows and is_noun else self.subject.plural)


def bar_label(key: KeyFeature) -> str:
    """Return the feature as the graphic names it."""
    if key.vocabulary is None:
        return f"“{key.name}”"
    return f"{key.name}: {key.vocabulary.value(key.claim.value)}"


def _sentence(clause: str) -> str:
    return capitalised(f"{clause}.")
