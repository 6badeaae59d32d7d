"""The forms that edit a stage, a question and the participants' phrases."""

from django import forms
from django.urls import reverse
from django.utils import translation
from django.utils.html import format_html

from editor import edits
from editor.base_form import DesignForm
from editor.edits import Json
from editor.fields import LinesField, fields_of
from explainee.design import questions, stages
from explainee.design.limits import MAX_WORDING_CHARACTERS
from explainee.errors import InputError
from paradigms import parts
from studies import phrases
from studies.admin import manual
from studies.admin.uploads import SourceField
from studies.registry import task_of
from studies.services.items import attributions_of, classes_of, marks_of

QUESTION_TYPES: dict[str, type[questions.BaseQuestion]] = {
    "choice": questions.Choice,
    "checkboxes": questions.Checkboxes,
    "scale": questions.Scale,
    "slider": questions.Slider,
    "probability": questions.Probability,
    "number": questions.Number,
    "text": questions.FreeText,
    "highlight": questions.Highlight,
}
WHAT_IS_SHOWN = ("shows_prediction", "shows_explanation", "shows_truth", "feedback", "shuffles_options")
USUAL_POINTS = 5


class StageForm(DesignForm):
    def set_up(self) -> None:
        self.index = self.preview_stage = self.number("index") or 0
        self.stage = edits.at(self.design["stages"], self.index)
        self.kind = type(self.study.stages[self.index])
        self.heading = str(self.stage.get("role", self.stage["type"])).capitalize()
        fixed = [] if task_of(self.study).template.hides_the_model else [*WHAT_IS_SHOWN]
        fixed += (
            ["role", "per_participant"] if self.stage.get("role") == "calibration" else ["calibration_trials"]
        )
        self.own = fields_of(self.kind, skip=(*stages.PAGES, "traps", "shown_to", *fixed))
        if isinstance(role := self.own.get("role"), forms.ChoiceField):
            role.choices = [(name, name.capitalize()) for name in ("task", "practice", "learning")]
        if "items" in self.own:
            marks = {*marks_of(task_of(self.study)), "learning", "practice", self.stage["name"]}
            self.own["items"] = forms.ChoiceField(
                label="Shows the items marked",
                choices=[(mark, mark) for mark in sorted(marks)],
                help_text="Under Material, each item is marked for one stage.",
            )
        self.fields |= self.own
        self.initial = dict(self.stage)
        if self.kind is stages.Trials:
            self._offer_traps()
        elif issubclass(self.kind, stages.ForSome):
            self.offer_audience(
                "Who gets it",
                "Within subjects, instructions or a check for some conditions come right before their "
                "blocks.",
            )

    def _offer_traps(self) -> None:
        language = self.study.language
        with translation.override(language if phrases.is_shipped(language) else "en"):
            self.traps = self.stage["traps"] or parts.traps("none", count=0).model_dump()
        self.fields["trap_count"] = forms.IntegerField(
            label="Attention checks",
            min_value=0,
            max_value=stages.MAX_TRAPS,
            help_text="How many trials tell the participant what to answer.",
        )
        self.fields["trap_text"] = forms.CharField(
            label="Text of an attention check",
            max_length=MAX_WORDING_CHARACTERS,
            help_text="{answer} stands for that answer.",
        )
        self.initial.update(trap_count=self.traps["count"], trap_text=self.traps["text"])

    def edit(self, design: Json) -> None:
        data = self.cleaned_data
        stage = design["stages"][self.index]
        stage |= {name: data[name] for name in self.own} | self.take_audience()
        if self.kind is stages.Trials and (data["trap_count"] or stage["traps"]):
            stage["traps"] = self.traps | {"count": data["trap_count"], "text": data["trap_text"]}
            edits.repoint_traps(design)
        self.checked(self.kind, stage)


