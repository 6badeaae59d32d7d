"""What the platform says of a draft: its price and the account's balance. A page has a job ask for it."""

import hashlib
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone

from explainee.design.stages import Check
from recruiting.recruiters.errors import PlatformError
from recruiting.recruiters.policy import LEAST_SCREEN_OUT_PAY
from recruiting.recruiters.routes import connect, recruitment_of
from recruiting.services import addresses
from recruiting.services.offers import offer_for
from studies.models import Job, Recruitment, Study
from studies.money import divide_up
from studies.services import jobs
from studies.services.job_runner import RunningJob

KIND = "ask-price"
GOOD_FOR = timedelta(hours=1)


@dataclass(frozen=True)
class Price:
    """Minor units, with fees and tax."""

    places: int = 0
    screen_outs: int = 0
    funds: int = 0
    currency: str = ""
    problem: str = ""
    """Why the platform gave none."""
    asked_at: datetime | None = None


def screens_people(study: Study) -> bool:
    """By who they are, and not only by their window."""
    return study.stages.screening.colour_vision or bool(study.stages.of_type(Check))


def screen_outs(study: Study) -> tuple[int, int]:
    """The pay for one, and how many of them the platform is to pay. Prolific allows no unpaid one."""
    recruitment = recruitment_of(study)
    if not study.is_draft:
        return recruitment.screen_out_reward, recruitment.screen_out_slots
    if not screens_people(study):
        return 0, 0
    if recruitment.route != Recruitment.Route.PROLIFIC:
        return recruitment.screen_out_reward, 0
    for_a_minute = divide_up(recruitment.reward, recruitment.minutes)
    pay = max(
        recruitment.screen_out_reward or for_a_minute, LEAST_SCREEN_OUT_PAY.get(recruitment.currency, 0)
    )
    # Prolific takes no screen-out pay that is as high as the reward. That goes out as a bonus.
    return pay, study.places if pay < recruitment.reward else 0


def ask_platform(study: Study) -> Price:
    """This waits for the platform, so no page may call it."""
    if problem := addresses.unreachable(study):
        return Price(problem=problem)
    pay, slots = screen_outs(study)
    try:
        with connect(study) as platform:
            platform.postings.check(offer_for(study))
            funds = platform.postings.funds()
            places = platform.postings.cost(recruitment_of(study).reward, study.places)
            return Price(places, slots and platform.postings.cost(pay, slots), funds.amount, funds.currency)
    except PlatformError as error:
        return Price(problem=str(error))


def known_price(study: Study) -> Price | None:
    """The platform's recent answer for the draft as it is now. Without one, a job is started to get it."""
    asked = study.jobs.filter(kind=KIND)
    asked.filter(ended_at__lt=timezone.now() - GOOD_FOR).delete()
    terms = repr((offer_for(study), recruitment_of(study).route, study.places, screen_outs(study)))
    key = f"{KIND}/{hashlib.sha256(terms.encode()).hexdigest()}"
    job = jobs.start(KIND, "Ask the platform for its price", study=study, key=key)
    if job.is_pending:
        return None
    price = (
        Price(**job.result) if job.state == Job.State.FINISHED else Price(problem=job.error or "Cancelled.")
    )
    return replace(price, asked_at=job.ended_at)


def forget(study: Study) -> None:
    study.jobs.filter(kind=KIND).delete()


@jobs.handles(KIND, queue="short", listed=False)
def _ask(work: RunningJob) -> dict[str, Any]:
    return asdict(ask_platform(Study.objects.get(jobs=work.job)))
