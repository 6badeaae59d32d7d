"""23 well-known technical indicators. Each is free of the price's scale and looks only backward."""

import numpy as np
import pandas as pd

from explainee.narrative.stocks.prices import FIELDS, Prices

WEEK, MONTH, QUARTER, YEAR = 5, 21, 63, 252


def indicators(prices: Prices) -> dict[str, pd.DataFrame]:
    """A table of days by stocks for each, with NaN where the history is too short."""
    high, low, close, volume = (getattr(prices, field).ffill(limit=WEEK) for field in FIELDS)
    before = close.shift()
    change, daily = close - before, close / before - 1
    typical = (high + low + close) / 3
    true_range = np.maximum(high, before) - np.minimum(low, before)
    average, deviation = close.rolling(20).mean(), close.rolling(20).std(ddof=0)
    macd = close.ewm(span=12, adjust=False).mean() - close.ewm(span=26, adjust=False, min_periods=26).mean()
    lowest, highest = low.rolling(14).min(), high.rolling(14).max()
    pressure = ((2 * close - low - high) / (high - low)).mask(high == low, 0)
    flow, turn = typical * volume, typical.diff()
    market = daily.median(axis=1)
    values = {
        "return_week": close / close.shift(WEEK) - 1,
        "return_month": close / close.shift(MONTH) - 1,
        "return_quarter": close / close.shift(QUARTER) - 1,
        "return_year": close / close.shift(YEAR) - 1,
        "moving_average_gap": close / close.rolling(50).mean() - 1,
        "long_term_trend": close.rolling(50).mean() / close.rolling(200).mean() - 1,
        "yearly_high": close / close.rolling(YEAR, min_periods=QUARTER).max(),
        "macd": (macd - macd.ewm(span=9, adjust=False).mean()) / close,
        "adx": _directional_index(high, low),
        "aroon": 4 * (_days_since_peak(-low, 25) - _days_since_peak(high, 25)),
        "rsi": 100 * _wilder(change.clip(lower=0)) / _wilder(change.abs()),
        "stochastic": 100 * (close - lowest) / (highest - lowest),
        "cci": _channel_index(typical),
        "bollinger_position": (close - average) / (4 * deviation) + 0.5,
        "bollinger_width": 4 * deviation / average,
        "atr": _wilder(true_range) / close,
        "volatility": daily.rolling(MONTH).std() * YEAR**0.5,
        "ulcer_index": 100 * ((close / close.rolling(14).max() - 1) ** 2).rolling(14).mean() ** 0.5,
        "beta": daily.rolling(QUARTER).cov(market).div(market.rolling(QUARTER).var(), axis=0),
        "relative_volume": volume.rolling(WEEK).mean() / volume.rolling(QUARTER).mean(),
        "on_balance_volume": (np.sign(change) * volume).rolling(MONTH).sum() / volume.rolling(MONTH).sum(),
        "money_flow_index": 100
        * (flow * (turn > 0)).rolling(14).sum()
        / (flow * (turn != 0)).rolling(14).sum(),
        "chaikin_money_flow": (pressure * volume).rolling(20).sum() / volume.rolling(20).sum(),
    }
    return {name: table.where(np.isfinite(table)) for name, table in values.items()}


def _wilder(values: pd.DataFrame) -> pd.DataFrame:
    return values.ewm(alpha=1 / 14, adjust=False, min_periods=14).mean()


def _directional_index(high: pd.DataFrame, low: pd.DataFrame) -> pd.DataFrame:
    up, down = high.diff(), -low.diff()
    rising, falling = _wilder(up.clip(lower=0) * (up > down)), _wilder(down.clip(lower=0) * (down > up))
    return 100 * _wilder((rising - falling).abs() / (rising + falling))


def _days_since_peak(values: pd.DataFrame, days: int) -> pd.DataFrame:
    peak, since = values.rolling(days + 1).max(), values * np.nan
    for lag in range(days, -1, -1):
        since = since.mask(values.shift(lag) == peak, lag)
    return since


def _channel_index(typical: pd.DataFrame) -> pd.DataFrame:
    average = typical.rolling(20).mean()
    return (typical - average) / (0.015 * sum((typical.shift(lag) - average).abs() for lag in range(20)) / 20)
