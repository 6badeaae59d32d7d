"""The one download that a paper needs. It is for a public archive, and holds only what `public` lists."""

import io
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from annotation.services import exports, rendering
from annotation.services.methods import methods_text, participant_flow
from annotation.services.progress import Progress, progress_of
from annotation.services.public import WITHHELD, PublicStudy, PublicTables
from explainee.design import Role
from explainee.design.screens import Screen
from explainee.files import Source, csv_lines
from studies.models import Job, Study
from studies.services.reading import one_moment
from studies.task import Task

BUNDLE = "publication.zip"
ITEM_KEY = "item-key.csv"
"""Stored beside each bundle, and never in it. A bundle without one is from before ids were neutral."""
PARTS_FORMAT = b"explainee-bundle-parts, version 1"
"""The comment of a stored bundle that is completed when it is asked for."""
CONTENTS = """\
data/                 Answers and participants under random pseudonyms. codebook.csv explains every column.
                      ratings.csv holds the tasks, and other-answers.csv learning, practice and all checks.
                      events.csv, if the study recorded events, has what people opened, followed or changed.
                      A cell that a spreadsheet would run as a formula starts with an apostrophe.
study.json            Design, texts and material. Any Explainee can import it.
consent/              Every version of the consent text.
participant-flow.csv  Who opened the link, who fell away and why, and who was analysed.
methods.txt           Sentences for the methods section, filled from the study's facts, with references.
figures/stimuli.*     One item as each condition showed it.

The rest is the analysis: its report, tables, figures, software versions, and an R script that repeats it.

Items and pictures have neutral names. What the study neither showed nor analysed is left out, so a
column about the items can be empty. People who gave no consent, or took it back, are only counted.
"""
FREE_TEXT = {
    False: f"Comments and typed answers are left out. Each stands as {WITHHELD}.\n",
    True: "The researcher chose to include comments and typed answers.\n",
}


@dataclass(frozen=True)
class Snapshot:
    """A study's public data at one moment, so that the bundle and its numbers belong together."""

    public: PublicStudy
    tables: Mapping[str, bytes]
    progress: Progress
    sample: str
    """The digest of who was usable."""
    free_text: bool

    @property
    def ratings(self) -> Source:
        return Source(exports.RATINGS, self.tables[exports.RATINGS])

    @property
    def participants(self) -> Source:
        return Source(exports.PARTICIPANTS, self.tables[exports.PARTICIPANTS])

    def bundle_parts(self, analysis_files: Mapping[str, bytes], methods: str, demographics: str) -> bytes:
        """Pack what of the bundle belongs to this moment. `methods` is the analysis's own sentences.

        The rest is large or slow to make, and follows from the frozen study: `complete_bundle` adds it.
        """
        study = self.public.study
        warning = (
            "ALL PARTICIPANTS ARE SIMULATED. NOTHING HERE IS ABOUT PEOPLE.\n\n" if study.simulated else ""
        )
        files: dict[str, bytes | Iterable[str]] = {
            **analysis_files,
            "README.txt": [f"{study.title}\n\n", warning, CONTENTS, FREE_TEXT[self.free_text]],
            **{f"data/{name}": table for name, table in self.tables.items()},
            "participant-flow.csv": csv_lines(["step", "participants"], participant_flow(self.progress)),
            "methods.txt": [methods_text(study, self.progress, demographics, methods)],
        }
        return _packed(files, PARTS_FORMAT)


def complete_bundle(job: Job, name: str, stored: bytes) -> bytes:
    """Return a file of an analysis as it is downloaded. The bundle gains the study and the PDF figures."""
    from explainee.report.publication import pdf_figures

    if name != BUNDLE or ZipFile(io.BytesIO(stored)).comment != PARTS_FORMAT:
        return stored
    with ZipFile(io.BytesIO(stored)) as parts:
        files = {name: parts.read(name) for name in parts.namelist()}
    public = PublicStudy(Study.objects.get(jobs=job))
    public.use_key(job.read(ITEM_KEY))
    consent = {
        f"consent/version-{each.number}.md": [public.with_neutral_pictures(each.text)]
        for each in public.study.consent_versions.all()
    }
    return _packed(
        {
            **files,
            **pdf_figures(files),
            "study.json": public.file_pieces(),
            **consent,
            **_stimulus_figures(public.private),
        }
    )


def _packed(files: Mapping[str, bytes | Iterable[str]], comment: bytes = b"") -> bytes:
    archive = io.BytesIO()
    with ZipFile(archive, "w") as bundle:
        bundle.comment = comment
        for name, content in sorted(files.items()):
            # An entry without a date says nothing about when anybody worked.
            entry = ZipInfo(name)
            entry.compress_type, entry.external_attr = ZIP_DEFLATED, 0o644 << 16
            with bundle.open(entry, "w") as file:
                file.writelines([content] if isinstance(content, bytes) else map(str.encode, content))
    return archive.getvalue()


def _stimulus_figures(task: Task) -> dict[str, bytes]:
    """Draw what participants saw. That takes the study's own settings, which say what was hidden."""
    from explainee.display.figure import stimulus_figure

    study, panels = task.study, []
    for condition in study.conditions:
        screen = rendering.explaining_screen(task, condition)
        if not task.in_sets_of([condition], task.shown_in(screen.stage)):
            # A practice stage without items was skipped.
            screen = Screen(study.stages.main_task, Role.TASK, condition)
        view = rendering.example_view(
            task, task.in_sets_of([condition], task.shown_in(screen.stage))[0], screen
        )
        panels.append((condition.label, task.figure_blocks(view)))
    return {
        "figures/stimuli.svg": stimulus_figure(panels, "svg"),
        "figures/stimuli.pdf": stimulus_figure(panels, "pdf"),
    }


def take_snapshot(study: Study, *, free_text: bool = False, analysed: Collection[str] = ()) -> Snapshot:
    """Export the public tables once, with the options of `PublicTables`. Participants need not wait."""
    with one_moment():
        public = PublicStudy(study)
        tables = PublicTables(public, free_text=free_text, analysed=analysed)
        texts = {name: tables.csv(name) for name in tables.names()} | {exports.CODEBOOK: tables.codebook()}
        files = {name: b"".join(map(str.encode, pieces)) for name, pieces in texts.items()}
        return Snapshot(public, files, progress_of(study), study.participants.sample_digest(), free_text)
