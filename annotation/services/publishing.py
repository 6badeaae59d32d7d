"""The one download that a paper needs."""

import io
from collections.abc import Mapping
from dataclasses import dataclass
from zipfile import ZIP_DEFLATED, ZipFile

from annotation.services import exports, methods, rendering
from annotation.services.progress import Progress, progress_of
from explainee.files import Source, csv_lines
from studies.models import Study
from studies.registry import paradigm_of
from studies.services.study_file import export_study

BUNDLE = "publication.zip"
CONTENTS = """\
data/                 Answers, participants and comments under random pseudonyms. codebook.csv explains
                      every column. Comments and typed answers are free text: read them for names first.
                      A cell that a spreadsheet would run as a formula starts with an apostrophe.
                      If the study had a calibration stage, calibration.csv holds its answers.
study.json            Design, texts and material. Any Explainee can import it.
consent/              Every version of the consent text.
participant-flow.csv  Who opened the link, who fell away and why, and who was analysed.
methods.txt           Sentences for the methods section, filled from the study's facts, with references.
figures/stimuli.*     One item as each condition showed it.

The rest is the analysis: its report, tables, figures, software versions, and an R script that repeats it.
"""


@dataclass(frozen=True)
class Snapshot:
    """A study's data as an analysis found it, so that the bundle and its numbers belong together."""

    study: Study
    tables: Mapping[str, bytes]
    progress: Progress

    @property
    def ratings(self) -> Source:
        return Source("ratings.csv", self.tables["ratings"])

    @property
    def participants(self) -> Source:
        return Source("participants.csv", self.tables["participants"])

    def bundle(
        self, analysis_files: Mapping[str, bytes | str], methods: str, demographics: str
    ) -> dict[str, bytes]:
        """`methods` is the analysis's own sentences."""
        files = {**analysis_files, **self._own_files(methods, demographics), **_stimulus_figures(self.study)}
        archive = io.BytesIO()
        with ZipFile(archive, "w", ZIP_DEFLATED) as bundle:
            for name in sorted(files):
                bundle.writestr(name, files[name])
        return {BUNDLE: archive.getvalue()}

    def _own_files(self, analysis_methods: str, demographics: str) -> dict[str, bytes | str]:
        study, flow = self.study, methods.participant_flow(self.progress)
        warning = (
            "ALL PARTICIPANTS ARE SIMULATED. NOTHING HERE IS ABOUT PEOPLE.\n\n" if study.simulated else ""
        )
        return {
            "README.txt": f"{study.title}\n\n{warning}{CONTENTS}",
            **{f"data/{name}.csv": table for name, table in self.tables.items()},
            "data/codebook.csv": "".join(exports.codebook_csv(study)),
            "study.json": export_study(study),
            **{f"consent/version-{each.number}.md": each.text for each in study.consent_versions.all()},
            "participant-flow.csv": "".join(csv_lines(["step", "participants"], flow)),
            "methods.txt": methods.methods_text(study, self.progress, demographics, analysis_methods),
        }


def _stimulus_figures(study: Study) -> dict[str, bytes]:
    from explainee.display.figure import stimulus_figure

    paradigm, panels = paradigm_of(study), []
    for condition in study.conditions:
        screen = rendering.explaining_screen(paradigm, condition)
        items = paradigm.items_for(screen.stage.items) or paradigm.items_for(study.stages.main_task.items)
        panels.append(
            (condition.label, paradigm.figure_blocks(rendering.example_view(paradigm, items[0], screen)))
        )
    return {
        "figures/stimuli.svg": stimulus_figure(panels, "svg"),
        "figures/stimuli.pdf": stimulus_figure(panels, "pdf"),
    }


def take_snapshot(study: Study) -> Snapshot:
    # Read again if someone finished or was excluded meanwhile: the flow must count the analysed people.
    while True:
        progress = progress_of(study)
        tables = {name: b"".join(map(str.encode, table(study))) for name, table in exports.TABLES.items()}
        if study.stages.calibrations:
            tables["calibration"] = "".join(exports.calibration_csv(study)).encode()
        after = progress_of(study)
        if (after.usable_per_order, after.exclusions) == (progress.usable_per_order, progress.exclusions):
            return Snapshot(study, tables, progress)
