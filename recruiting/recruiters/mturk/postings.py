"""External-question HITs and the qualifications that guard them."""

import re
from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from typing import Any
from xml.sax.saxutils import escape

from recruiting.recruiters.errors import Refused
from recruiting.recruiters.mturk.client import MTurkClient, is_repeat
from recruiting.recruiters.platform import Availability, Funds, Listing, Offer, Postings
from studies.money import divide_up, to_major, to_minor

QUESTION = (
    '<ExternalQuestion xmlns="http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas/2006-07-14/'
    'ExternalQuestion.xsd"><ExternalURL>{url}</ExternalURL><FrameHeight>0</FrameHeight></ExternalQuestion>'
)
LOCALE = "00000000000000000071"
APPROVAL_RATE = "000000000000000000L0"
NUMBER_APPROVED = "00000000000000000040"
WORKER_ID = re.compile(r"A[A-Z0-9]{1,63}")
PLACE = re.compile(r"[A-Z]{2}(-[A-Z0-9]{1,3})?")
LONG_AGO = datetime(2015, 1, 1, tzinfo=UTC)


def fee(amount: int) -> int:
    """A fifth of a reward or bonus, and at least one cent."""
    return divide_up(amount, 5)


class MTurkPostings(Postings):
    # From ten assignments on, a HIT's fee doubles, and a smaller HIT cannot grow to ten.
    most_places = 9
    rejection_frees_place = False

    def __init__(self, client: MTurkClient) -> None:
        self.client = client

    def funds(self) -> Funds:
        return Funds(to_minor(self.client.call("get_account_balance")["AvailableBalance"]), "USD")

    def cost(self, reward: int, places: int) -> int:
        return (reward + fee(reward)) * places

    def check(self, offer: Offer) -> None:
        countries = offer.audience.countries
        limits = {
            "needs a public address that starts with https://": offer.url.startswith("https://"),
            "allows 128 characters in the title": len(offer.title) <= 128,
            "allows 2,000 characters in the description": len(offer.description) <= 2000,
            "allows 1,000 characters of keywords": len(offer.keywords) <= 1000,
            "keeps a HIT for at most 365 days": offer.lifetime <= timedelta(days=365),
            "approves work by itself after at most 30 days": offer.auto_approval <= timedelta(days=30),
            "allows 30 countries": len(countries) <= 30,
            "names countries by ISO code, such as US, GB or US-NY": all(map(PLACE.fullmatch, countries)),
        }
        for limit, met in limits.items():
            if not met:
                raise Refused(f"MTurk {limit}.")

    def create(self, offer: Offer, token: str, places: int) -> str:
        self.check(offer)
        try:
            created = self.client.call(
                "create_hit",
                Title=offer.title,
                Description=offer.description,
                Keywords=offer.keywords,
                Reward=to_major(offer.reward),
                MaxAssignments=places,
                LifetimeInSeconds=int(offer.lifetime.total_seconds()),
                AssignmentDurationInSeconds=offer.allowed_minutes * 60,
                AutoApprovalDelayInSeconds=int(offer.auto_approval.total_seconds()),
                Question=QUESTION.format(url=escape(offer.url)),
                QualificationRequirements=self._requirements(offer),
                RequesterAnnotation=token,
                UniqueRequestToken=token,
            )
        except Refused as refusal:
            if is_repeat(refusal) and (hit_id := self.find(token)):
                return hit_id
            raise
        return created["HIT"]["HITId"]

    def find(self, token: str) -> str | None:
        hits = self.client.rows("list_hits", "HITs")
        return next((hit["HITId"] for hit in hits if hit.get("RequesterAnnotation") == token), None)

    def inspect(self, posting_id: str) -> Listing:
        hit = self.client.call("get_hit", HITId=posting_id)["HIT"]
        expired = hit["Expiration"] <= datetime.now(UTC)
        return Listing(hit["MaxAssignments"], Availability.PAUSED if expired else Availability.OPEN)

    def raise_places(self, posting_id: str, current: int, total: int) -> None:
        try:
            self.client.call(
                "create_additional_assignments_for_hit",
                HITId=posting_id,
                NumberOfAdditionalAssignments=total - current,
                # By the starting point: of two increments from it, one that arrives late is refused.
                UniqueRequestToken=f"{current}-{posting_id}"[:64],
            )
        except Refused as refusal:
            if not is_repeat(refusal):
                raise

    def set_availability(self, offer: Offer, posting_id: str, wanted: Availability) -> None:
        # MTurk has no pause: a HIT is expired, and comes back when its expiry moves into the future.
        expiry = datetime.now(UTC) + offer.lifetime if wanted == Availability.OPEN else LONG_AGO
        self.client.call("update_expiration_for_hit", HITId=posting_id, ExpireAt=expiry)

    def keep_out(self, offer: Offer, worker_ids: Collection[str]) -> None:
        marker = self._marker(offer)
        holders = self.client.rows(
            "list_workers_with_qualification_type", "Qualifications", QualificationTypeId=marker
        )
        missing = set(filter(WORKER_ID.fullmatch, worker_ids)) - {holder["WorkerId"] for holder in holders}
        for worker_id in sorted(missing):
            try:
                self.client.call(
                    "associate_qualification_with_worker",
                    QualificationTypeId=marker,
                    WorkerId=worker_id,
                    IntegerValue=1,
                    SendNotification=False,
                )
            except Refused:
                # A mistyped id or a closed account. The study's own door checks the id as well.
                continue

    def _marker(self, offer: Offer) -> str:
        """The qualification held by those who may not take this study."""
        name = f"Explainee {offer.key}"
        try:
            created = self.client.call(
                "create_qualification_type",
                Name=name,
                Description="You have already taken part in this study or a related one.",
                QualificationTypeStatus="Active",
            )
        except Refused:
            # Names are unique in an account, so all but the first attempt end here.
            ours = self.client.rows(
                "list_qualification_types",
                "QualificationTypes",
                Query=name,
                MustBeRequestable=False,
                MustBeOwnedByCaller=True,
            )
            for kind in ours:
                if kind["Name"] == name:
                    return kind["QualificationTypeId"]
            raise
        return created["QualificationType"]["QualificationTypeId"]

    def _requirements(self, offer: Offer) -> list[dict[str, Any]]:
        audience = offer.audience
        requirements: list[dict[str, Any]] = [
            {"QualificationTypeId": self._marker(offer), "Comparator": "DoesNotExist"}
        ]
        if audience.countries:
            locales = [
                dict(zip(("Country", "Subdivision"), code.split("-"), strict=False))
                for code in audience.countries
            ]
            requirements.append({"QualificationTypeId": LOCALE, "Comparator": "In", "LocaleValues": locales})
        for kind, least in (
            (APPROVAL_RATE, audience.min_approval_rate),
            (NUMBER_APPROVED, audience.min_approved_tasks),
        ):
            if least:
                requirements.append(
                    {
                        "QualificationTypeId": kind,
                        "Comparator": "GreaterThanOrEqualTo",
                        "IntegerValues": [least],
                    }
                )
        return [requirement | {"ActionsGuarded": "Accept"} for requirement in requirements]
