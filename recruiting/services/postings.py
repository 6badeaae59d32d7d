"""Brings the platform's places and their availability into line with the study."""

from dataclasses import dataclass, replace
from itertools import zip_longest
from urllib.parse import urlsplit

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet

from recruiting.recruiters.errors import Refused
from recruiting.recruiters.places import spread_places
from recruiting.recruiters.platform import Availability, Offer, Postings, WorkStatus
from recruiting.recruiters.routes import recruitment_of
from recruiting.services import offers
from recruiting.services.sync_schedule import Turn
from studies.models import Participant, Payment, Posting, Recruitment, Study, Submission
from studies.money import format_money
from studies.services import audit, seats

HALTED_THERE = "The study has expired or was halted on the platform. To reopen it, pause and resume it here."
STOPPED_THERE = (
    "The study was stopped on the platform, where only another place reopens it. To buy one from the budget, "
    "pause and resume it here. If it is stopped even then, close it and launch a clone."
)


@dataclass(frozen=True)
class Need:
    places: int
    """How many the platform must have in all, so that exactly the unfilled seats stay on offer."""
    unfilled_seats: int


def note_address(study: Study, platform: Postings) -> None:
    """Find out where the platform sends people, unless that is known to be this server's address."""
    recruitment = recruitment_of(study)
    if recruitment.public_url == settings.PUBLIC_URL:
        return
    address = recruitment.public_url
    if (posting := study.postings.first()) and _recover(study, posting, platform):
        listed = urlsplit(platform.inspect(posting.remote_id).url)
        address = f"{listed.scheme}://{listed.netloc}" if listed.netloc else address
    recruitment.public_url = address or settings.PUBLIC_URL
    recruitment.save(update_fields=["public_url"])


def withdraw(study: Study, platform: Postings, turn: Turn) -> list[str]:
    """Take a paused or closed study off offer. Checked every time: on Prolific a return can reopen it."""
    wanted = Availability.STOPPED if study.state == Study.State.CLOSED else Availability.PAUSED
    offer, problems = offers.offer_for(study), []
    for posting in study.postings.all():
        turn.keep()
        try:
            if not _recover(study, posting, platform):
                continue
            listing = platform.inspect(posting.remote_id)
            if listing.availability == Availability.OPEN or posting.availability != wanted:
                platform.set_availability(offer, posting.remote_id, wanted)
        except Refused as refusal:
            problems.append(str(refusal))
        else:
            _save(posting, availability=wanted, remote_places=listing.places)
    return problems


def supply(study: Study, platform: Postings, turn: Turn) -> list[str]:
    """Offer an open study's places, and buy more within its budget. Returns what a researcher should know."""
    recruitment, offer, need = recruitment_of(study), offers.offer_for(study), _need(study, platform)
    if len(barred := offers.barred_workers(study)) != recruitment.kept_out:
        platform.keep_out(offer, barred)
        recruitment.kept_out = len(barred)
        recruitment.save(update_fields=["kept_out"])
    if halt := _add_screen_out_slots(study, offer, need, platform) or _halted_on_platform(
        study, platform, turn
    ):
        return [halt]
    for posting in study.postings.exclude(places=F("remote_places")):
        turn.keep()
        if _recover(study, posting, platform):
            _count_places(posting, platform)
    if stopped := need.unfilled_seats and _places_of_stopped(study, platform):
        need = replace(need, places=max(need.places, stopped + 1))
        if stopped >= recruitment.affordable_places:
            return [_budget_problem(recruitment, need, stopped)]
    total = _plan(study, need, platform.most_places)
    # Places can outnumber the need, as when an exclusion is undone. They cannot be handed back, so the
    # platform is told to admit no more people than there are unfilled seats.
    has_too_many = total > need.places
    wanted = Availability.PAUSED if has_too_many and not need.unfilled_seats else Availability.OPEN
    limit = max(1, need.unfilled_seats) if has_too_many else 0
    if 0 < settings.MOST_AT_ONCE < (limit or total):
        limit = settings.MOST_AT_ONCE
    for posting in study.postings.exclude(places=0):
        turn.keep()
        if not Study.objects.filter(pk=study.pk, state=Study.State.OPEN).exists():
            return []
        if not posting.remote_id:
            _save(posting, creation_tried=True)
            remote_id = _create(study, posting, offer, platform)
            # Should two workers each have made a draft, only the one that is recorded gets published.
            Posting.objects.filter(pk=posting.pk, remote_id="").update(remote_id=remote_id)
            posting.refresh_from_db()
        if platform.can_limit_concurrency and posting.concurrent_limit != limit:
            _save(posting, concurrent_limit=None)
            platform.limit_concurrency(posting.remote_id, limit)
            _save(posting, concurrent_limit=limit)
        if posting.remote_places < posting.places and _count_places(posting, platform) < posting.places:
            platform.raise_places(posting.remote_id, posting.remote_places, posting.places)
            _count_places(posting, platform)
        if posting.availability != wanted:
            platform.set_availability(offer, posting.remote_id, wanted)
            _save(posting, availability=wanted, freed_places=_freed(posting))
    if need.unfilled_seats and need.places > total:
        return [_budget_problem(recruitment, need, total)]
    return []


