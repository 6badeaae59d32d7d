"""Which column plays which part in an analysis, as the researcher names them."""

from collections import Counter
from dataclasses import dataclass

from explainee.files import column_key
from explainee.outcomes.tables import AnswerTable
from explainee.stats.specification import Family


@dataclass(frozen=True)
class Roles:
    """None leaves the choice to the columns of an export. An empty item or condition means there is none."""

    outcome: str | None = None
    participant: str | None = None
    item: str | None = None
    condition: str | None = None
    covariates: tuple[str, ...] = ()
    family: Family | None = None

    @property
    def columns(self) -> list[str]:
        named = (self.outcome, self.participant, self.item, self.condition, *self.covariates)
        return [column_key(name) for name in named if name]

    @property
    def repeated(self) -> str | None:
        """A column that is given two parts."""
        return next((key for key, count in Counter(self.columns).items() if count > 1), None)

    def require_complete(self, table: AnswerTable) -> None:
        columns = f"The columns are: {', '.join(table.headers.values())[:300]}."
        if not self.outcome:
            raise table.source.error(f"name the column to analyse as the outcome (--outcome). {columns}")
        if not self.participant:
            raise table.source.error(
                "name the column that says who gave each answer as the participant (--participant). "
                f"Without it, one person's answers would count as many people's. {columns}"
            )
        if self.repeated:
            raise table.source.error(
                f"{table.headers[self.repeated]} is named twice. A column can play only one part."
            )
