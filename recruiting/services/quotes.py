"""What a launch will cost, and what it comes to by the hour."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from django.conf import settings

from explainee.design.stages import Trials
from explainee.errors import InputError
from explainee.wording import counted
from recruiting.recruiters.policy import LEAST_HOURLY_PAY, RECOMMENDED_HOURLY_PAY, hourly_pay
from recruiting.recruiters.routes import recruiter_of, recruitment_of
from recruiting.services.prices import Price, screen_outs
from studies.models import Recruitment, Study
from studies.money import divide_up, format_money
from studies.registry import task_of


@dataclass(frozen=True)
class Confirmation:
    total: int
    """The most that the launch may spend: places, screen-outs and the budget for replacements, with fees."""
    cost_of_places: int
    facts: Sequence[tuple[str, str]]
    warnings: Sequence[str]
    terms: tuple[object, ...]
    """The settings for which the total holds."""
    currency: str
    screen_outs: tuple[int, int]
    """The pay for one, and how many the platform pays by itself."""


@dataclass(frozen=True)
class HourlyRate:
    amount: int
    basis: str


def terms(recruitment: Recruitment) -> tuple[object, ...]:
    return (
        recruitment.route,
        recruitment.currency,
        recruitment.reward,
        recruitment.screen_out_reward,
        recruitment.top_up_budget,
    )


def finishing_times(study: Study) -> list[float]:
    """Each real participant's seconds from arrival to the last answer."""
    finished = study.participants.payable().exclude(finished_at=None).values_list("arrived_at", "finished_at")
    return [(end - start).total_seconds() for start, end in finished if end]


def trial_count(study: Study) -> int:
    """How many items and traps one participant meets."""
    task = task_of(study)
    return sum(task.count_shown_in(stage) + stage.trap_count for stage in study.stages.of_type(Trials))


def expected_rate(study: Study) -> HourlyRate:
    recruitment = recruitment_of(study)
    pilot = recruitment.pilot
    if not (pilot and (times := finishing_times(pilot))):
        basis = f"by your estimate of {counted(recruitment.minutes, 'minute')}, with no pilot"
        return HourlyRate(hourly_pay(recruitment.reward, 60 * recruitment.minutes), basis)
    seconds = median(times)
    basis = f"by the median of {seconds / 60:.1f} minutes among {len(times)} in the pilot"
    ours, theirs = (trial_count(each) for each in (study, pilot))
    if ours != theirs:
        seconds *= ours / theirs
        basis += f", scaled from {counted(theirs, 'trial')} to {ours}"
    return HourlyRate(hourly_pay(recruitment.reward, seconds), basis)


def pay_warning(rate: int, currency: str) -> str | None:
    for name, levels in (("minimum", LEAST_HOURLY_PAY), ("recommended rate", RECOMMENDED_HOURLY_PAY)):
        if rate < levels.get(currency, 0):
            ours, theirs = format_money(rate, currency), format_money(levels[currency], currency)
            return f"{ours} an hour is below Prolific's {name} of {theirs}."
    return None


def quote(study: Study, price: Price) -> Confirmation:
    """Raises `InputError` with whatever would make the launch fail."""
    recruitment = recruitment_of(study)

    def money(amount: int) -> str:
        return format_money(amount, recruitment.currency)

    stated_rate = hourly_pay(recruitment.reward, 60 * recruitment.minutes)
    on_prolific = recruitment.route == Recruitment.Route.PROLIFIC
    if on_prolific and stated_rate < LEAST_HOURLY_PAY.get(recruitment.currency, 0):
        raise InputError(
            f"{pay_warning(stated_rate, recruitment.currency)} Raise the reward under Recruiting."
        )
    if price.problem:
        raise InputError(price.problem)
    total = price.places + price.screen_outs
    if price.currency != recruitment.currency:
        raise InputError(
            f"The account pays in {price.currency}, but the reward is in {recruitment.currency}. Change the "
            "currency under Recruiting."
        )
    if price.funds < total:
        raise InputError(
            f"The study costs {money(total)}, but the account holds {money(price.funds)}. Add money on the "
            "platform, or lower the places or the reward."
        )

    rewards, budget, rate = recruitment.reward * study.places, recruitment.top_up_budget, expected_rate(study)
    replacements = budget // divide_up(price.places, study.places)
    # By the address itself, which MTURK_ENDPOINT can set whatever MTURK_LIVE says.
    sandbox = " (sandbox)" if not on_prolific and "-sandbox." in settings.MTURK_ENDPOINT else ""
    pay, slots = screen_outs(study)
    for_screen_outs = f"up to {money(price.screen_outs)} ({slots} × {money(pay)}, and fees)"
    facts = [
        ("Platform", recruitment.get_route_display() + sandbox),
        ("Hourly pay", f"{money(rate.amount)}, {rate.basis}"),
        ("Rewards", f"{money(rewards)} ({study.places} × {money(recruitment.reward)})"),
        ("Fees and tax", money(price.places - rewards)),
        *([("Screen-outs", for_screen_outs)] if slots else []),
        ("Total now", money(total)),
        ("Replacements", f"up to {money(budget)} more, which buys {replacements}"),
        ("Total at most", f"{money(total + budget)}, and any bonuses that you confirm"),
        ("In the account", money(price.funds)),
    ]
    warnings = [recruiter_of(study).notice, pay_warning(rate.amount, recruitment.currency)]
    if not replacements:
        warnings.append(
            "The budget buys no replacements, so the study falls short if anyone is excluded. Raise it "
            "under Recruiting."
        )
    elif price.funds < total + budget:
        warnings.append(
            "The account does not hold enough for all the replacements. Add money on the platform before "
            "it runs out."
        )
    return Confirmation(
        total + budget,
        price.places,
        facts,
        list(filter(None, warnings)),
        terms(recruitment),
        recruitment.currency,
        (pay, slots),
    )
