from dataclasses import dataclass
from enum import StrEnum


class Verdict(StrEnum):
    OK = "ok"
    NOTE = "note"
    """Something is absent that not every installation needs."""
    FAULT = "FAULT"


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    subject: str
    detail: str
    hint: str = ""

    def __str__(self) -> str:
        line = f"{self.verdict:<6} {self.subject:<15} {self.detail}"
        return f"{line}\n{'':<23}{self.hint}" if self.hint else line
