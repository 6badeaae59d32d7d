"""The Pay tab: the ledger, payments that need a researcher, and bonuses."""

import re
import secrets
from statistics import median

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Case, When
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.utils.timezone import localtime

from explainee.errors import InputError
from recruiting.admin.recruiting_form import MoneyField
from recruiting.admin.review import chosen_ids, report
from recruiting.recruiters.routes import recruitment_of, uses_platform
from recruiting.services import (
    bonuses,
    entitlements,
    paying,
    quotes,
    reconciling,
    recruiting,
    review,
    settling,
)
from recruiting.services.payment_export import payment_csv
from recruiting.services.spending import places_awaiting_decision, spend
from studies.admin.downloads import download
from studies.admin.pages import PANELS, render_page, researcher_of, study_page
from studies.models import Participant, Payment, Study
from studies.services import audit

State = Payment.State
SEEN_PAYMENT = re.compile(r"(\d{1,17}):(\d{1,9})")


class BonusForm(forms.Form):
    people = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 2}),
        help_text="Pseudonyms or platform ids, separated by spaces or commas. "
        "Empty means all who finished, except those who were rejected or refused, or returned their work.",
    )
    amount = MoneyField(most=bonuses.LARGEST_BONUS, help_text="The amount that each of these people gets.")
    reason = forms.CharField(
        max_length=bonuses.LONGEST_REASON, help_text="For the ledger. On MTurk, the participant reads it too."
    )
    # The same for a form that is sent twice, so that a double click proposes once.
    key = forms.SlugField(widget=forms.HiddenInput, max_length=32, initial=lambda: secrets.token_hex(8))


def is_payable(study: Study) -> bool:
    return not (study.is_draft or study.simulated)


@study_page("pay", tab="Pay", when=is_payable)
def pay(request: HttpRequest, study: Study) -> HttpResponse:
    entitlements.update(study)
    action = request.POST.get("action", "")
    form = BonusForm(request.POST if action == "propose" else None)
    if form.is_valid():
        try:
            _propose(request, study, form)
        except InputError as error:
            form.add_error(None, str(error))
        else:
            return redirect(study.page_url("pay"))
    elif request.method == "POST" and not form.is_bound:
        _act(request, study, action)
        return redirect(request.get_full_path())
    return _show(request, study, form)


@study_page("payments-csv", when=is_payable)
def payments_csv(request: HttpRequest, study: Study) -> StreamingHttpResponse:
    entitlements.update(study)
    audit.record(study, researcher_of(request), "downloaded the payment export")
    return download(f"study-{study.pk}-payments.csv", payment_csv(study))


def spending_card(study: Study) -> str:
    if not is_payable(study):
        return ""
    money, problems = spend(study), recruiting.running_problems(study)
    if not (money.reward or money.paid or money.owed or money.to_settle or problems):
        return ""
    times = quotes.finishing_times(study) if money.reward else []
    rate = money.hourly_pay(median(times)) if times else None
    context = {"study": study, "spend": money, "rate": rate, "problems": problems}
    context["awaiting_decision"] = places_awaiting_decision(study)
    warning = None if rate is None else quotes.pay_warning(rate, money.currency)
    return render_to_string("recruiting/spending_card.html", context | {"rate_warning": warning})


PANELS.append(spending_card)


def _propose(request: HttpRequest, study: Study, form: BonusForm) -> None:
    values, people = form.cleaned_data, study.participants.payable().select_related("submission")
    chosen: list[Participant] = list(bonuses.in_good_standing(study))
    if names := values["people"].casefold().replace(",", " ").split():
        known = {
            name.casefold(): person for person in people for name in (person.pseudonym, person.platform_id)
        }
        if strangers := [str(number) for number, name in enumerate(names, 1) if name not in known]:
            raise InputError(
                f"Entry {', '.join(strangers[:10])} of the list is no participant of this study. Check it "
                "under Participants."
            )
        chosen = [known[name] for name in names]
        if erased := next((person for person in chosen if not person.can_be_paid), None):
            raise InputError(f"{erased} has been erased, so a bonus could not reach them.")
    if not (chosen and values["amount"]):
        raise InputError("A bonus needs an amount, and someone to receive it.")
    key, reason = values["key"], values["reason"]
    if not bonuses.propose_by_hand(
        study, chosen, values["amount"], key=key, reason=reason, user=researcher_of(request)
    ):
        messages.warning(
            request, "They already have the bonus from that form. To give another, enter it again."
        )


