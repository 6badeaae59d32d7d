"""What one screen of a stage of trials shows and asks. Pages, exports and the methods text all read it."""

from dataclasses import dataclass
from functools import cached_property

from explainee.design.conditions import Condition
from explainee.design.content import Content
from explainee.design.questions import Question
from explainee.design.stages import Trials
from explainee.design.trials import Role


@dataclass(frozen=True)
class Screen:
    stage: Trials
    role: str
    condition: Condition
    case: Content | None = None
    """The item, with the advice of this condition and its options as they are shown."""

    @cached_property
    def questions(self) -> list[Question]:
        return self.resolved(self.stage.asked(self.role))

    def resolved(self, questions: list[Question]) -> list[Question]:
        return [question.for_item(self.case) for question in questions]

    @property
    def trap_question(self) -> Question:
        return self.stage.trap_question.for_item(self.case)

    @property
    def comes_before_advice(self) -> bool:
        return bool(self.stage.first_questions) and self.role in (Role.FIRST_ANSWER, Role.TRAP)

    @property
    def shows_explanation(self) -> bool:
        return self.stage.shows_explanation and bool(self.condition.source) and not self.comes_before_advice

    @property
    def shows_prediction(self) -> bool:
        is_wanted = self.stage.shows_prediction and self.condition.shows_prediction
        has_one = self.case is None or self.case.prediction is not None
        return is_wanted and has_one and not self.comes_before_advice

    @property
    def shows_confidence(self) -> bool:
        return self.shows_prediction and self.condition.shows_confidence

    @property
    def shows_truth(self) -> bool:
        return self.stage.shows_truth and not self.comes_before_advice
