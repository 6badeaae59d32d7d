"""What of a study may be public. Whatever is not listed here stays private.

The analysis reads these tables too, so nothing else can reach its report, figures or R script.
"""

import csv
import hashlib
import io
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from copy import copy
from heapq import nlargest
from pathlib import PurePosixPath
from typing import Any

from django.db.models import Q, QuerySet

from annotation.models import Event, Trial
from annotation.services import exports
from explainee.analysis.design import DESIGN_COLUMN, FLAGS_COLUMN
from explainee.design import Role
from explainee.design.conditions import Condition
from explainee.design.displays import Display, OwnDisplay, Reasons
from explainee.design.events import EventKind
from explainee.design.explanations import (
    Explanation,
    FeatureWeights,
    Justification,
    Parts,
    Picture,
    TokenScores,
)
from explainee.design.limits import STORED
from explainee.design.questions import ItemChoice, Marking, Question, Value, scale_scores
from explainee.design.stages import EXAMPLE_ITEMS, Trials
from explainee.files import csv_lines
from explainee.files.output import unescaped
from recruiting.recruiters.platform import WorkStatus
from studies.markdown import pictures_named_in
from studies.material import TypedItem
from studies.models import Item, Participant, Study
from studies.registry import task_of
from studies.services import checks, columns, drafts, sizes, study_file

Status = Participant.Status

DESIGN_FIELDS = (
    *("title", "public_title", "language", "text_language", "phrases", "places", "seed", "conditions"),
    *("within_subjects", "between_factor", "stages", "plan", "max_failed_traps", "min_median_seconds"),
    *("max_same_answer_percent", "idle_minutes"),
)
_IN_EVERY_TABLE = ("worker_id", "condition_order", "exclusion_reason", "simulated")
_OF_A_TRIAL = (
    *_IN_EVERY_TABLE,
    "stage",
    "display_index",
    "completion_time_ms",
    "time_away_ms",
    "comment",
    FLAGS_COLUMN,
)
# Beside these, a table has the columns of the design's questions and factors, and those of the public items.
COLUMNS = {
    exports.RATINGS: (*_OF_A_TRIAL, DESIGN_COLUMN),
    exports.CALIBRATION: _OF_A_TRIAL,
    exports.COMMENTS: (*_OF_A_TRIAL, "trap"),
    exports.OTHER_ANSWERS: (
        *_OF_A_TRIAL,
        *("screen", "role", "attempt", "question", "answer", "right_answer", "is_right"),
    ),
    exports.EVENTS: (*_IN_EVERY_TABLE, "screen", "stage", "role", "time_ms", "event", "target", "value"),
    exports.PARTICIPANTS: (
        *_IN_EVERY_TABLE,
        *("status", "consent_version", "minutes", "median_seconds", "failed_traps", "reloads", "flags"),
    ),
}
# Those who gave their consent, and have not taken it back. Everyone else is only counted.
STATUSES = (
    *(Status.SCREENING, Status.SCREENED_OUT, Status.TURNED_AWAY),
    *(Status.ACTIVE, Status.ABANDONED, Status.COMPLETED),
)
WITHHELD = "[withheld]"


