"""The optional part of an analysis, as its report and files tell it: covariates and the mixed model."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from explainee.analysis import model_blocks
from explainee.analysis.figures import Numbers
from explainee.analysis.model_fit import ModelFit
from explainee.report.canvas import ACCENT, MUTED, Chart, new_chart
from explainee.report.content import Block, Point, Section, Text
from explainee.stats.diagnostics import cautions
from explainee.stats.effects import Z_95
from explainee.stats.findings import Finding
from explainee.stats.people import each_participants_size
from explainee.wording import capitalised, listed, p_phrase, short_pair

FAMILIES = {"binary": "logistic", "ordinal": "cumulative logit", "continuous": "Gaussian"}
COURSES = {
    "rises": "rises with",
    "falls": "falls with",
    "peak": "peaks at a middle value of",
    "trough": "dips at a middle value of",
}
COVARIATE_METHOD = (
    "Each numeric covariate has a broken line with knots spread evenly through its values, and is tested "
    "allowing for the others."
)


class Model(ModelFit):
    """Adds what the report and the files say of the fit. The model of word ratings has words of its own."""

    question = "What goes with the outcome?"

    def notes(self) -> list[str]:
        if not self.is_reported:
            return [note for note in self.frame.notes if note.startswith("Left out")]
        return [*self.fit()[2], *self.frame.notes, *self.estimate.notes, *cautions(self.frame, self.estimate)]

    def headline(self) -> str:
        """Return what the covariates' tests say, or nothing if there are none."""
        outcome, findings = self.specification.outcome.label, self.findings
        if significant := [each for each in findings if each.is_significant]:
            return f"{capitalised(outcome)} varies with {self.names(significant)}."
        if tested := [each for each in findings if math.isfinite(each.p_value)]:
            return f"No significant link was found between {outcome} and {self.names(tested, 'or')}."
        return (
            f"The link between {outcome} and {self.names(findings, 'or')} could not be tested."
            if findings
            else ""
        )

    def main_points(self) -> list[Point]:
        significant = sorted(
            (each for each in self.findings if each.is_significant), key=lambda each: each.p_holm
        )
        return [self._point(finding) for finding in significant]

    def other_points(self) -> list[Point]:
        return [Point(text) for text in model_blocks.not_significant(self, self.findings, "effect")]

    def chart(self) -> Chart | None:
        return model_blocks.size_chart(self, self.findings, "Difference in the outcome")

    def sections(self) -> list[Section]:
        aside = Text(f"Each size is a difference in {self.specification.outcome.label}.", "aside")
        covariates: list[Block] = [model_blocks.verdict_grid(self, "Size"), aside] if self.findings else []
        return [
            Section("verdicts", "Covariates", covariates),
            Section("people", "How people differ", list(self._people())),
            Section("model", "The mixed model", list(self._mixed_model()) if self.is_reported else []),
        ]

    def methods(self) -> list[str]:
        sentences = []
        if self.findings:
            sentences.append(
                f"We compared the conditions at the same values of {self.names(self.findings)}."
                * bool(self.frame.conditions)
            )
            sentences.append(
                f"{COVARIATE_METHOD} The covariates are a family of their own for Holm's adjustment."
            )
        if self.is_reported:
            terms = (
                f"the terms {listed(term.label for term in self.frame.terms)}"
                if self.frame.terms
                else "only an intercept"
            )
            sentences.append(
                f"We also fitted a {FAMILIES[self.frame.family]} additive mixed model with {terms}, by "
                f"{self.engine_name()}."
            )
        return list(filter(None, sentences))

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {"verdicts.csv": self.verdicts}
        if self.frame.interactions:
            tables["interactions.csv"] = self.tests.interactions
        if self.is_reported:
            tables |= {"terms.csv": self.terms, "coefficients.csv": self.coefficients}
        return tables

    def documents(self) -> dict[str, str]:
        return {}

    def summary(self, shared: dict[str, Any]) -> dict[str, Any]:
        """Return the content of fit.json, given what every analysis has in it."""
        if not self.is_reported:
            return shared
        return shared | {
            "engine": self.engine,
            "converged": bool(self.estimate.converged),
            "cut_points": self.cut_points,
            "specification": shared["specification"] | {"terms": [term.label for term in self.frame.terms]},
        }

    def _point(self, finding: Finding) -> Point:
        """A direction is claimed only where the size's interval bears it out."""
        outcome, size = self.specification.outcome, finding.size
        numbers = (
            Numbers(1, True)
            if outcome.family == "binary"
            else Numbers.for_values([size.points], [size.upper - size.points])
        )
        high, low = (
            f"“{end}”" if isinstance(finding.highest, str) else end
            for end in short_pair(finding.highest, finding.lowest)
        )
        p = p_phrase(finding.p_holm, is_adjusted=finding.p_holm != finding.p_value)
        detail = (
            f"It is {numbers.difference(size.points, signed=False)} higher at {high} than at {low} "
            f"(95% CI {numbers.span(size.lower, size.upper, signed=False)}, {p})."
        )
        course = COURSES.get(finding.shape, "varies with")
        if not size.lower > 0:
            course = "varies with"
            detail += " The test weighs all of its values, and these two alone do not differ significantly."
        return Point(detail, f"{capitalised(outcome.label)} {course} {self.names([finding])}.")

    def _people(self) -> Iterator[Block]:
        charts = []
        for place, finding in enumerate(self.findings, start=1):
            if finding.is_significant and (sizes := each_participants_size(self.tests, finding)):
                name = self.names([finding])
                yield Point(model_blocks.people_sentences(sizes, "participant"), f"{name}:")
                caption = (
                    f"Each participant's own effect of {name}, with 95% intervals. The dashes are the mean."
                )
                charts.append(
                    model_blocks.people_chart(f"people-{place}", caption, sizes, "participant", "Size")
                )
        yield from charts

    def _mixed_model(self) -> Iterator[Block]:
        yield Text(
            model_blocks.WHY_TERMS_DIFFER if self.options.model_tests else model_blocks.WITHOUT_TESTS, "aside"
        )
        smooths = [term.covariates[0] for term in self.frame.terms if term.kind == "smooth"]
        for place, column in enumerate(smooths, start=1):
            covariate, effect = self.specification.covariate(column), self.effects.of(column)
            caption = f"The model's curve for {covariate.label}, with its 95% band for these very people"
            unit = f"Effect ({model_blocks.SCALES[self.frame.family]})"
            chart, axes = new_chart(f"effect-{place}", caption, covariate.axis_label, unit)
            lower, upper = effect.values + np.outer([-Z_95, Z_95], effect.errors)
            axes.fill_between(effect.at, lower, upper, color=ACCENT, alpha=0.2, lw=0)
            axes.plot(effect.at, effect.values, color=ACCENT)
            axes.axhline(0, color=MUTED, linewidth=0.6, zorder=0)
            yield chart
        yield model_blocks.term_grid(self, "terms", "The model's terms")
        yield model_blocks.coefficient_grid(self)
