"""The ten-day classifier, and its predictions for one day as anonymised items."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd

from explainee.errors import InputError
from explainee.narrative.classifiers.fitting import fit_logistic
from explainee.narrative.classifiers.linear import LinearModel
from explainee.narrative.stocks.indicators import QUARTER, indicators
from explainee.narrative.stocks.prices import Prices

GLOSSARY = Path(__file__).with_name("glossary.csv")
HORIZON = 10
TRAINING_YEARS = 2
MIN_TRAINING_ROWS = 200
TAIL = 0.005
"""Indicators are clipped to the training rows' middle 99%, since an unadjusted split looks like a crash."""
OUTCOMES = [
    "that the price of this stock will fall over the next two weeks",
    "that the price of this stock will rise over the next two weeks",
]


@dataclass(frozen=True)
class Example:
    model: LinearModel
    day: date
    training_rows: int
    items: pd.DataFrame
    """By ticker: the anonymous `id`, the indicators, and where known the `outcome` and `return`."""

    @property
    def predictions(self) -> pd.Series:
        return pd.Series(self.model.predict(self.items), index=self.items.index)

    def scores(self) -> dict[str, float] | None:
        """None while the outcomes lie in the future."""
        known = self.items["outcome"] != ""
        if not known.any():
            return None
        rose, said_rise = self.items["outcome"][known] == "rise", self.predictions[known] == "rise"
        return {
            "stocks": int(known.sum()),
            "accuracy": float((rose == said_rise).mean()),
            "share_rose": float(rose.mean()),
            "share_predicted_to_rise": float(said_rise.mean()),
        }


def stock_example(prices: Prices, day: date | None = None, seed: int = 0) -> Example:
    """Predict at the close of `day`: by default the last day whose outcome the prices hold."""
    days = prices.close.index
    today = pd.Timestamp(day) if day else days[max(len(days) - 1 - HORIZON, 0)]
    if today not in days:
        raise InputError(
            f"There are no prices for {day}. "
            f"Name a trading day from {days[0]:%Y-%m-%d} to {days[-1]:%Y-%m-%d}."
        )
    # Everything up to the prediction is computed from `known`, which holds no later price.
    known = prices.until(today)
    features = pd.DataFrame({name: _long(table) for name, table in indicators(known).items()})
    returns = _long(_later_returns(known.close))
    recent = features.index.get_level_values(0) > today - pd.DateOffset(years=TRAINING_YEARS)
    usable = recent & returns.notna() & features["return_quarter"].notna()
    labels = _outcomes(returns[usable])
    if len(labels) < MIN_TRAINING_ROWS or labels.nunique() < 2:
        raise InputError(
            f"Too few prices before {today:%Y-%m-%d}: training needs {MIN_TRAINING_ROWS} stock-days, "
            f"rising and falling, each with {QUARTER} trading days before it and {HORIZON} after it."
        )
    features = features.loc[:, features[usable].nunique() > 1]
    features = features.clip(features[usable].quantile(TAIL), features[usable].quantile(1 - TAIL), axis=1)
    model = fit_logistic(features[usable], labels, usual_as_predicted=True)
    items = features.loc[today].loc[known.close.loc[today].notna()].round(6)
    items = items.iloc[np.random.default_rng(seed).permutation(len(items))]
    items.insert(0, "id", [f"stock-{number:03}" for number in range(1, len(items) + 1)])
    earned = _later_returns(prices.close).loc[today]
    items = items.assign(**{"outcome": _outcomes(earned), "return": earned.round(6)})
    return Example(model.model_copy(update={"outcomes": OUTCOMES}), today.date(), len(labels), items)


def _long(table: pd.DataFrame) -> pd.Series:
    return pd.Series(table.to_numpy().ravel(), index=pd.MultiIndex.from_product([table.index, table.columns]))


def _later_returns(close: pd.DataFrame) -> pd.DataFrame:
    return close.shift(-HORIZON) / close - 1


def _outcomes(returns: pd.Series) -> pd.Series:
    return pd.Series(
        np.select([returns > 0, returns <= 0], ["rise", "fall"], ""), index=returns.index, dtype=object
    )