class PublicStudy:
    """A study with only the items that it showed, under neutral ids, and only what it showed or analysed."""

    def __init__(self, study: Study) -> None:
        self.study = copy(study)
        self.study.settings = task_of(study).template.settings_type.public(study.settings)
        self.described = task_of(self.study)
        """The task for the report and the methods. It sums up the real items, but names no file."""
        self.private = task_of(study)
        # Large items are loaded only once.
        self.described.items = self.private.items
        self.picture_names: dict[str, str] = {}
        self.set_covariates = {each.item_set.covariate for each in study.conditions if each.item_set}
        """They decided who saw an item, so they are part of the design."""
        self.items = self._public_items()
        self.task = task_of(self.study)
        """The task for the tables. It knows only the public items."""
        self.task.items = self.task.load(self.items)

    def key_csv(self) -> str:
        """Return each neutral id beside the researcher's own. This table is not public."""
        rows = ((item.name, self.private.items_by_pk[item.pk].name) for item in self.items)
        return "".join(csv_lines(["public_id", self.private.item_column], rows))

    def use_key(self, key_csv: bytes) -> None:
        """Name the items as an earlier `key_csv` did, so that they fit the tables stored with it."""
        _, *rows = csv.reader(io.StringIO(key_csv.decode(), newline=""))
        neutral = {unescaped(own): public for public, own in rows}
        for item in self.items:
            item.name = neutral.get(self.private.items_by_pk[item.pk].name, item.name)
        self.items.sort(key=lambda item: item.name)

    def file_pieces(self) -> Iterator[str]:
        """Yield the study file."""
        whole = drafts.design_of(self.study)
        design = {name: whole[name] for name in DESIGN_FIELDS}
        for stage in design["stages"]:
            if "text" in stage:
                stage["text"] = self.with_neutral_pictures(stage["text"])
        return study_file.file_pieces(self.study, design, self.items, self.picture_names)

    def _shown_items(self) -> list[TypedItem]:
        private, study = self.private, self.study
        shown = {item.pk for stage in study.stages.of_type(Trials) for item in private.shown_in(stage)}
        if EXAMPLE_ITEMS in checks.explained_stages(study):
            examples = private.items_for(EXAMPLE_ITEMS)
            shown |= {
                item.pk for each in study.conditions for item in private.in_sets_of([each], examples)[:1]
            }
        # An earlier release may have chosen other items for a calibration.
        calibration = Trial.objects.filter(participant__study=study, role=Role.CALIBRATION)
        shown |= set(calibration.values_list("item_id", flat=True).distinct())
        return [item for item in private.items if item.pk in shown]

    def _public_items(self) -> list[Item]:
        """Number the items by a hash of their public data. The table's order may be that of a name list."""
        shown = self._shown_items()
        data = {item.pk: self.private.public_data(item) for item in shown}

        def rank(item: TypedItem) -> list[bytes]:
            texts = (sizes.compact_json(data[item.pk]), f"{self.study.key}/{item.name}")
            return [hashlib.sha256(text.encode()).digest() for text in texts]

        return [
            Item(
                pk=item.pk,
                name=f"item-{number:0{len(str(len(shown)))}}",
                stage=item.stage,
                data=self._neutral(data[item.pk], item),
                explanations=self._shown_explanations(item, data[item.pk]),
                covariates={
                    name: item.covariates[name] for name in self.set_covariates & item.covariates.keys()
                },
            )
            for number, item in enumerate(sorted(shown, key=rank), start=1)
        ]

    def _shown_explanations(self, item: TypedItem, data: dict[str, Any]) -> dict[str, Explanation]:
        displays: dict[str, list[Display | None]] = defaultdict(list)
        if item.stage in checks.explained_stages(self.study):
            for condition in self.study.conditions:
                has_it = condition.source and condition.source.explanation in item.explanations
                if condition.source and has_it and self._can_show(condition, item):
                    displays[condition.source.explanation].append(condition.display)
        shown = {name: self._as_shown(item.explanations[name], each) for name, each in displays.items()}
        for name in (name for each in self.study.stages.highlight_questions for name in each.compared_with):
            if isinstance(compared := item.explanations.get(name), TokenScores):
                shown[name] = compared
        for name in {each.source.explanation for each in self.study.conditions if each.source} - shown.keys():
            # Its advice counts also where the explanation itself is hidden.
            if (unshown := item.explanations.get(name)) and unshown.prediction and "prediction" in data:
                shown[name] = Parts(parts=[], prediction=unshown.prediction, confidence=unshown.confidence)
        unused = {part for part in ("prediction", "confidence") if part not in data}
        return {name: self._with_neutral_names(each, item, unused) for name, each in sorted(shown.items())}

    def _can_show(self, condition: Condition, item: TypedItem) -> bool:
        wanted = self.private.item_set_in(item.stage, condition)
        return wanted is None or wanted.holds(item.covariates)

    def _with_neutral_names(self, explanation: Explanation, item: TypedItem, unused: set[str]) -> Explanation:
        if isinstance(explanation, Parts) and not explanation.parts:
            unused = unused - {"prediction"}
        if isinstance(explanation, TokenScores) and not explanation.brings_advice:
            return explanation
        neutral = self._neutral(explanation.model_dump(mode="json", exclude=unused), item)
        return type(explanation).model_validate(neutral, context=STORED)

    def _neutral(self, value: Any, item: TypedItem, key: str = "") -> Any:
        """Return JSON of an item, in which every picture goes by its neutral name."""
        if key == "data":
            # An own display gets this as it is, and finds no picture by a name in it.
            return value
        if isinstance(value, dict):
            return {name: self._neutral(each, item, name) for name, each in value.items()}
        if key in ("parts", "options"):
            return [self._neutral(each, item) for each in value]
        if not isinstance(value, str):
            return value
        pictured = [each.file for each in getattr(item.data, "options", ()) if isinstance(each, Picture)]
        if key == "file" or (key in ("truth", "prediction") and value in pictured):
            return self._picture_name(value)
        is_markdown = key in ("input", "text") and any(each.markdown for each in self.study.conditions)
        return self.with_neutral_pictures(value) if is_markdown else value

    def _as_shown(self, explanation: Explanation, displays: list[Display | None]) -> Explanation:
        """Keep the parts of an explanation that at least one of its displays shows."""
        is_given_whole = any(isinstance(each, OwnDisplay) for each in displays)
        if is_given_whole or not isinstance(explanation, Justification | FeatureWeights):
            return explanation
        reasons = [each for each in displays if isinstance(each, Reasons)]
        weights = explanation.weights
        count = max((each.top_k or len(weights) for each in reasons if each.weights), default=0)
        strongest = nlargest(count, weights, key=lambda weight: abs(weight[1]))
        shown = explanation.model_copy(update={"weights": [each for each in weights if each in strongest]})
        if isinstance(shown, Justification) and not any(each.text for each in reasons):
            shown.text = ""
        return shown

    def _picture_name(self, uploaded: str) -> str:
        if uploaded not in self.private.picture_urls:
            return "missing.png"
        neutral = f"picture-{len(self.picture_names) + 1}{PurePosixPath(uploaded).suffix.lower()}"
        return self.picture_names.setdefault(uploaded, neutral)

    def with_neutral_pictures(self, markdown: str) -> str:
        """Replace the uploaded names by which a text refers to the study's pictures."""
        names = list(dict.fromkeys(pictures_named_in(markdown)))
        if not names:
            return markdown
        spellings = "|".join(f"({''.join(map(_spellings_in_markdown, name))})" for name in names)
        # An address follows "](" in an image, or "]:" where a reference is defined.
        return re.sub(
            rf"(\][(:]\s*<?)(?:{spellings})(?![^\s)>])",
            lambda found: found[1] + self._picture_name(names[(found.lastindex or 0) - 2]),
            markdown,
        )