def _act(request: HttpRequest, study: Study, action: str) -> None:
    if action == "confirm":
        count = bonuses.confirm(study, researcher_of(request), request.POST.get("seal", ""))
        messages.success(request, f"Bonuses confirmed: {count}.")
    elif action == "discard":
        newest = request.POST.get("newest", "")[:17]
        count = bonuses.discard(study, researcher_of(request), int(newest) if newest.isdecimal() else None)
        messages.success(request, f"Bonuses discarded: {count}. What participants were promised stays.")
    elif action == "approve":
        count = settling.approve_finishers(study, chosen_ids(request, "participant"), researcher_of(request))
        messages.success(request, f"Rewards entered in the ledger: {count}.")
    elif action == "refuse":
        count = settling.refuse_finishers(study, chosen_ids(request, "participant"), researcher_of(request))
        messages.success(request, f"Rewards refused: {count}.")
    elif action == "remove":
        count = bonuses.remove(study, chosen_ids(request, "proposal"), researcher_of(request))
        messages.success(request, f"Bonuses removed: {count}.")
    elif action == "accept":
        count = reconciling.accept(study, request.POST.getlist("difference"), researcher_of(request))
        messages.success(request, f"Differences taken into the ledger: {count}.")
    else:
        ticked = filter(None, map(SEEN_PAYMENT.fullmatch, request.POST.getlist("payment")))
        if not (seen := {int(match[1]): int(match[2]) for match in ticked}):
            raise InputError("Tick at least one row first.")
        report(request, settling.settle(study, seen, action, researcher_of(request)), "Payments changed")


def _show(request: HttpRequest, study: Study, form: BonusForm) -> HttpResponse:
    urgency = Case(
        When(state__in=[State.UNKNOWN, State.FAILED], then=0),
        When(state=State.DUE, then=1),
        When(state=State.WITHHELD, then=2),
        default=3,
    )
    ledger = study.payments.exclude(state=State.PROPOSED).select_related(
        "participant__submission", "submission"
    )
    rows = Paginator(ledger.order_by(urgency, "-pk"), 200).get_page(request.GET.get("page"))
    recruitment, on_platform = recruitment_of(study), uses_platform(study)
    waits = _waits(study, list(rows)) if on_platform else {}
    lines = [(payment, settling.remedies(payment, on_platform), waits.get(payment, "")) for payment in rows]
    offered = {remedy for _, remedies, _ in lines for remedy in remedies}
    overlooked = settling.finished_without_reward(study) if recruitment.reward else []
    return render_page(
        request,
        study,
        "recruiting/pay.html",
        spend=spend(study),
        recruitment=recruitment,
        problems=recruiting.running_problems(study),
        on_platform=on_platform,
        proposed=bonuses.quote(study),
        compared_at=reconciling.compared_at(study),
        newest_proposal=study.payments.filter(bonuses.UNCONFIRMED).last(),
        overlooked=[(person, review.remarks(person)) for person in overlooked],
        has_unknown=any(payment.state == State.UNKNOWN for payment in rows),
        rows=rows,
        lines=lines,
        remedies=[
            (name, label, settling.WARNINGS.get(name, ""))
            for name, label in settling.REMEDIES.items()
            if name in offered
        ],
        form=form,
    )


def _waits(study: Study, payments: list[Payment]) -> dict[Payment, str]:
    """Return what each of these payments waits for on the platform, for those that wait."""
    on_their_way = dict(paying.on_their_way(study.payments.all()).values_list("submission", "pk"))
    before_reward = set(paying.waiting_for_reward(study.payments.all()).values_list("pk", flat=True))
    waits = {}
    for payment in payments:
        is_due_bonus = payment.state == State.DUE and payment.kind == Payment.Kind.BONUS
        if settling.must_wait(payment) and payment.last_sent_at:
            until = localtime(payment.last_sent_at + paying.LONGEST_DELIVERY)
            waits[payment] = f"It may still arrive, so it cannot be sent again before {until:%H:%M %Z}."
        elif payment.pk in before_reward:
            waits[payment] = "It is sent once their reward is paid."
        elif is_due_bonus and (other := on_their_way.get(payment.submission_id or 0)):
            waits[payment] = f"It waits for payment {other}, which may still arrive."
    return waits
