"""Which stages one group of participants gets, and where."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property

from explainee.design.conditions import EVERYONE, Condition, includes
from explainee.design.stages import Check, Instructions, Stages, Trials


class Itinerary:
    """The way through a study of those who meet these conditions. Stages go by their index."""

    def __init__(self, stages: Stages, conditions: Sequence[Condition]) -> None:
        self.stages, self.conditions = stages, conditions

    def has(self, index: int) -> bool:
        return includes(getattr(self.stages[index], "shown_to", EVERYONE), self.conditions)

    def has_in_its_place(self, index: int) -> bool:
        return self.has(index) and not self._waits_for_a_block(index)

    @cached_property
    def pages(self) -> list[int]:
        """The instructions that are pages of their own. `Participant.instructions_read` counts these."""
        return [
            index
            for index, stage in enumerate(self.stages)
            if isinstance(stage, Instructions) and self.has_in_its_place(index)
        ]

    def pages_before(self, index: int) -> int:
        return bisect_left(self.pages, index)

    def before_block(self, index: int, condition: str) -> list[int]:
        """Return the earlier instructions and checks that belong to one condition's block of a stage."""
        return [
            earlier
            for earlier in range(index)
            if self._waits_for_a_block(earlier) and condition in getattr(self.stages[earlier], "shown_to", ())
        ]

    def _waits_for_a_block(self, index: int) -> bool:
        """Within subjects, what is only for some of a participant's conditions comes when those do."""
        stage = self.stages[index]
        if not (isinstance(stage, Instructions | Check) and isinstance(stage.shown_to, list)):
            return False
        is_for_all = all(condition.key in stage.shown_to for condition in self.conditions)
        return not is_for_all and any(isinstance(later, Trials) for later in self.stages.root[index:])
