"""How people differ in an effect."""

import math
from dataclasses import replace

import numpy as np

from explainee.stats.findings import Finding
from explainee.stats.regression import Estimates
from explainee.stats.verdicts import Verdicts

FEWEST_PEOPLE = 3


def each_participants_size(verdicts: Verdicts, finding: Finding) -> Estimates | None:
    """The finding's size in each person's own answers. None for what does not vary within people."""
    name, layout = finding.covariate, verdicts.layout
    regression = layout.regression_for(
        verdicts.between(name, finding.condition, [finding.highest], finding.lowest)
    )
    if not (regression.is_within and math.isfinite(finding.size.lower)):
        return None
    departures = regression.departures(_course(verdicts, finding), layout.shown_in(finding.condition))
    if len(departures.values) < FEWEST_PEOPLE:
        return None
    return replace(departures, values=finding.size.points + departures.values - departures.values.mean())


def net_of_noise(sizes: Estimates) -> np.ndarray:
    """Drawn towards their mean, until they vary only as much as the people do."""
    values = sizes.values
    real_share = max(0, 1 - np.mean(sizes.errors**2) / (values.var(ddof=1) or 1))
    return values.mean() + math.sqrt(real_share) * (values - values.mean())


def _course(verdicts: Verdicts, finding: Finding) -> np.ndarray:
    """For each row, a number that is 1 more at the finding's highest value than at its lowest."""
    values = verdicts.frame.rows[finding.covariate]
    if isinstance(finding.highest, str):
        return ((values == finding.highest).to_numpy(float) - (values == finding.lowest).to_numpy(float)) / 2
    if finding.shape in ("peak", "trough"):
        usual = verdicts.curves[finding.covariate].usual
        contrasts = verdicts.between(finding.covariate, finding.condition, usual.tolist(), finding.lowest)
        return np.interp(values, usual, verdicts.layout.estimate(contrasts).values) / finding.size.points
    return values.to_numpy() / (finding.highest - float(finding.lowest))
