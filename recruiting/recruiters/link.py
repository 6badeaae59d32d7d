"""A link that the researcher hands out, with presets for sites that fill in an id."""

from collections.abc import Mapping
from urllib.parse import parse_qs, quote, urlsplit

from explainee.errors import InputError
from recruiting.recruiters.base import Arrival, Exit, Recruiter, claimed_id
from recruiting.recruiters.prolific.postings import ARRIVAL
from recruiting.recruiters.prolific.recruiter import prolific_arrival
from studies.models import Participant


class LinkRecruiter(Recruiter):
    def link_query(self) -> str:
        """What follows the study's address in the link to hand out."""
        return ""

    def arrival(self, query: Mapping[str, str]) -> Arrival:
        return Arrival(claimed_id(query, self.recruitment.id_parameter))

    def exit(self, participant: Participant) -> Exit:
        code = self.code(participant) if participant.finished_at else ""
        address = (
            self.recruitment.completion_url if participant.finished_at else self.recruitment.early_exit_url
        )
        if "{id}" in address and not participant.platform_id:
            # The site could credit nobody. The code stays on the screen, for a message to the researcher.
            return Exit(code)
        for placeholder, value in (("{id}", participant.platform_id), ("{code}", code)):
            address = address.replace(placeholder, quote(value, safe=""))
        return Exit(code, address)

    def code(self, participant: Participant) -> str:
        return participant.completion_code


class SonaRecruiter(LinkRecruiter):
    def link_query(self) -> str:
        return "?id=%SURVEY_CODE%"

    def arrival(self, query: Mapping[str, str]) -> Arrival:
        if not (survey_code := claimed_id(query, "id")):
            raise InputError("The link has no survey code, so SONA could not credit the work.")
        return Arrival(survey_code)


class ProlificLinkRecruiter(LinkRecruiter):
    def link_query(self) -> str:
        return f"?{ARRIVAL}"

    def arrival(self, query: Mapping[str, str]) -> Arrival:
        return prolific_arrival(query)

    def code(self, participant: Participant) -> str:
        """Prolific's own, for those who type it in."""
        return parse_qs(urlsplit(self.recruitment.completion_url).query).get("cc", [""])[0]
