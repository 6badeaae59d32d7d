"""The planner's power for each template's primary outcome, beside that of R's power.t.test.

Items are made alike and only one pair is planned, so that the test comes down to a t-test on people's means.

./run python benchmarks/power_against_r.py [--runs 1000] [--only WORD]
"""

import argparse
import math
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from explainee.power.conditions.curve import ComparisonCurve
from explainee.power.conditions.plan import ComparisonPlan
from explainee.power.runs import estimate_power

TEMPLATES = ("three-displays", "heatmap-variants", "decision", "forward-simulation", "advice", "preference")
PARTICIPANTS = 60


def plan_of(template, assignment):
    with TemporaryDirectory() as folder:
        flags = f"--template {template} --{assignment} --participants {PARTICIPANTS} --replicates 1"
        command = [sys.executable, "-m", "explainee", "power", *flags.split(), "--processes", "1"]
        subprocess.run([*command, "--out", folder], check=True, capture_output=True)
        return ComparisonPlan.model_validate_json(Path(folder, "plan.json").read_bytes())


def as_a_t_test(plan, runs):
    spreads = plan.measure.spreads.model_copy(update={"item": 0, "item_in_condition": 0})
    measure = plan.measure.model_copy(update={"spreads": spreads})
    pairs = ((plan.first, plan.second),)
    return plan.model_copy(update={"measure": measure, "planned_pairs": pairs, "replicates": runs})


def narrowing(measure, level):
    """People's correlations spread in proportion to their distance from 1."""
    return (1 - level) / (1 - measure.level) if measure.kind == "tracking" else 1


def variance_in_condition(plan, level, items):
    """Of one participant's result in one condition, around their own level."""
    spreads, answers = plan.measure.spreads, items / len(plan.groups[0])
    if plan.measure.kind == "tracking":
        # The sampling variance of Spearman's correlation, as Bonett and Wright approximate it.
        noise = (1 - level**2) ** 2 * (1 + level**2 / 2) / (answers - 3)
    else:
        noise = (level * (1 - level) - spreads.participant**2 - spreads.participant_in_condition**2) / answers
    return (narrowing(plan.measure, level) * spreads.participant_in_condition) ** 2 + noise


def t_test_arguments(plan):
    measure, (difference,) = plan.measure, plan.differences
    items = sum(sum(stage.counted) for stage in plan.stages if not stage.is_before)
    if measure.kind == "head to head":
        liking = 2 * measure.spreads.participant_in_condition**2
        meetings = items / math.comb(len(plan.conditions), 2)
        variance = liking + ((1 - difference**2) / 4 - liking) / meetings
        return f"n={PARTICIPANTS}, delta={difference / 2}, sd={variance**0.5:.4f}, type='one.sample'"

    levels = (measure.level, measure.level + difference)
    variance = sum(variance_in_condition(plan, level, items) for level in levels) / 2
    is_within, is_change = len(plan.groups) == 1, plan.stages[0].is_before
    if is_change:
        variance += variance_in_condition(plan, measure.level, sum(plan.stages[0].counted))
        if is_within:
            # A participant's form before the explanations is the same for all of their conditions.
            variance -= measure.spreads.participant_in_condition**2
    in_first, in_second = (narrowing(measure, level) * measure.spreads.participant for level in levels)
    if is_within:
        sd = math.sqrt(2 * variance + (in_first - in_second) ** 2)
        return f"n={PARTICIPANTS}, delta={difference}, sd={sd:.4f}, type='paired'"
    if not is_change:
        variance += (in_first**2 + in_second**2) / 2
    return f"n={PARTICIPANTS / len(plan.groups):g}, delta={difference}, sd={variance**0.5:.4f}"


def power_in_r(arguments):
    script = f"cat(power.t.test({arguments}, strict=TRUE)$power)"
    return float(subprocess.run(["Rscript", "-e", script], check=True, capture_output=True).stdout)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--only", default="", help="run the templates whose name has this in it")
    options = parser.parse_args()
    for template in (name for name in TEMPLATES if options.only in name):
        # To choose between two explanations, people must meet both.
        for assignment in ("within",) if template == "preference" else ("within", "between"):
            plan = as_a_t_test(plan_of(template, assignment), options.runs)
            (row,) = estimate_power(ComparisonCurve, plan).table.itertuples()
            arguments = t_test_arguments(plan)
            ours = f"{row.power:.1%} ({row.lower:.1%} to {row.upper:.1%})"
            cells = (template, assignment, row.effect, ours, f"{power_in_r(arguments):.1%}", arguments)
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
