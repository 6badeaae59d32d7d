"""Task kinds and study templates. The apps above this one register theirs at start-up."""

import random
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from django import forms

from explainee.design import Slot
from explainee.errors import InputError

if TYPE_CHECKING:
    from studies.models import Item, Study

Json = dict[str, Any]


@dataclass(frozen=True)
class Wording:
    """A question or label that the researcher can edit."""

    label: str
    help: str = ""
    placeholders: Sequence[str] = ()
    """What the text must contain, such as "{word}"."""

    def problem(self, text: str) -> str | None:
        missing = [placeholder for placeholder in self.placeholders if placeholder not in text]
        return f"The text must contain {' and '.join(missing)}." if missing else None


class MaterialForm(forms.Form):
    """Chooses what a draft study shows."""

    def __init__(self, *args: Any, study: "Study", user: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.study, self.user = study, user

    def save(self) -> None:
        """Call `drafts.set_material`. An `InputError` is shown on the form."""
        raise NotImplementedError


class TaskKind(ABC):
    """What differs between word rating and decisions. Consent, seats, traps, resume and pay are shared."""

    name: str
    conditions: Mapping[str, str]
    """The labels of the possible conditions, by name."""
    wording: Mapping[str, Wording]
    material_form: type[MaterialForm]
    item_noun: str
    """In the plural, such as "sentences"."""
    main_answer: str
    """The answer that traps and the rule against flat answers look at."""
    columns: Mapping[str, str]
    """The kind's own columns of the ratings export, each with its entry for the codebook."""
    condition_column = "condition"
    item_column = "item_id"
    stylesheets: Sequence[str] = ()
    """Static files that its trials need."""
    report_job: str
    """The kind of job that analyses such a study."""

    @abstractmethod
    def check_material(self, study: "Study", items: Sequence[Json]) -> None:
        """Raise `InputError` if the settings or the items' data, perhaps imported, cannot be shown."""

    @abstractmethod
    def build(
        self, study: "Study", items: Sequence["Item"], slots: Sequence[Slot], chance: random.Random
    ) -> list[Json]:
        """What each slot shows. A trap's has "expected": the value that its main answer must have."""

    @abstractmethod
    def render(self, study: "Study", shown: Json) -> str:
        """Safe HTML for one trial: the stimulus, then its questions as groups of radio buttons."""

    @abstractmethod
    def clean_answer(self, shown: Json, answer: Mapping[str, Any]) -> Json:
        """The answer to store, from the radio buttons' names and values. Raise `InputError` for a bad one."""

    @abstractmethod
    def export_row(self, study: "Study", item: Json, shown: Json, answer: Json) -> Json:
        """The values of `columns` for one answered trial."""

    @abstractmethod
    def simulate(
        self, study: "Study", trials: Sequence[tuple[Json, Json]], seed: int, careful: bool
    ) -> list[Json]:
        """One simulated participant's answers to trials given as (item's data, shown), traps included."""

    @abstractmethod
    def describe(self, study: "Study") -> str:
        """A few sentences on material and task, for the ethics pack and the methods paragraph."""

    @abstractmethod
    def use_sample_material(self, study: "Study", count: int | None = None) -> None:
        """Give a draft the material that ships with Explainee, for the demo and rehearsals."""

    def warnings(self, study: "Study") -> list[str]:
        """What the researcher should look at again before launching."""
        return []

    def dashboard(self, study: "Study") -> str:
        """Safe HTML that sums up the answers so far, from a fixed number of queries."""
        return ""


@dataclass(frozen=True)
class Template:
    name: str
    summary: str
    kind: str
    fields: Mapping[str, Any] = field(default_factory=dict)
    """The new study's values: title, texts, wording, conditions, places and so on."""

    def create(self, owner: Any, **changes: Any) -> "Study":
        from studies.models import Study

        values = deepcopy(dict(self.fields)) | changes
        # As a form would store them, so that saving the settings untouched changes nothing.
        values |= {name: text.strip() for name, text in values.items() if isinstance(text, str)}
        return Study.objects.create(owner=owner, template=self.name, kind=self.kind, **values)


KINDS: dict[str, TaskKind] = {}
TEMPLATES: dict[str, Template] = {}


def register(kind: TaskKind, templates: Sequence[Template]) -> None:
    KINDS[kind.name] = kind
    TEMPLATES.update({template.name: template for template in templates})


def kind_of(study: "Study") -> TaskKind:
    return KINDS[study.kind]


def template_named(name: str) -> Template:
    if name not in TEMPLATES:
        raise InputError(f"There is no template {name!r}. Choose from: {', '.join(TEMPLATES)}.")
    return TEMPLATES[name]
