from typing import Any

from studies.models import AuditEntry, Participant, Study


def record(
    study: Study, actor: Any, action: str, detail: str = "", participant: Participant | None = None
) -> None:
    AuditEntry.objects.create(study=study, actor=actor, action=action, detail=detail, participant=participant)
