"""The files that are made from the analysis of an outcome."""

import json
from dataclasses import dataclass
from typing import Any

import pandas as pd

from explainee.files import csv_text
from explainee.files.output import r_string, without_nan
from explainee.outcomes import sentences
from explainee.outcomes.reported import Reported
from explainee.outcomes.results import OutcomeResults
from explainee.outcomes.sections import build_report
from explainee.report.content import Report
from explainee.report.page import report_html
from explainee.stats.mgcv.script import SCRIPT, r_names, script_files
from explainee.stats.verdict_script import with_verdicts


@dataclass(frozen=True, eq=False, repr=False)
class OutcomeFit(OutcomeResults, Reported):
    """The result of `explainee.fit` for an outcome of your choice. In a notebook it shows its report."""

    def summary(self) -> dict[str, Any]:
        """The content of fit.json."""
        specification = self.specification
        return {
            "format": "explainee-outcome-fit",
            "version": 1,
            "engine": self.engine,
            "family": self.family,
            "simulated": self.answers.simulated,
            "exploratory": self.exploratory,
            "converged": bool(self.estimate.converged),
            "n_total": self.answers.n_total,
            "n_used": self.n_used,
            "n_participants": self.n_participants,
            "n_items": self.n_items,
            "cut_points": self.cut_points,
            "notes": self.notes,
            "answer": [block.text for block in sentences.answer(self)],
            "verdicts": _records(self.verdicts),
            "conditions": _records(self.conditions),
            "comparisons": _records(self.comparisons),
            "data_sha256": self.answers.sha256,
            "specification": {
                "outcome": specification.outcomes[0].column,
                "counted_as_1": self.answers.outcome.counted or None,
                "participant": specification.participant.column,
                "item": specification.item.column or None,
                "condition": specification.condition.column or None,
                "covariates": [each.column for each in specification.covariates],
                "terms": [term.label for term in self.frame.terms],
            },
            "seed": self.seed,
            "versions": self.versions,
        }

    def files(self) -> dict[str, bytes]:
        tables = {
            "verdicts.csv": self.verdicts,
            "conditions.csv": self.conditions,
            "comparisons.csv": self.comparisons,
            "terms.csv": self.terms,
            "coefficients.csv": self.coefficients,
        }
        texts = {name: csv_text(table) for name, table in tables.items()}
        texts["report.html"] = report_html(self._report)
        texts["fit.json"] = json.dumps(self.summary(), indent=2) + "\n"
        return {name: text.encode() for name, text in texts.items()} | self._script()

    def methods(self) -> str:
        """The analysis, as sentences for a paper's methods section."""
        return sentences.methods(self)

    def _own_report(self) -> Report:
        return build_report(self)

    def _script(self) -> dict[str, bytes]:
        """The model's formula needs plain names, while the verdicts go by the file's."""
        files = script_files(self.frame, engine=self.engine, simulated=self.answers.simulated)
        aliases = [
            f"ratings[[{r_string(header)}]] <- ratings${name}\n"
            for header, name in r_names(self.frame).items()
            if name != header
        ]
        return with_verdicts(files | {SCRIPT: files[SCRIPT] + "".join(aliases).encode()}, self.frame)

    def __repr__(self) -> str:
        kind = "simulated answers" if self.answers.simulated else "answers"
        outcome = self.specification.outcomes[0].label
        return f"<Fit of {self.n_used:,} {kind}: {self.family} {outcome}, by {self.engine}>"


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    return without_nan(table.to_dict("records"))
