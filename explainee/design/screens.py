"""What one screen of a stage of trials may show, and what it asks."""

from dataclasses import dataclass

from explainee.design.conditions import Condition
from explainee.design.questions import Question
from explainee.design.stages import Trials
from explainee.design.trials import Role


@dataclass(frozen=True)
class Screen:
    stage: Trials
    role: str
    condition: Condition

    @property
    def questions(self) -> list[Question]:
        return self.stage.asked(self.role)

    @property
    def comes_before_advice(self) -> bool:
        return bool(self.stage.first_questions) and self.role in (Role.FIRST_ANSWER, Role.TRAP)

    @property
    def shows_explanation(self) -> bool:
        return self.stage.shows_explanation and bool(self.condition.source) and not self.comes_before_advice

    @property
    def shows_prediction(self) -> bool:
        return (
            self.stage.shows_prediction and self.condition.shows_prediction and not self.comes_before_advice
        )

    @property
    def shows_confidence(self) -> bool:
        return self.shows_prediction and self.condition.shows_confidence

    @property
    def shows_truth(self) -> bool:
        return self.stage.shows_truth and not self.comes_before_advice
