"""A study on Prolific: its draft, its places and its state."""

import math
import re
from html import escape
from typing import Any

from recruiting.recruiters.errors import Refused
from recruiting.recruiters.platform import Availability, Funds, Listing, Offer, Postings
from recruiting.recruiters.prolific.client import ProlificClient
from recruiting.recruiters.prolific.filters import build_filters

ARRIVAL = "PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
AVAILABILITY = {
    "UNPUBLISHED": Availability.DRAFT,
    "PAUSED": Availability.PAUSED,
    "AWAITING REVIEW": Availability.STOPPED,
    "COMPLETED": Availability.STOPPED,
}
TRANSITIONS = {
    (Availability.DRAFT, Availability.OPEN): "PUBLISH",
    (Availability.PAUSED, Availability.OPEN): "START",
    (Availability.OPEN, Availability.PAUSED): "PAUSE",
    (Availability.OPEN, Availability.STOPPED): "STOP",
    (Availability.PAUSED, Availability.STOPPED): "STOP",
}
# Those who leave early are asked to return their submission, which frees the place and costs them nothing.
EARLY_EXITS = {
    "declined": ("NO_CONSENT", "You did not consent to take part."),
    "screened_out": ("INCOMPATIBLE_DEVICE", "The study's display check was not met."),
    "turned_away": ("OTHER", "The study had no place for you."),
}


def shortest_time_limit(minutes: int) -> int:
    return math.ceil(2 + 2 * minutes + 2 * math.sqrt(minutes))


def _completion_code(offer: Offer, outcome: str, code: str) -> dict[str, Any]:
    if outcome == "screened_out" and offer.screen_out_slots:
        payment = {
            "action": "FIXED_SCREEN_OUT_PAYMENT",
            "fixed_screen_out_reward": offer.screen_out_reward,
            "slots": offer.screen_out_slots,
        }
        return {"code": code, "code_type": "SCREENED_OUT", "actions": [payment]}
    if outcome not in EARLY_EXITS:
        # Everyone gets the same code, so it approves nobody: our own records do.
        return {"code": code, "code_type": "COMPLETED", "actions": [{"action": "MANUALLY_REVIEW"}]}
    code_type, reason = EARLY_EXITS[outcome]
    return {
        "code": code,
        "code_type": code_type,
        "actions": [{"action": "REQUEST_RETURN", "return_reason": reason}],
    }


class ProlificPostings(Postings):
    rejection_frees_place = True
    pauses_when_a_full_posting_loses_work = True
    reopens_only_with_more_places = True
    can_limit_concurrency = True

    def __init__(self, client: ProlificClient, workspace: str, project: str = "") -> None:
        if not workspace:
            raise Refused("Prolific needs PROLIFIC_WORKSPACE_ID in the environment.")
        self.client = client
        self.workspace = workspace
        self.project = project

    def funds(self) -> Funds:
        balance = self.client.get(f"workspaces/{self.workspace}/balance/")
        return Funds(math.floor(balance["available_balance"]), balance["currency_code"])

    def cost(self, reward: int, places: int) -> int:
        order = {"reward": reward, "total_available_places": places}
        return math.ceil(self.client.ask("POST", "study-cost-calculator/", json=order)["total_cost"])

    def check(self, offer: Offer) -> None:
        self._filters(offer)
        self.project_id()

    def create(self, offer: Offer, token: str, places: int) -> str:
        paragraphs = re.split(r"\n\s*\n", offer.description.strip())
        draft = {
            "name": offer.title,
            "internal_name": token,
            "description": "".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs),
            "external_study_url": f"{offer.url}?{ARRIVAL}",
            "prolific_id_option": "url_parameters",
            "total_available_places": places,
            "estimated_completion_time": offer.minutes,
            "maximum_allowed_time": max(offer.allowed_minutes, shortest_time_limit(offer.minutes)),
            "reward": offer.reward,
            "device_compatibility": ["desktop"] if offer.audience.desktop_only else [],
            "completion_codes": [
                _completion_code(offer, outcome, code) for outcome, code in offer.codes.items()
            ],
            "filters": self._filters(offer),
            "project": self.project_id(),
        }
        return self.client.create("studies/", draft)["id"]

    def project_id(self) -> str:
        """Prolific's own default is the account's first project, which may be in another workspace."""
        if self.project:
            if self.client.get(f"projects/{self.project}/")["workspace"] != self.workspace:
                raise Refused("PROLIFIC_PROJECT_ID is not a project of PROLIFIC_WORKSPACE_ID.")
            return self.project
        if not (projects := self.client.get(f"workspaces/{self.workspace}/projects/")["results"]):
            raise Refused("The Prolific workspace has no project. Create one there.")
        return projects[0]["id"]

    def find(self, token: str) -> str | None:
        studies = self.client.rows("studies/")
        return next((study["id"] for study in studies if study.get("internal_name") == token), None)

    def inspect(self, posting_id: str) -> Listing:
        study = self.client.get(f"studies/{posting_id}/")
        codes = study.get("completion_codes") or []
        actions = [action for code in codes for action in code.get("actions") or []]
        return Listing(
            places=study["total_available_places"],
            availability=AVAILABILITY.get(study["status"], Availability.OPEN),
            url=study.get("external_study_url") or "",
            screen_out_slots=sum(action.get("slots") or 0 for action in actions),
        )

    def raise_places(self, posting_id: str, current: int, total: int) -> None:
        self.client.send("PATCH", f"studies/{posting_id}/", {"total_available_places": total})

    def limit_concurrency(self, posting_id: str, most: int) -> None:
        config = {"max_concurrent_submissions": most or -1}
        self.client.send("PATCH", f"studies/{posting_id}/", {"submissions_config": config})

    def raise_screen_out_slots(self, offer: Offer, posting_id: str, total: int) -> None:
        action = {"action": "FIXED_SCREEN_OUT_PAYMENT", "slots": total}
        code = {"code": offer.codes["screened_out"], "actions": [action]}
        self.client.send("PATCH", f"studies/{posting_id}/", {"completion_codes": [code]})

    def set_availability(self, offer: Offer, posting_id: str, wanted: Availability) -> None:
        # A study that has stopped has no transition: only more places reopen it.
        if action := TRANSITIONS.get((self.inspect(posting_id).availability, wanted)):
            self.client.send("POST", f"studies/{posting_id}/transition/", {"action": action})

    def _filters(self, offer: Offer) -> list[dict[str, Any]]:
        entries = self.client.get("filters/", workspace_id=self.workspace)["results"]
        return build_filters(offer.audience, {entry["filter_id"]: entry for entry in entries})