class QuestionForm(DesignForm):
    def set_up(self) -> None:
        self.stage = self.preview_stage = self.number("stage") or 0
        self.page = self.query.get("page", "questions")
        self.index = self.number("index")
        asked = edits.questions_at(self.design, self.stage, self.page)
        self.question: Json = (
            {"type": self.query.get("type", "")} if self.index is None else edits.at(asked, self.index)
        )
        if self.question["type"] not in QUESTION_TYPES:
            raise InputError("Choose the type of question to add.")
        self.kind = QUESTION_TYPES[self.question["type"]]
        self.heading = f"{'New question' if self.index is None else 'Question'}: {self.question['type']}"
        self.fields |= fields_of(self.kind, skip=("column", "options", "shown_to", *self._not_offered()))
        self.fields[
            "name"
        ].help_text = (
            "The name of its column in the exports. If this is empty, a name is made from the question."
        )
        self.fields["text"].label = "Question"
        self.initial = {"points": USUAL_POINTS} | self.question
        if "options" in self.kind.model_fields:
            self.fields["options"] = LinesField(required=False, help_text="One a line.")
            self.initial["options"] = [option["label"] for option in self.question.get("options", [])]
            if "right_answer" in self.fields:
                self.fields["right_answer"].help_text = "The option that is right, as it is written above."
                labels = {each["value"]: each["label"] for each in self.question.get("options", [])}
                self.initial["right_answer"] = labels.get(self.question.get("right_answer"))
        if self.kind is questions.Highlight and self.index is None:
            self.initial["compared_with"] = attributions_of(task_of(self.study))
        if self.design["stages"][self.stage]["type"] == "trials":
            self.offer_audience("Ask it of", "A question about the model is only for people with one.")
        self.order_fields(["seen", "text", "asks_for", "options", "right_answer"])

    def _not_offered(self) -> list[str]:
        stage = self.design["stages"][self.stage]["type"]
        about_an_item = stage == "trials" and self.page != "block_questions"
        template, is_probability = task_of(self.study).template, self.kind is questions.Probability
        is_numeric = issubclass(self.kind, questions.NumericQuestion)
        can_ask = about_an_item and template.hides_the_model and is_numeric == template.reads_quantities
        offered = {
            "asks_for": can_ask and not is_probability,
            "tolerance": can_ask and not is_probability,
            "minimum": not is_probability,
            "maximum": not is_probability,
            "right_answer": stage == "check",
            "optional": stage != "check",
            "demographic": stage == "questionnaire",
        }
        return [name for name, is_offered in offered.items() if not is_offered]

    def edit(self, design: Json) -> None:
        audience = self.take_audience()
        question = self.question | self.cleaned_data | audience
        question["name"] = question["name"] or edits.free_name(design, " ".join(question["text"].split()[:3]))
        if question["name"] != self.question.get("name"):
            question["column"] = question["name"]
        if "options" in self.kind.model_fields:
            question["options"] = self._options(question)
        if self.kind is questions.Choice:
            by_label = {option["label"]: option["value"] for option in question["options"]}
            question["right_answer"] = by_label.get(
                question.get("right_answer"), question.get("right_answer")
            )
        question = self.checked(self.kind, question)
        if self.index is None:
            edits.questions_at(design, self.stage, self.page).append(question)
        # Stages that repeat a question keep it the same.
        for each in edits.all_questions(design):
            if each is not question and each["name"] == self.question.get("name"):
                each.clear()
                each.update(question)
        edits.follow_renamed_question(design, self.question, question)

    def _options(self, question: Json) -> list[Json]:
        """Where the analysis or the items fix the values, the lines only relabel them."""
        labels, earlier = question["options"], self.question.get("options", [])
        task = task_of(self.study)
        if question.get("asks_for") and not self.question.get("asks_for"):
            return [{"value": name, "label": name} for name in classes_of(task) or ["A", "B"]]
        is_required = self.question.get("name") in [each.name for each in task.template.required_questions]
        if is_required or question.get("asks_for"):
            if len(labels) != len(earlier):
                values = ", ".join(option["value"] for option in earlier)
                raise InputError(f"Options: Write one line for each of these, in this order: {values}.")
            return [option | {"label": label} for option, label in zip(earlier, labels, strict=True)]
        unchanged = {option["label"]: option for option in earlier}
        return [unchanged.get(label, {"value": label[:200], "label": label}) for label in labels]


class QuestionnaireForm(DesignForm):
    heading = "Load questions from a table"
    intro = (
        "A row for each question, with a column named text. Further columns can give its name, type, scale "
        "score (scale), reverse keying (reverse), points, end labels (lowest, highest) and options."
    )
    file = SourceField(label="Table")
    place = forms.ChoiceField(
        label="Ask them",
        choices={
            "end": "Once, before the debrief",
            "block": "After each condition's block",
            "check": "As a comprehension check (needs a column right_answer)",
        }.items(),
    )
    title = forms.CharField(label="Heading", required=False, max_length=MAX_WORDING_CHARACTERS)

    def set_up(self) -> None:
        self.fields["file"].help_text = format_html(
            'CSV or .xlsx, like this <a href="{}">example file</a>. Read about <a href="{}" target="_blank">'
            "the format</a>. Explainee ships no published scale: bring your own.",
            reverse("admin:studies_study_example", args=["questions"]),
            manual.address_of("items-file.md#the-questionnaire-table"),
        )

    def edit(self, design: Json) -> None:
        data = self.cleaned_data
        edits.add_questions(design, data["file"], data["place"], data["title"])


class PhrasesForm(DesignForm):
    heading = "Phrases"
    intro = (
        "The fixed words of the participants' pages. An empty field keeps the grey text, which in other "
        "languages than English is model-written. To add a language, choose it under Settings and "
        "fill these in."
    )

    def set_up(self) -> None:
        shipped = phrases.shipped_phrases(self.study.language)
        for name, english in phrases.PHRASES.items():
            widget = forms.TextInput({"placeholder": shipped[name], "dir": "auto"})
            self.fields[name] = forms.CharField(
                label=english, required=False, max_length=MAX_WORDING_CHARACTERS, widget=widget
            )
        self.initial = dict(self.study.phrases)

    def edit(self, design: Json) -> None:
        design["phrases"] = {name: text for name, text in self.cleaned_data.items() if text}
