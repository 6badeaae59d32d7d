"""What is wrong with a draft, and what deserves a second look."""

import re

from explainee.errors import InputError
from studies.kinds import kind_of
from studies.models import Study

# The templates mark in this way what only the researcher can say.
BLANK_TO_FILL = re.compile(r"\[\[(.+?)\]\]")


def design_problems(study: Study) -> list[str]:
    """What stands in the way of a preview."""
    kind, items = kind_of(study), list(study.items.values_list("data", flat=True))
    if not items:
        return [f"The study has no {kind.item_noun} yet. Choose them under Material."]
    if len(items) < len(study.orders[0]):
        return [f"There are fewer {kind.item_noun} than blocks."]
    try:
        kind.check_material(study, items)
    except InputError as error:
        return [str(error)]
    return []


def launch_warnings(study: Study) -> list[str]:
    warnings, orders, blocks = [], len(study.orders), len(study.orders[0])
    if study.places % orders:
        fewer = study.places - study.places % orders
        better = f"{fewer} or {fewer + orders}" if fewer else str(orders)
        warnings.append(
            f"{study.places} places do not divide by the {orders} orders of conditions, so the groups will be"
            f" unequal. {better} places would."
        )
    if study.items.count() % blocks:
        warnings.append(
            f"The {kind_of(study).item_noun} do not divide by the {blocks} blocks, which will be unequal."
        )
    if blanks := BLANK_TO_FILL.findall(study.consent + study.instructions + study.debrief):
        warnings.append(f"The texts still have blanks to fill in: {'; '.join(dict.fromkeys(blanks))}.")
    if study.traps and study.max_failed_traps >= study.traps:
        warnings.append("Participants may fail every trap, so the traps exclude nobody.")
    return warnings + kind_of(study).warnings(study)
