"""What the rest of Explainee asks of a study's recruiter."""

from collections.abc import Iterable, Mapping

from django.conf import settings
from django.contrib.auth.models import User

from explainee.design.stages import Check
from explainee.errors import InputError
from explainee.wording import counted, listed
from recruiting.recruiters.base import Arrival, Exit, Origins, PlatformRecruiter
from recruiting.recruiters.link import LinkRecruiter
from recruiting.recruiters.routes import recruiter_of, recruitment_of, uses_platform
from recruiting.services import addresses, entitlements, ledger, prices, quotes
from recruiting.services.prices import Price
from recruiting.services.quotes import Confirmation
from recruiting.services.sync_schedule import request_sync
from studies.models import Participant, Recruitment, Study
from studies.money import divide_up, format_money
from studies.services import audit

Route = Recruitment.Route


def arrival(study: Study, query: Mapping[str, str]) -> Arrival:
    return recruiter_of(study).arrival(query)


def exit_for(participant: Participant) -> Exit:
    """For any status that ends the journey."""
    if participant.is_preview:
        # A researcher's preview must neither reach the platform nor earn a credit.
        return Exit(code=participant.completion_code if participant.finished_at else "")
    return recruiter_of(participant.study).exit(participant)


def exit_for_refused(study: Study, arrival: Arrival) -> Exit:
    """For someone who is not let in at all, and of whom nothing is stored."""
    stranger = Participant(status=Participant.Status.TURNED_AWAY, platform_id=arrival.platform_id)
    return recruiter_of(study).exit(stranger)


def finished(study: Study, participant: Participant) -> None:
    """By a link the reward is owed at once. On a platform it waits for the next look at the submissions."""
    if not uses_platform(study):
        ledger.approve_by_rule(study, only=participant)
    elif study.postings.exclude(concurrent_limit=0).exists():
        # The platform may have a place too many, and would offer it as soon as this person submits.
        request_sync(study)
    entitlements.update(study, [participant])


def origins(study: Study) -> Origins:
    return recruiter_of(study).origins()


def link_to_hand_out(study: Study) -> str:
    """With the placeholders that the site fills in. Empty where Explainee posts the study itself."""
    recruiter = recruiter_of(study)
    return study.link + recruiter.link_query() if isinstance(recruiter, LinkRecruiter) else ""


def promises_places(study: Study) -> bool:
    """Whether a platform limits the arrivals, so that whoever it sends is owed a place."""
    return recruitment_of(study).route in (Route.PROLIFIC, Route.PROLIFIC_LINK, Route.MTURK)


def problems(study: Study, price: Price | None) -> list[str]:
    """What stands in the way of a launch. Without a `price`, the platform's part is left out."""
    recruitment = recruitment_of(study)
    if recruitment.route in (Route.SONA, Route.PROLIFIC_LINK) and not recruitment.completion_url:
        return ["Participants could not be credited. Enter the completion address under Recruiting."]
    if unreachable := addresses.unreachable(study):
        return [unreachable]
    if study.stages.of_type(Check) and recruitment.route == Route.MTURK:
        return [
            "MTurk cannot pay those whom a comprehension check screens out. Remove the check under Design."
        ]
    if study.stages.of_type(Check) and recruitment.reward and not recruitment.screen_out_reward:
        return [
            "Those who fail the comprehension check are paid for their time. Enter how much under Recruiting."
        ]
    has_own_bonuses = any(condition.bonus_percent != 100 for condition in study.conditions)
    if has_own_bonuses and not study.simulated and not any(bonuses_by_condition(study).values()):
        return [
            "A condition has a share of the study's bonus, but the study has none. Enter the bonus for each "
            "right answer under Recruiting, or set every condition's bonus to 100% under Design."
        ]
    try:
        confirmation(study, price)
    except InputError as error:
        # The closure is the likeliest cause of any trouble with MTurk.
        return [str(error), *([recruiter_of(study).notice] if recruitment.route == Route.MTURK else [])]
    return []


def running_problems(study: Study) -> list[str]:
    """Return what keeps a launched study from recruiting or paying."""
    found = [addresses.problem_since_launch(study), *recruitment_of(study).problems]
    return list(dict.fromkeys(filter(None, found)))


def confirmation(study: Study, price: Price | None) -> Confirmation | None:
    """What the researcher must confirm before a launch that spends money."""
    return quotes.quote(study, price) if price and uses_platform(study) else None


def fresh_price(study: Study) -> Price | None:
    """For the API and the command line. It waits for the platform, if the study has one."""
    return prices.ask_platform(study) if uses_platform(study) else None