def _add_screen_out_slots(study: Study, offer: Offer, need: Need, platform: Postings) -> str | None:
    """Buy more paid screen-outs once all are used, which pauses the offer. Return why that is impossible."""
    recruitment = recruitment_of(study)
    if not (recruitment.screen_out_slots and need.unfilled_seats):
        return None
    used = study.submissions.filter(status=WorkStatus.SCREENED_OUT).count()
    known = recruitment.screen_out_slots + recruitment.added_screen_out_slots
    if used < known:
        return None
    posting = study.postings.get()
    listing = platform.inspect(posting.remote_id)
    if listing.availability == Availability.STOPPED:
        return None
    # The platform has more than we know of if a reply was lost, or someone raised them on its website.
    if (slots := listing.screen_out_slots) <= used:
        cost = recruitment.screen_out_cost
        committed = recruitment.budget_for(max(posting.places, need.places)) + (used - known) * cost
        if (affordable := (recruitment.top_up_budget - committed) // cost) < 1:
            budget = format_money(committed + need.unfilled_seats * cost, recruitment.currency)
            return (
                f"The platform has paused the study, because its paid screen-outs ({used}) are used up. To "
                f"go on, raise the budget for replacements under Recruiting: {budget} pays for "
                f"{need.unfilled_seats} more."
            )
        slots = used + min(affordable, need.unfilled_seats)
        platform.raise_screen_out_slots(offer, posting.remote_id, slots)
    with transaction.atomic():
        recruitment.added_screen_out_slots = slots - recruitment.screen_out_slots
        recruitment.save(update_fields=["added_screen_out_slots"])
        _save(posting, availability="")
        audit.record(study, None, "screen-out slots raised", f"{slots - known}, making {slots}")
    return None


def _budget_problem(recruitment: Recruitment, need: Need, total: int) -> str:
    cost = recruitment.budget_for(need.places)
    return (
        f"The budget for replacements is used up, and {need.places - total} more would be needed. "
        f"That takes a budget of {format_money(cost, recruitment.currency)}."
    )


def _create(study: Study, posting: Posting, offer: Offer, platform: Postings) -> str:
    try:
        return platform.create(offer, _token(study, posting), posting.places)
    except Refused as refusal:
        if not (offer.screen_out_slots and "screen" in str(refusal).casefold()):
            raise
        # Not every workspace has paid screen-outs.
        Recruitment.objects.filter(study=study).update(screen_out_slots=0)
        audit.record(study, None, "screen-outs are paid as bonuses", str(refusal))
        return platform.create(replace(offer, screen_out_slots=0), _token(study, posting), posting.places)


def awaiting_decision(study: Study) -> QuerySet[Submission]:
    """Return the unapproved work that fills no seat. On Prolific, a rejection or a return frees its place."""
    approved = study.payments.filter(
        purpose=Payment.FOR_TAKING_PART,
        state__in=[Payment.State.DUE, *Payment.IN_FLIGHT],
        submission__isnull=False,
    )
    filled = study.seats.filter(participant__status=Participant.Status.COMPLETED).values("participant")
    submitted = study.submissions.filter(status=WorkStatus.SUBMITTED).exclude(participant__in=filled)
    return submitted.exclude(pk__in=approved.values("submission"))


def _need(study: Study, platform: Postings) -> Need:
    seated = study.seats.filter(participant__status=Participant.Status.COMPLETED)
    filled = seated.values("participant")
    spent = _holding_a_place(study, platform).exclude(status__in=[WorkStatus.WORKING, WorkStatus.OTHER])
    if platform.rejection_frees_place:
        spent = spent.exclude(pk__in=awaiting_decision(study))
    # A finisher without a seat inherits one if its holder, who may have left already, falls silent.
    unsettled_orders = study.seats.filter(participant__status=Participant.Status.ACTIVE).values("order")
    surplus = study.participants.filter(exclusion_reason=seats.SURPLUS, turned_down="")
    heirs = surplus.filter(order__in=unsettled_orders)
    wasted = spent.exclude(participant__in=filled).exclude(participant__in=heirs).count()
    # Such as someone who finished after the platform had timed them out and offered their place again.
    placeless = study.submissions.filter(participant__in=filled).exclude(
        pk__in=_holding_a_place(study, platform)
    )
    return Need(study.places + wasted - placeless.count(), study.places - seated.count())


def _holding_a_place(study: Study, platform: Postings) -> QuerySet[Submission]:
    freed = [WorkStatus.RETURNED, WorkStatus.TIMED_OUT, WorkStatus.SCREENED_OUT]
    return study.submissions.exclude(
        status__in=freed + [WorkStatus.REJECTED] * platform.rejection_frees_place
    )


def _plan(study: Study, need: Need, most: int | None) -> int:
    """Write down the places to buy, and return how many there will be in all.

    It starts from what the platform has. An order that did not go through is dropped if the need has gone
    or the budget was lowered since.
    """
    with seats.locked(study.pk) as current:
        postings = list(current.postings.all())
        ordered = sum(posting.places for posting in postings)
        total = min(need.places, recruitment_of(current).affordable_places) if need.unfilled_seats else 0
        plan = spread_places(
            [posting.remote_places for posting in postings if posting.remote_id], total, most
        )
        for number, (posting, places) in enumerate(zip_longest(postings, plan)):
            if posting is None:
                current.postings.create(number=number, places=places)
            elif posting.places != (places or 0):
                _save(posting, places=places or 0)
        if change := sum(plan) - ordered:
            action = "places ordered" if change > 0 else "order of places dropped"
            audit.record(current, None, action, f"{abs(change)}, making {sum(plan)}")
        return sum(plan)


def _halted_on_platform(study: Study, platform: Postings, turn: Turn) -> str | None:
    """What to say if places are off offer that we did not take off. Buying more would undo a decision."""
    for posting in study.postings.filter(availability=Availability.OPEN).exclude(remote_id=""):
        turn.keep()
        if not (vacant := _vacant(study, posting, platform)):
            continue
        availability, freed = platform.inspect(posting.remote_id).availability, _freed(posting)
        was_full = freed - posting.freed_places >= vacant
        if availability == Availability.OPEN:
            _save(posting, freed_places=freed)
        elif (
            availability == Availability.PAUSED
            and was_full
            and platform.pauses_when_a_full_posting_loses_work
        ):
            # Nobody decided this, so the posting is set going again.
            _save(posting, availability="")
        elif availability == Availability.STOPPED and platform.reopens_only_with_more_places:
            return STOPPED_THERE
        else:
            return HALTED_THERE
    return None


def _places_of_stopped(study: Study, platform: Postings) -> int:
    """Of a posting that a researcher has resumed here, and that takes another place to reopen. Else 0."""
    if platform.reopens_only_with_more_places:
        for posting in study.postings.filter(availability="").exclude(remote_id=""):
            is_wanted = _vacant(study, posting, platform)
            if is_wanted and platform.inspect(posting.remote_id).availability == Availability.STOPPED:
                return posting.remote_places
    return 0


def _vacant(study: Study, posting: Posting, platform: Postings) -> int:
    return max(0, posting.remote_places - _holding_a_place(study, platform).filter(posting=posting).count())


def _freed(posting: Posting) -> int:
    return posting.submissions.filter(status__in=[WorkStatus.RETURNED, WorkStatus.REJECTED]).count()


def _recover(study: Study, posting: Posting, platform: Postings) -> bool:
    """Whether the posting exists on the platform, which it may although we never heard so."""
    if posting.creation_tried and not posting.remote_id and (found := platform.find(_token(study, posting))):
        _save(posting, remote_id=found)
    return bool(posting.remote_id)


def _count_places(posting: Posting, platform: Postings) -> int:
    if (places := platform.inspect(posting.remote_id).places) != posting.remote_places:
        _save(posting, remote_places=places, availability="")
    return places


def _token(study: Study, posting: Posting) -> str:
    return f"explainee-{recruitment_of(study).token}-{posting.number}"


def _save(posting: Posting, **changes: object) -> None:
    for name, value in changes.items():
        setattr(posting, name, value)
    posting.save(update_fields=list(changes))
