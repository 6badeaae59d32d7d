from django.contrib.auth.models import User

from studies.models import AuditEntry, Participant, Study


def record(
    study: Study, actor: User | None, action: str, detail: str = "", participant: Participant | None = None
) -> None:
    AuditEntry.objects.create(study=study, actor=actor, action=action, detail=detail, participant=participant)