def _spellings_in_markdown(character: str) -> str:
    """Return a pattern for a character of an address: plain, after a backslash, or percent-encoded."""
    encoded = "".join(f"%{byte:02x}" for byte in character.encode())
    return rf"(?:\\?{re.escape(character)}|(?i:{encoded}))"


class PublicTables(exports.Tables):
    """The tables of a `PublicStudy`.

    Args:
        free_text: Whether the researcher has chosen to include comments and typed answers.
        analysed: Further columns about the items, which an exploratory analysis of the ratings reads.
    """

    def __init__(self, public: PublicStudy, *, free_text: bool, analysed: Collection[str] = ()) -> None:
        super().__init__(public.task)
        self.free_text = free_text
        self._picture_names = public.picture_names
        self._set_covariates = public.set_covariates
        self._private = exports.Tables(public.private)
        self._analysed = set(analysed) - {self.task.item_column}

    def names(self) -> list[str]:
        listed = (name for name in super().names() if name in COLUMNS)
        return [name for name in listed if self.free_text or name != exports.COMMENTS]

    def columns(self, table: str) -> dict[str, str]:
        task, questions = self.task, self.study.stages.questions
        listed = {*COLUMNS[table], task.item_column, task.condition_column, *task.template.columns()}
        listed |= {*self.study.factors, *scale_scores(questions), *columns.questionnaire_scores_of(task)}
        listed |= {name for each in questions for name in each.columns}
        listed |= {*dict(columns.of_procedure(task)), *self._set_covariates}
        entries = {name: entry for name, entry in super().columns(table).items() if name in listed}
        if table == exports.RATINGS:
            entries |= {
                name: text for name, text in self._private.columns(table).items() if name in self._analysed
            }
        return entries

    def people(self) -> QuerySet[Participant]:
        consenting = super().people().filter(status__in=STATUSES, consented_at__isnull=False)
        # Returning the work on a platform takes the consent back.
        returned = Q(submission__status=WorkStatus.RETURNED) & ~Q(pk__in=self.study.participants.usable())
        return consenting.exclude(returned)

    def answer_cells(self, question: Question, value: Value, marking: Marking) -> exports.Cells:
        cells = super().answer_cells(question, value, marking)
        return (
            cells | {question.typed_column: WITHHELD}
            if question.typed_column and not self.free_text
            else cells
        )

    def stored(self, question: Question, value: Value) -> Value:
        is_picture = isinstance(question, ItemChoice) and value not in question.values
        return self._picture_names[str(value)] if is_picture else value

    def comment_cell(self, comment: str) -> str:
        return comment if self.free_text or not comment else WITHHELD

    def event_cells(self, event: Event) -> exports.Cells:
        """An own display can report what somebody typed, and its error message can quote that."""
        cells = super().event_cells(event)
        is_own = event.kind in (EventKind.DISPLAY, EventKind.DISPLAY_FAILED)
        is_plain = re.fullmatch(r"|true|false|null|-?[\d.]{1,20}(e[-+]?\d+)?", event.value)
        return cells | {"value": WITHHELD} if is_own and not (is_plain or self.free_text) else cells

    def item_cells(self, trial: Trial) -> exports.Cells:
        cells = super().item_cells(trial)
        if self._analysed and trial.role == Role.TASK:
            cells |= {
                name: cell for name, cell in self._private.item_cells(trial).items() if name in self._analysed
            }
        return cells


def free_text_columns(study: Study) -> set[str]:
    return {each.typed_column for each in study.stages.questions if each.typed_column}
