"""Submissions, their review, and bonuses."""

from datetime import datetime
from typing import Any

from recruiting.recruiters.errors import Refused
from recruiting.recruiters.platform import Bonus, Ground, Payroll, Work, WorkStatus
from recruiting.recruiters.prolific.client import ProlificClient
from studies.money import to_major

STATUSES = {
    "RESERVED": WorkStatus.WORKING,
    "ACTIVE": WorkStatus.WORKING,
    "AWAITING REVIEW": WorkStatus.SUBMITTED,
    "APPROVED": WorkStatus.APPROVED,
    "REJECTED": WorkStatus.REJECTED,
    "RETURNED": WorkStatus.RETURNED,
    "TIMED-OUT": WorkStatus.TIMED_OUT,
    "SCREENED OUT": WorkStatus.SCREENED_OUT,
}
CATEGORIES = {
    Ground.NO_DATA: "NO_DATA",
    Ground.FAILED_CHECKS: "FAILED_CHECK",
    Ground.TOO_FAST: "TOO_QUICKLY",
    Ground.LOW_EFFORT: "LOW_EFFORT",
}


def _work(row: dict[str, Any], *, posting_id: str, worker_id: str, code: str | None) -> Work:
    """The list and the detail of a submission name the same things differently."""
    return Work(
        id=row["id"],
        posting_id=posting_id,
        worker_id=worker_id,
        status=STATUSES.get(row["status"], WorkStatus.OTHER),
        code=(code or "")[:64],
        submitted_at=datetime.fromisoformat(row["completed_at"]) if row.get("completed_at") else None,
        return_requested=bool(row.get("return_requested")),
    )


class ProlificPayroll(Payroll):
    pays_bonuses_at_once = False

    def __init__(self, client: ProlificClient) -> None:
        self.client = client

    def all_work(self, posting_id: str) -> list[Work]:
        return [
            _work(row, posting_id=posting_id, worker_id=row["participant_id"], code=row.get("study_code"))
            for row in self.client.rows("submissions/", study=posting_id, ordering="started_at")
        ]

    def work(self, work_id: str) -> Work:
        row = self.client.get(f"submissions/{work_id}/")
        return _work(
            row, posting_id=row["study_id"], worker_id=row["participant"], code=row.get("entered_code")
        )

    def approve(self, work: Work) -> None:
        if work.status == WorkStatus.REJECTED:
            self._transition(work, action="UNREJECT")
        self._transition(work, action="APPROVE")

    def reject(self, work: Work, ground: Ground, message: str) -> None:
        self._transition(work, action="REJECT", message=message, rejection_category=CATEGORIES[ground])

    def request_return(self, work: Work, message: str) -> None:
        self.client.send(
            "POST", f"submissions/{work.id}/request-return/", {"request_return_reasons": [message]}
        )

    def bonuses_received(self, work_id: str) -> list[int]:
        return [
            round(amount) for amount in self.client.get(f"submissions/{work_id}/").get("bonus_payments") or []
        ]

    def prepare_bonus(self, bonus: Bonus) -> tuple[str, int]:
        # One person a batch, so that a doubt about one call is a doubt about one payment.
        batch = self.client.create(
            "submissions/bonus-payments/",
            {"study_id": bonus.work.posting_id, "csv_bonuses": f"{bonus.work.id},{to_major(bonus.amount)}"},
        )
        # The request is in major units and the reply in minor ones: a slip would pay a hundredfold.
        if round(batch["amount"]) != bonus.amount:
            raise Refused(f"Prolific read the bonus as {batch['amount']} minor units, not {bonus.amount}.")
        return batch["id"], round(batch["total_amount"]) - bonus.amount

    def send_bonus(self, bonus: Bonus, reference: str) -> None:
        self.client.send("POST", f"bulk-bonus-payments/{reference}/pay/")

    def _transition(self, work: Work, **body: str) -> None:
        self.client.send("POST", f"submissions/{work.id}/transition/", body)
