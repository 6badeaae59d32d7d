"""Which recruiter serves a study."""

from collections.abc import Iterator
from contextlib import contextmanager

from explainee.errors import InputError
from recruiting.recruiters.base import Connection, PlatformRecruiter, Recruiter
from recruiting.recruiters.errors import Refused
from recruiting.recruiters.link import LinkRecruiter, ProlificLinkRecruiter, SonaRecruiter
from recruiting.recruiters.mturk.recruiter import MTurkRecruiter, has_mturk_credentials
from recruiting.recruiters.prolific.recruiter import ProlificRecruiter
from studies.models import Recruitment, Study

Route = Recruitment.Route
RECRUITERS: dict[str, type[Recruiter]] = {
    Route.LINK: LinkRecruiter,
    Route.SONA: SonaRecruiter,
    Route.PROLIFIC_LINK: ProlificLinkRecruiter,
    Route.PROLIFIC: ProlificRecruiter,
    Route.MTURK: MTurkRecruiter,
}


def recruitment_of(study: Study) -> Recruitment:
    """A simulated study has a plain link and no pay, whatever is stored."""
    stored = None if study.simulated else getattr(study, "recruitment", None)
    return stored or Recruitment(study_id=study.pk)


def offered_routes(study: Study) -> list[Recruitment.Route]:
    """Return the routes to choose from. MTurk has closed, so it takes credentials or a study that uses it."""
    offers_mturk = has_mturk_credentials() or recruitment_of(study).route == Route.MTURK
    return [route for route in Route if route != Route.MTURK or offers_mturk]


def recruiter_of(study: Study) -> Recruiter:
    recruitment = recruitment_of(study)
    return RECRUITERS[recruitment.route](recruitment)


def uses_platform(study: Study) -> bool:
    return isinstance(recruiter_of(study), PlatformRecruiter)


@contextmanager
def connect(study: Study) -> Iterator[Connection]:
    recruiter = recruiter_of(study)
    if not isinstance(recruiter, PlatformRecruiter):
        raise InputError("This study recruits by a link, so Explainee has no platform to ask.")
    # A study confirmed in the sandbox must not start to spend real money when the server's settings change.
    if recruiter.recruitment.endpoint not in ("", recruiter.endpoint):
        raise Refused(
            f"The study was launched on {recruiter.recruitment.endpoint}, "
            f"but this server now uses {recruiter.endpoint}. Set the former address again."
        )
    with recruiter.connect() as connection:
        yield connection
