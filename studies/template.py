"""A template is a kind of study: a task, a design to start from, and what the study checks and exports."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Generic, TypeVar

from django import forms
from django.contrib.auth.models import User
from django.utils import translation

from explainee.analysis.measure import Measure
from explainee.design.conditions import Condition
from explainee.design.questions import Answer, Choice, FreeText, Question, Value
from studies.forms import MaterialForm
from studies.material import TypedItem
from studies.models import Study
from studies.models.job import Queue
from studies.phrases import is_shipped
from studies.services.plans import natural_plan
from studies.task import Settings, Task, TrialView

TaskType = TypeVar("TaskType", bound=Task)


class Template(ABC, Generic[TaskType]):
    """The class makes drafts. An instance serves one study, as its task's `template`."""

    name: ClassVar[str]
    question: ClassVar[str] = ""
    """What a study of this template finds out. It heads the template in the gallery."""
    summary: ClassVar[str]
    """What participants do."""
    takes_any_model: ClassVar[bool] = False
    """Whether it is made for a file of the researcher's own predictions and explanations."""
    kind: ClassVar[str]
    """Stored with a study, and the key of its measures in `explainee.analysis.catalogue`.

    Templates of one kind differ only in the design that they start from.
    """
    language: ClassVar[str] = "en"
    task_type: ClassVar[type[Task]]
    settings_type: ClassVar[type[Settings]]
    item_noun: ClassVar[str] = "item"
    references: ClassVar[Sequence[str]] = ()

    do_not_call_in_templates = True

    # What a design may hold
    displays: ClassVar[Sequence[type | None]]
    """The kinds of display that it can show. With None among them, an item can go unexplained."""
    presets: ClassVar[Sequence[Condition]] = ()
    hides_the_model: ClassVar[bool] = False
    """Whether stages and conditions choose what they show of the prediction, explanation and truth."""
    calibrates: ClassVar[bool] = False
    """Whether it offers calibration stages and personal conditions."""
    reads_quantities: ClassVar[bool] = False
    """Whether the items' truths and predictions are numbers, and not classes."""
    answer_types: ClassVar[tuple[type, ...]] = (Choice, FreeText)
    """What a required question that asks for the truth or the prediction can be."""
    balanced_classes: ClassVar[Sequence[str]] = ()
    """The fields of `Classes` whose every value should come up in each task and learning stage."""
    required_questions: ClassVar[Sequence[Question]] = ()
    """What its analysis reads. A study may reword these, and ask more."""
    required_placeholders: ClassVar[Mapping[str, str]] = {}
    """What the text of such a question must contain, by the question's name."""
    placeholder_help: ClassVar[str] = ""

    # Its pages in the panel
    material_form: ClassVar[type[MaterialForm]]
    analysis_form: ClassVar[type[forms.Form]] = forms.Form
    analysis_queue: ClassVar[Queue] = "short"
    """The queue of the workers that analyse such a study."""
    analysis_actions: ClassVar[Mapping[str, str]] = {}
    """Buttons beside a finished analysis: their labels, by the study page that gets its id as `fit`."""

    def __init__(self, task: TaskType) -> None:
        self.task, self.study = task, task.study

    @classmethod
    @abstractmethod
    def design(cls) -> dict[str, Any]:
        """Return a new study's title, conditions, stages and so on, in the active language."""

    @classmethod
    def design_in(cls, language: str) -> dict[str, Any]:
        with translation.override(language if is_shipped(language) else "en"):
            return cls.design()

    @classmethod
    def create(cls, owner: User, **changes: Any) -> Study:
        design = cls.design_in(changes.get("language", cls.language))
        values = {"language": cls.language, "text_language": cls.language} | design | changes
        study = Study(owner=owner, template=cls.name, kind=cls.kind, **values)
        if "plan" not in values:
            study.plan = natural_plan(cls.task_type(study))
        study.save()
        return study

    @abstractmethod
    def use_sample_material(self, count: int | None = None) -> None:
        """Give a draft the material that ships with Explainee, through `drafts.set_material`."""

    @classmethod
    def example_table(cls) -> list[dict[str, object]]:
        """Return the rows of a file from which such a study can be made, for a newcomer to copy."""
        return []

    def fit_questions(self) -> None:
        """Change a draft's questions to suit the items that it has just been given."""

    def fixed_placeholders(self) -> dict[str, str]:
        """Return the placeholders that are the same in every trial."""
        return {}

    # Checks

    def check(self, items: Sequence[TypedItem]) -> None:
        """Raise `InputError` if these items, which may come from a file, cannot be stored."""

    def problems(self) -> list[str]:
        """What the researcher must mend before anyone can take the study, even as a preview."""
        return []

    def launch_problems(self) -> list[str]:
        """Why a study that can be taken could not answer its question."""
        return []

    def warnings(self) -> list[str]:
        """What the researcher should look at again before launching."""
        return []

    def launch_facts(self) -> dict[str, str]:
        """What the launch check shows of the material beside its stages and language, by heading."""
        return {}

    def answers_from_material(self, trial: TrialView, question: Question) -> list[Value | None]:
        """Return the answers that follow from the item's truth and from the model's prediction."""
        case = trial.screen.case
        return (
            [case.truth, case.prediction]
            if case and isinstance(question, Choice) and question.asks_for
            else []
        )

    def simulate(self, trials: Sequence[TrialView], seed: int, careful: bool) -> list[Answer]:
        """One simulated participant's answers. Traps, and questions left open, are answered for it."""
        return [{} for _ in trials]

    # Results

    def columns(self) -> dict[str, str]:
        """Its columns of the ratings export, with their codebook entries.

        The questions' columns follow them. One that is named here, with an empty entry, keeps that place.
        """
        return {}

    def item_row(self, item: TypedItem) -> dict[str, Any]:
        """Return those of its columns that follow from the item alone."""
        return {}

    def export_row(self, trial: TrialView) -> dict[str, Any]:
        return self.item_row(trial.item)

    def span_of(self, measure: Measure) -> float:
        """Return how far the ends of a measure's scale lie apart, for a power plan, or else 0."""
        return measure.span

    def dashboard(self) -> str:
        """Safe HTML that sums up the answers so far, from a fixed number of queries."""
        return ""

    @abstractmethod
    def describe(self) -> str:
        """A few sentences on material and task, for the ethics pack and the methods paragraph."""

    def provenance(self) -> list[str]:
        """Where the material came from, in sentences for the overview and the Material page."""
        return []

    def analysis_details(self) -> dict[str, Any]:
        """Return the fields of the study's `AnalysisDesign` that only this kind of study has."""
        return {}

    def notes(self) -> list[str]:
        """Return the sentences that join the notes of the study's report."""
        return [self.describe()]
