"""A finished analysis: every result, and the files that are made from it."""

import json
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any

import pandas as pd

from explainee.analysis.calibration import calibration_table
from explainee.analysis.catalogue import HEAD_TO_HEAD, RATING, TRACKING, WIN_SHARE
from explainee.analysis.comparisons import LABELS
from explainee.analysis.reporting import Reporting
from explainee.analysis.script import script_files
from explainee.analysis.statistics import Statistics
from explainee.errors import InputError
from explainee.files import csv_text, write_files
from explainee.files.output import without_nan
from explainee.report.page import in_a_notebook, report_html
from explainee.report.publication import pdf_figures, publication_files

if TYPE_CHECKING:
    from explainee.correction import PerceptionModel

LEVEL = ["estimate", "lower", "upper"]
TEST = ["difference", "lower", "upper", "p_value", "p_holm"]
PLAN = ["planned", "p_planned"]
DETAIL = ["se", "t", "df", "lower_these_items", "upper_these_items"]


class Analysis(Statistics):
    """The result of `explainee.fit`. In a notebook it shows its report."""

    @cached_property
    def reporting(self) -> Reporting:
        return Reporting(self)

    @property
    def measures(self) -> pd.DataFrame:
        """Each measure in each condition, with its 95% interval and the number of values behind it."""
        return self.found.levels[["measure", "condition", *LEVEL, "n"]]

    @property
    def conditions(self) -> pd.DataFrame:
        """The main measure in each condition. For word ratings it is the mean rating."""
        main = self.answers.main
        if RATING in self.answers.measures:
            main = RATING
        return self._levels_of(WIN_SHARE.key if main == HEAD_TO_HEAD else main.key)

    @property
    def comparisons(self) -> pd.DataFrame:
        """Every pair of conditions on every measure. The difference is b minus a."""
        return self._tests(self.found.pairs, "comparisons", *PLAN, *DETAIL, "cohens_d", "p_equivalence")

    @property
    def effects(self) -> pd.DataFrame:
        """The main effects of two factors, and the interactions."""
        return self._tests(self.found.effects, "effects", *PLAN, *DETAIL, "cohens_d", "p_equivalence")

    @property
    def attrition(self) -> pd.DataFrame:
        """Who started, left and was excluded in each condition, and the blank answers of the others."""
        return self.reporting.told.attrition.table.reset_index()

    @property
    def verdicts(self) -> pd.DataFrame:
        """The test of each covariate."""
        return self.model.verdicts if self.model else pd.DataFrame(columns=["covariate", "p_value", "p_holm"])

    @property
    def terms(self) -> pd.DataFrame:
        return self._mixed_model.terms

    @property
    def coefficients(self) -> pd.DataFrame:
        return self._mixed_model.coefficients

    @property
    def cut_points(self) -> list[float]:
        return self._mixed_model.cut_points

    def perception_model(self, display: str | None = None) -> "PerceptionModel":
        """Return the model that `explainee.correct` takes: the heatmap's, unless another display is named."""
        if not hasattr(self._mixed_model, "perception_model"):
            raise InputError("Only an analysis of word ratings has a perception model.")
        return self._mixed_model.perception_model(display)

    def methods(self) -> str:
        """Return the analysis as sentences for a paper's methods section."""
        return self.reporting.methods()

    def summary(self) -> dict[str, Any]:
        """Return the content of fit.json. `answer` has the findings in words, the headline first."""
        answers, reporting = self.answers, self.reporting
        specification = answers.specification
        shared = {
            "format": "explainee-outcome-fit",
            "version": 1,
            "engine": None,
            "family": self.family,
            "simulated": self.simulated,
            "exploratory": self.exploratory,
            "interim": self.is_interim,
            "n_total": len(answers.table),
            "n_used": self.n_used,
            "n_participants": self.n_participants,
            "n_items": self.n_items,
            "notes": self.notes,
            "answer": [block.text for block in (*reporting.first_screen, *reporting.other_findings)],
            "sentences_on_first_screen": len(reporting.first_screen),
            **{
                name: getattr(self, name).to_dict("records")
                for name in ("verdicts", "conditions", "comparisons")
            },
            "data_sha256": answers.table.source.sha256,
            "specification": {
                "outcome": specification.outcome.column,
                "counted_as_1": answers.counted_as_1,
                "participant": specification.participant.column,
                "item": specification.item.column or None,
                "condition": specification.condition.column or None,
                "covariates": [each.column for each in specification.covariates],
            },
            "seed": self.seed,
            "versions": self.versions,
        }
        return without_nan(self.model.summary(shared) if self.model else shared)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the tables behind the report, by the name of their file."""
        found = self.found
        tables = {
            "measures.csv": self.measures,
            "conditions.csv": self.conditions,
            "comparisons.csv": self.comparisons,
        }
        optional = {
            "calibration-curve.csv": calibration_table(self.answers),
            "tracking.csv": self._levels_of(TRACKING.key) if TRACKING in self.answers.measures else [],
            "effects.csv": self.effects,
            "team.csv": found.team[[*LABELS["team"], *TEST, *DETAIL]],
            "split-measures.csv": found.split_levels[[*LABELS["split-measures"], *LEVEL, "n"]],
            "split-comparisons.csv": self._tests(found.split_pairs, "split-comparisons", *DETAIL, "cohens_d"),
        }
        tables |= {name: table for name, table in optional.items() if len(table)}
        if self.preferences:
            tables |= {"pairs.csv": self.preferences.pairs, "ranking.csv": self.preferences.ranking}
        for highlights in self.highlights:
            for name, table in highlights.tables().items():
                tables[name] = pd.concat([tables[name], table]) if name in tables else table
        tables = {
            name: table.assign(simulated=self.simulated)
            for name, table in (tables | {"attrition.csv": self.attrition}).items()
        }
        of_model = self.model.tables() if self.model else {"verdicts.csv": self.verdicts}
        return tables | {
            name: table.assign(simulated=True) if self.simulated else table
            for name, table in of_model.items()
        }

    def files(self) -> dict[str, bytes]:
        """Return what `explainee analyze` writes, by name."""
        texts = {
            "report.html": report_html(self.reporting.report),
            **{name: csv_text(table) for name, table in self.tables().items()},
            "fit.json": json.dumps(self.summary(), indent=2) + "\n",
            **(self.model.documents() if self.model else {}),
            **script_files(self.found, self.model, simulated=self.simulated),
        }
        return {name: text.encode() for name, text in texts.items()}

    def publication_files(self) -> dict[str, bytes]:
        """Return LaTeX tables, vector figures, the methods sentences and the versions, by relative path."""
        files = publication_files(self.reporting.report)
        return files | pdf_figures(files)

    def save(self, folder: str | PathLike[str], *, publication: bool = False) -> None:
        """Write `files`, and with `publication` the `publication_files` too."""
        files = self.files() | (self.publication_files() if publication else {})
        write_files(folder, files)

    def _levels_of(self, key: str) -> pd.DataFrame:
        levels = self.found.levels
        return levels.loc[levels["measure"] == key, ["condition", *LEVEL]].reset_index(drop=True)

    def _tests(self, tests: pd.DataFrame, name: str, *further: str) -> pd.DataFrame:
        sentences = [self.reporting.told.apa(test) for test in tests.itertuples()]
        return tests[[*LABELS[name], *TEST, *further]].assign(apa=sentences)

    def _repr_html_(self) -> str:
        return in_a_notebook(report_html(self.reporting.report))

    def __repr__(self) -> str:
        kind = "simulated answers" if self.simulated else "answers"
        return f"<Analysis of {self.n_used:,} {kind}: {self.answers.main.label}>"
