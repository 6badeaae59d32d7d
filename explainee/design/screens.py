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
    advice_is_due: bool = True
    """False until advice that the condition holds back has been asked for, or waited for."""

    @cached_property
    def questions(self) -> list[Question]:
        return self.asked_on(self.role)

    def asked_on(self, role: str) -> list[Question]:
        """Return the questions of this or another screen about the same item."""
        return [question.for_item(self.case) for question in self.stage.asked_in(role, self.condition)]

    @property
    def trap_question(self) -> Question:
        return self.stage.trap_question.for_item(self.case)

    @property
    def comes_before_advice(self) -> bool:
        return bool(self.stage.first_questions) and self.role in (Role.FIRST_ANSWER, Role.TRAP)

    @property
    def shows_explanation(self) -> bool:
        return self._has_explanation and not self._hides_advice

    @property
    def shows_prediction(self) -> bool:
        return self._has_prediction and not self._hides_advice

    @property
    def shows_confidence(self) -> bool:
        return self.shows_prediction and self.condition.shows_confidence

    @property
    def shows_truth(self) -> bool:
        return self.stage.shows_truth and not self.comes_before_advice

    @property
    def holds_back_advice(self) -> bool:
        """Whether it starts without its advice, which comes on request or after a wait."""
        has_advice = self._has_prediction or self._has_explanation
        return self.condition.advice != "at once" and self.role == self.stage.role and has_advice

    @property
    def wait_seconds(self) -> int:
        is_waited_for = self.holds_back_advice and self.condition.advice == "after a wait"
        return self.condition.wait_seconds if is_waited_for else 0

    @property
    def least_seconds(self) -> int:
        """How long it takes before an answer is accepted."""
        return max(self.wait_seconds, (self.condition.least_seconds or 0) if self._has_limits else 0)

    @property
    def most_seconds(self) -> int | None:
        return self.condition.most_seconds if self._has_limits else None

    @property
    def is_timed(self) -> bool:
        return self.holds_back_advice or bool(self.least_seconds or self.most_seconds)

    @property
    def _has_limits(self) -> bool:
        """A trap has none, so that no condition loses more people to it than another."""
        return self.role in (Role.TASK, Role.PRACTICE, Role.LEARNING, Role.FIRST_ANSWER)

    @property
    def _has_explanation(self) -> bool:
        return self.stage.shows_explanation and bool(self.condition.source)

    @property
    def _has_prediction(self) -> bool:
        is_wanted = self.stage.shows_prediction and self.condition.shows_prediction
        return is_wanted and (self.case is None or self.case.prediction is not None)

    @property
    def _hides_advice(self) -> bool:
        if self.comes_before_advice or self.condition.advice == "at once":
            return self.comes_before_advice
        # Neither a trap nor feedback gives away advice that people would have had to wait or ask for.
        is_unasked = self.role == Role.FEEDBACK and self.condition.advice == "on request"
        return self.role == Role.TRAP or is_unasked or not self.advice_is_due
