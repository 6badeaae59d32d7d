"""A finished analysis, and the files that are made from it."""

import json
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from functools import cached_property
from html import escape
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from explainee.files import csv_text, replacing
from explainee.gamm import report
from explainee.gamm.checks import Checks
from explainee.gamm.columns import SENTENCE, WORKER
from explainee.gamm.comparison import Comparison, compare_displays
from explainee.gamm.diagnostics import Diagnostics, cautions, diagnose
from explainee.gamm.effects import Effects
from explainee.gamm.estimate import Estimate
from explainee.gamm.exclusions import Exclusion
from explainee.gamm.findings import Finding, find_all
from explainee.gamm.mgcv import script_files
from explainee.gamm.ratings import Ratings
from explainee.gamm.settings import Settings
from explainee.gamm.specification import Specification
from explainee.gamm.tables import coefficient_table, term_table

if TYPE_CHECKING:
    from explainee.correction import PerceptionModel

SIMULATED_NOTE = "These ratings are simulated. They show how the analysis works, and nothing about people."


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """The result of `explainee.fit`. In a notebook it shows its report."""

    ratings: Ratings
    settings: Settings
    exclusions: tuple[Exclusion, ...]
    specification: Specification
    engine: str
    estimate: Estimate
    versions: dict[str, str]
    checks: Checks = field(default_factory=Checks)
    title: str = ""
    remarks: tuple[str, ...] = ()

    @property
    def n_used(self) -> int:
        return len(self.specification.rows)

    @property
    def n_participants(self) -> int:
        return self._distinct(WORKER)

    @property
    def n_sentences(self) -> int:
        """0 if the ratings do not name their sentences."""
        return self._distinct(SENTENCE)

    @property
    def cut_points(self) -> list[float]:
        return self.estimate.cut_points.tolist()

    @property
    def terms(self) -> pd.DataFrame:
        return term_table(self.specification, self.estimate)

    @property
    def coefficients(self) -> pd.DataFrame:
        return coefficient_table(self.specification, self.estimate)

    @property
    def notes(self) -> list[str]:
        return [
            *([SIMULATED_NOTE] if self.ratings.simulated else []),
            *self.remarks,
            *self.ratings.notes,
            *self.specification.notes,
            *self.estimate.notes,
            *cautions(self.specification, self.estimate),
            *self.checks.notes,
        ]

    @cached_property
    def effects(self) -> Effects:
        return Effects(self.specification, self.estimate)

    @cached_property
    def findings(self) -> list[Finding]:
        return find_all(self.effects)

    @cached_property
    def comparisons(self) -> list[Comparison]:
        return compare_displays(self.effects, self.findings, self.settings.seed)

    @cached_property
    def diagnostics(self) -> Diagnostics:
        return diagnose(self.specification, self.estimate, self.settings.seed)

    def perception_model(self, display: str | None = None) -> "PerceptionModel":
        """The model that `explainee.correct` takes: the heatmap's, unless another display is named."""
        from explainee.correction.fitted import perception_model

        return perception_model(self, display, seed=self.settings.seed)

    def summary(self) -> dict[str, Any]:
        """The content of fit.json."""
        checks = self.checks
        return {
            "format": "explainee-fit",
            "version": 1,
            "engine": self.engine,
            "model": self.specification.model,
            "simulated": self.ratings.simulated,
            "converged": bool(self.estimate.converged),
            "n_total": len(self.ratings.table),
            "n_used": self.n_used,
            "n_participants": self.n_participants,
            "exclusions": [
                {"rule": each.rule, "ratings": each.ratings, "participants": each.participants}
                for each in self.exclusions
            ],
            "cut_points": self.cut_points,
            "scale_points": self.specification.scale_points.tolist(),
            "notes": self.notes,
            "answer": report.answer(self).sentences(),
            "findings": [asdict(finding) for finding in self.findings],
            "comparisons": [comparison.to_json() for comparison in self.comparisons],
            "stability": checks.stability and {term: checks.verdict(term) for term in self.estimate.terms},
            "validation": checks.validation and asdict(checks.validation),
            "data_sha256": self.ratings.sha256,
            "specification": asdict(self.settings)
            | {"terms": [asdict(term) for term in self.specification.terms]},
            "seed": self.settings.seed,
            "versions": self.versions,
        }

    def files(self) -> dict[str, bytes]:
        """What `explainee analyze` writes, by name."""
        texts = {
            "report.html": self._report,
            "terms.csv": csv_text(self.terms),
            "coefficients.csv": csv_text(self.coefficients),
            "fit.json": json.dumps(self.summary(), indent=2) + "\n",
            "model.json": self.perception_model().model_dump_json() + "\n",
        }
        script = script_files(self.specification, engine=self.engine, simulated=self.ratings.simulated)
        return {name: text.encode() for name, text in texts.items()} | script

    def methods(self) -> str:
        """The analysis, as sentences for a paper's methods section."""
        return report.methods(self)

    def publication_files(self) -> dict[str, bytes]:
        """LaTeX tables, vector figures, the methods sentences and the versions, by relative path."""
        return report.publication_files(self)

    def save(self, folder: str | PathLike[str], *, publication: bool = False) -> None:
        """Write `files`, and with `publication` the `publication_files` too."""
        files = self.files() | (self.publication_files() if publication else {})
        # All are written before any is swapped in, so that a full disk cannot mix two analyses.
        with ExitStack() as stack:
            for name, content in files.items():
                file = stack.enter_context(replacing(Path(folder) / name))
                file.buffer.write(content)
                file.flush()

    def _distinct(self, column: str) -> int:
        used = self.ratings.table.loc[self.specification.rows.index]
        return int(used[column].nunique()) if column in used else 0

    @cached_property
    def _report(self) -> str:
        return report.page(self)

    def _repr_html_(self) -> str:
        return (
            f'<iframe title="Explainee report" srcdoc="{escape(self._report)}" '
            'width="100%" height="800" frameborder="0"></iframe>'
        )

    def __repr__(self) -> str:
        kind = "simulated ratings" if self.ratings.simulated else "ratings"
        return f"<Fit of {self.n_used:,} {kind}: {self.specification.model} model, by {self.engine}>"
