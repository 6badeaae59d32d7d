"""The files that are made from a fit."""

import json
from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from explainee.correction import PerceptionModel
from explainee.files import csv_text
from explainee.files.output import without_nan
from explainee.outcomes.reported import Reported
from explainee.perception.fitted import perception_model
from explainee.perception.report.answers import answer, display_changes, lead
from explainee.perception.report.planned import opening, pair_tests, with_plan
from explainee.perception.report.prose import methods
from explainee.perception.report.sections import build_report
from explainee.perception.results import Results
from explainee.report.content import Report, Section
from explainee.report.page import report_html
from explainee.stats.mgcv import script_files
from explainee.stats.verdict_script import with_verdicts


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Results, Reported):
    """The result of `explainee.fit`. In a notebook it shows its report."""

    def perception_model(self, display: str | None = None) -> PerceptionModel:
        """The model that `explainee.correct` takes: the heatmap's, unless another display is named."""
        return perception_model(self, display, seed=self.settings.seed)

    def summary(self) -> dict[str, Any]:
        """The content of fit.json."""
        checks = self.checks
        comparisons = [
            {
                "covariate": each.other.covariate,
                "display": each.other.condition,
                "outcome": each.outcome if each.other.is_bias else None,
                "stretches": each.stretches,
            }
            for each in self.comparisons
        ]
        said = [*opening(self), *answer(self), *display_changes(self), *lead(self)]
        summary = {
            "format": "explainee-fit",
            "version": 1,
            "engine": self.engine,
            "model": self.frame.model,
            "simulated": self.ratings.simulated,
            "converged": bool(self.estimate.converged),
            "n_total": len(self.ratings.table),
            "n_used": self.n_used,
            "n_participants": self.n_participants,
            "exclusions": [_record(each, without="subject") for each in self.exclusions],
            "cut_points": self.cut_points,
            "scale_points": self.frame.scale_points.tolist(),
            "notes": self.notes,
            "answer": [block.text for block in said],
            "findings": [_record(finding, without="is_bias") for finding in self.findings],
            "comparisons": comparisons,
            "stability": checks.stability and {term: checks.verdict(term) for term in self.estimate.terms},
            "validation": checks.validation and _record(checks.validation, without="rival"),
            "data_sha256": self.ratings.sha256,
            "specification": asdict(self.settings)
            | {"terms": [_record(term, without="by") for term in self.frame.terms]},
            "seed": self.settings.seed,
            "versions": self.versions,
        }
        return without_nan(summary)

    def files(self) -> dict[str, bytes]:
        """What `explainee analyze` writes, by name."""
        texts = {
            "report.html": report_html(self._report),
            **{name: csv_text(table) for name, table in self._verdict_tables().items()},
            "terms.csv": csv_text(self.terms),
            "coefficients.csv": csv_text(self.coefficients),
            "fit.json": json.dumps(self.summary(), indent=2) + "\n",
            "model.json": self.perception_model().model_dump_json() + "\n",
        }
        script = script_files(self.frame, engine=self.engine, simulated=self.ratings.simulated)
        return {name: text.encode() for name, text in texts.items()} | with_verdicts(script, self.frame)

    def _verdict_tables(self) -> dict[str, pd.DataFrame]:
        tables = {
            "verdicts.csv": self.verdicts,
            "tracking.csv": self.tracking.table,
            "conditions.csv": self.means.table,
        }
        if self.frame.conditions:
            tables["comparisons.csv"] = pair_tests(self)
        if self.frame.interactions:
            tables["interactions.csv"] = self.tests.interactions
        return tables

    def methods(self) -> str:
        """The analysis, as sentences for a paper's methods section."""
        return methods(self)

    def _own_report(self) -> Report:
        return build_report(self)

    def _arranged(self, sections: list[Section]) -> list[Section]:
        return with_plan(self, sections)

    def __repr__(self) -> str:
        kind = "simulated ratings" if self.ratings.simulated else "ratings"
        return f"<Fit of {self.n_used:,} {kind}: {self.frame.model} model, by {self.engine}>"


def _record(instance: Any, *, without: str) -> dict[str, Any]:
    """A dataclass as fit.json has it, where a condition is called a display."""
    fields = asdict(instance).items()
    return {"display" if name == "condition" else name: value for name, value in fields if name != without}
