"""Assignments, their review, and bonuses."""

import re
from datetime import timedelta
from typing import Any

from recruiting.recruiters.errors import Refused
from recruiting.recruiters.mturk.client import MTurkClient, is_repeat
from recruiting.recruiters.mturk.postings import fee
from recruiting.recruiters.platform import Bonus, Ground, Payroll, Work, WorkStatus
from studies.money import to_major, to_minor

STATUSES = {
    "Submitted": WorkStatus.SUBMITTED,
    "Approved": WorkStatus.APPROVED,
    "Rejected": WorkStatus.REJECTED,
}
# The answer is the worker's to write, so it is searched and never parsed as XML.
CODE = re.compile(r"<QuestionIdentifier>code</QuestionIdentifier>\s*<FreeText>([^<]{1,64})</FreeText>")
FORBIDDEN_IN_FEEDBACK = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


def _work(assignment: dict[str, Any]) -> Work:
    code = CODE.search(assignment.get("Answer", ""))
    return Work(
        id=assignment["AssignmentId"],
        posting_id=assignment["HITId"],
        worker_id=assignment["WorkerId"],
        status=STATUSES.get(assignment["AssignmentStatus"], WorkStatus.OTHER),
        code=code[1] if code else "",
        submitted_at=assignment.get("SubmitTime"),
    )


class MTurkPayroll(Payroll):
    # Amazon promises 24 hours; the last one is left for clocks that disagree.
    token_memory = timedelta(hours=23)
    pays_bonuses_at_once = True

    def __init__(self, client: MTurkClient) -> None:
        self.client = client

    def all_work(self, posting_id: str) -> list[Work]:
        return list(map(_work, self.client.rows("list_assignments_for_hit", "Assignments", HITId=posting_id)))

    def work(self, work_id: str) -> Work:
        return _work(self.client.call("get_assignment", AssignmentId=work_id)["Assignment"])

    def approve(self, work: Work) -> None:
        self.client.call(
            "approve_assignment", AssignmentId=work.id, OverrideRejection=work.status == WorkStatus.REJECTED
        )

    def reject(self, work: Work, ground: Ground, message: str) -> None:
        self.client.call(
            "reject_assignment",
            AssignmentId=work.id,
            RequesterFeedback=FORBIDDEN_IN_FEEDBACK.sub(" ", message),
        )

    def bonuses_received(self, work_id: str) -> list[int]:
        payments = self.client.rows("list_bonus_payments", "BonusPayments", AssignmentId=work_id)
        return [to_minor(payment["BonusAmount"]) for payment in payments]

    def prepare_bonus(self, bonus: Bonus) -> tuple[str, int]:
        return bonus.token, fee(bonus.amount)

    def send_bonus(self, bonus: Bonus, reference: str) -> None:
        try:
            self.client.call(
                "send_bonus",
                WorkerId=bonus.work.worker_id,
                AssignmentId=bonus.work.id,
                BonusAmount=to_major(bonus.amount),
                Reason=bonus.reason,
                UniqueRequestToken=reference,
            )
        except Refused as refusal:
            if not is_repeat(refusal):
                raise
