from studies.models.audit import AuditEntry
from studies.models.corpus import Corpus, CorpusSentence, ScoreSet, SentenceScores
from studies.models.job import Job, JobFile
from studies.models.lab import Lab
from studies.models.owned import Owned, visible_to
from studies.models.participant import Participant, Seat
from studies.models.payment import Payment
from studies.models.receipt import FormReceipt
from studies.models.recruitment import Posting, Recruitment, Submission
from studies.models.study import ConsentVersion, Item, PendingItems, Picture, Study
from studies.models.uptime import Uptime

__all__ = [
    "AuditEntry",
    "ConsentVersion",
    "Corpus",
    "CorpusSentence",
    "FormReceipt",
    "Item",
    "Job",
    "JobFile",
    "Lab",
    "Owned",
    "Participant",
    "Payment",
    "PendingItems",
    "Picture",
    "Posting",
    "Recruitment",
    "ScoreSet",
    "Seat",
    "SentenceScores",
    "Study",
    "Submission",
    "Uptime",
    "visible_to",
]
