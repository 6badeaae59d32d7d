"""A study as its platform presents it, and who is kept from it."""

import re

from django.db.models import Q, QuerySet

from recruiting.recruiters.platform import Audience, Offer
from recruiting.recruiters.routes import recruitment_of
from studies.models import Participant, Posting, Recruitment, Study

PROLIFIC_ID = re.compile(r"[0-9a-f]{24}")


def offer_for(study: Study) -> Offer:
    recruitment = recruitment_of(study)
    blocked_workers: list[str] = []
    blocked_postings: list[str] = []
    if recruitment.route == Recruitment.Route.PROLIFIC:
        posted = Posting.objects.filter(
            study__in=study.excluded_studies.all(), study__recruitment__route=recruitment.route
        ).exclude(remote_id="")
        blocked_postings = list(posted.values_list("remote_id", flat=True))
        # Prolific knows who took the studies that we posted. Those who came by a link, it must be told.
        by_link = (
            _took_part(study).exclude(study__in=posted.values("study")).values_list("platform_id", flat=True)
        )
        blocked_workers = sorted(set(filter(PROLIFIC_ID.fullmatch, by_link)))
    return Offer(
        key=recruitment.token,
        title=study.participant_title,
        description=recruitment.description,
        url=study.link,
        reward=recruitment.reward,
        minutes=recruitment.minutes,
        allowed_minutes=max(60, 3 * recruitment.minutes),
        codes=recruitment.outcome_codes,
        screen_out_reward=recruitment.screen_out_reward,
        screen_out_slots=recruitment.screen_out_slots,
        keywords="research, study, explanations",
        audience=Audience(
            countries=recruitment.countries,
            languages=recruitment.languages,
            min_approval_rate=recruitment.min_approval_rate,
            min_approved_tasks=recruitment.min_approved_tasks,
            min_age=recruitment.min_age,
            max_age=recruitment.max_age,
            desktop_only=recruitment.desktop_only,
            blocked_workers=blocked_workers,
            blocked_postings=blocked_postings,
        ),
    )


def barred_workers(study: Study) -> set[str]:
    """Earlier studies' participants, and those who are done with this one.

    Someone who has finished but not submitted stays free to accept the task again, and so to be paid.
    """
    done = study.participants.filter(Q(submission__isnull=False) | Q(status=Participant.Status.SCREENED_OUT))
    earlier = _took_part(study)
    return {*done.values_list("platform_id", flat=True), *earlier.values_list("platform_id", flat=True)} - {
        ""
    }


def _took_part(study: Study) -> QuerySet[Participant]:
    return (
        Participant.objects.payable().filter(study__in=study.excluded_studies.all()).exclude(started_at=None)
    )