def launched(study: Study, actor: User, confirmed: Confirmation | None) -> None:
    """Called inside the transaction that launches the study. A worker then posts it."""
    current = Study.objects.get(pk=study.pk)
    recruiter, recruitment = recruiter_of(current), recruitment_of(current)
    if isinstance(recruiter, PlatformRecruiter):
        if confirmed is None or confirmed.terms != quotes.terms(recruitment):
            raise InputError("The study's pay changed just now. Look at the total again.")
        recruitment.endpoint, recruitment.confirmed_places = recruiter.endpoint, study.places
        recruitment.reward_fee = divide_up(confirmed.cost_of_places, study.places) - recruitment.reward
        recruitment.screen_out_reward, recruitment.screen_out_slots = confirmed.screen_outs
        recruitment.save()
        facts = "; ".join(f"{name}: {value}" for name, value in confirmed.facts)
        audit.record(study, actor, "confirmed spending", facts)
    note_address(current)
    study.refresh_from_db()
    request_sync(study)


def note_address(study: Study) -> None:
    """Record that the study's platform has been given the server's present address."""
    on_a_site = Recruitment.objects.filter(study=study).exclude(route=Route.LINK)
    on_a_site.update(public_url=settings.PUBLIC_URL)


def study_changed(study: Study) -> None:
    """Called inside the transaction that paused, resumed or closed the study."""
    if uses_platform(study) and not recruitment_of(study).confirmed_places:
        raise InputError("The study's spending has not been confirmed.")
    study.postings.update(availability="")
    request_sync(study)


def describe(study: Study) -> str:
    """A sentence or two on recruiting and pay, for the ethics pack and the methods paragraph."""
    recruitment = recruitment_of(study)
    site = {Route.LINK: "with a link", Route.SONA: "through SONA", Route.MTURK: "on Amazon Mechanical Turk"}
    text = f"Participants were recruited {site.get(Route(recruitment.route), 'on Prolific')}"
    if uses_platform(study) and (criteria := _criteria(recruitment)):
        text += f" ({'; '.join(criteria)})"
    if recruitment.reward:
        reward = format_money(recruitment.reward, recruitment.currency)
        text += f" and offered {reward} for an estimated {counted(recruitment.minutes, 'minute')}"
    text += "."
    extras = extra_pay(study)
    if "screen_out" in extras:
        text += f" Those who were screened out were offered {extras['screen_out']}."
    if "right_answer" in extras and (question := study.stages.quantity_question):
        text += f" Each final answer earned a bonus of up to {extras['right_answer']}, {question.bonus_rule}."
    elif "right_answer" in extras:
        text += f" Each right answer earned a bonus of {extras['right_answer']}."
    return text


def extra_pay(study: Study) -> dict[str, str]:
    """Return, in words, what the study offers for a "screen_out" and for each "right_answer", if it does."""
    currency, extras = recruitment_of(study).currency, {}
    if amount := prices.screen_outs(study)[0]:
        extras["screen_out"] = format_money(amount, currency)
    labels: dict[int, list[str]] = {}
    for key, bonus in bonuses_by_condition(study).items():
        labels.setdefault(bonus, []).append(f"“{study.condition_labels[key]}”")
    if any(labels):
        extras["right_answer"] = listed(
            format_money(bonus, currency) + f" in {listed(names)}" * (len(labels) > 1)
            for bonus, names in labels.items()
        )
    return extras


def bonuses_by_condition(study: Study) -> dict[str, int]:
    """Return what a right answer earns in each condition. It is rounded here, so that the amount which
    participants are told is the amount which they are paid."""
    usual = recruitment_of(study).right_answer_bonus if study.stages.has_right_answers else 0
    return {each.key: (usual * each.bonus_percent + 50) // 100 for each in study.conditions}


def bonus_told(study: Study, conditions: Iterable[str]) -> str | None:
    """Return the bonus that these conditions share, in words. None if they have none, or differ in it."""
    bonuses = bonuses_by_condition(study)
    amount, *others = {bonuses[key] for key in conditions}
    return format_money(amount, recruitment_of(study).currency) if amount and not others else None


def _criteria(recruitment: Recruitment) -> list[str]:
    criteria = {
        "living in {}": ", ".join(recruitment.countries),
        "fluent in {}": ", ".join(recruitment.languages),
        "an approval rate of at least {}%": recruitment.min_approval_rate,
        "at least {} approved tasks": recruitment.min_approved_tasks,
        "aged {} or more": recruitment.min_age,
        "aged {} or less": recruitment.max_age,
    }
    return [wording.format(value) for wording, value in criteria.items() if value]
