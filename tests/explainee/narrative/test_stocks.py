import json
from datetime import date

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from explainee import InputError
from explainee.files import Source, csv_text
from explainee.narrative.glossary import read_glossary
from explainee.narrative.stocks.example import GLOSSARY, stock_example
from explainee.narrative.stocks.indicators import indicators
from explainee.narrative.stocks.prices import Prices, read_prices
from server.cli import main

DAYS = pd.bdate_range("2015-01-01", periods=330)


@pytest.fixture(scope="module")
def market():
    random = np.random.default_rng(0)
    rows = pd.MultiIndex.from_product([list("ABCDEF"), DAYS], names=["ticker", "date"]).to_frame(index=False)
    close = 50 * np.exp(random.normal(0, 0.02, (6, len(DAYS))).cumsum(axis=1)).ravel()
    high, low = close * random.uniform(1, 1.02, len(rows)), close * random.uniform(0.98, 1, len(rows))
    return rows.assign(high=high, low=low, close=close, volume=random.integers(1000, 9000, len(rows)))


def prices_of(rows):
    return read_prices(Source("prices.csv", csv_text(rows).encode()))


def test_later_prices_cannot_change_a_prediction(market):
    day = DAYS[300]
    later = market["date"] > day
    crashed = market.copy()
    crashed.loc[later, ["high", "low", "close", "volume"]] *= 0
    crashed.loc[later, ["high", "low", "close"]] += 1
    newcomer = market[later & (market["ticker"] == "A")].assign(ticker="AA")
    actual, *others = (
        stock_example(prices_of(rows), day.date())
        for rows in (market, pd.concat([crashed, newcomer]), market[~later])
    )
    for other in others:
        assert other.model == actual.model
        assert other.predictions.equals(actual.predictions)
        assert other.items.iloc[:, :-2].equals(actual.items.iloc[:, :-2])
    assert others[0].scores()["share_rose"] == 0 < actual.scores()["share_rose"]
    assert others[1].scores() is None
    # Days 63 to 290 have a quarter before them and ten days after them.
    assert actual.training_rows == 6 * (290 - 63 + 1)


def test_indicators_of_a_steady_rise():
    close = pd.DataFrame({"A": 101.0 + np.arange(300)})
    last = {
        name: table["A"].iloc[-1]
        for name, table in indicators(Prices(close + 1, close - 3, close, close * 0 + 9)).items()
    }
    # The close is 400, and rose by 1 a day. Twenty such closes have a variance of (20² − 1) / 12.
    deviation = (399 / 12) ** 0.5
    expected = {
        "return_week": 5 / 395,
        "return_month": 21 / 379,
        "return_quarter": 63 / 337,
        "return_year": 252 / 148,
        "moving_average_gap": 400 / 375.5 - 1,
        "long_term_trend": 375.5 / 300.5 - 1,
        "yearly_high": 1,
        "macd": 0,
        "adx": 100,
        "aroon": 100,
        "rsi": 100,
        "stochastic": 100 * 16 / 17,
        "cci": 9.5 / (0.015 * 5),
        "bollinger_position": 9.5 / (4 * deviation) + 0.5,
        "bollinger_width": 4 * deviation / 390.5,
        "atr": 4 / 400,
        "volatility": np.std(1 / np.arange(379, 400), ddof=1) * 252**0.5,
        "ulcer_index": 0,
        "beta": 1,
        "relative_volume": 1,
        "on_balance_volume": 1,
        "money_flow_index": 100,
        "chaikin_money_flow": 0.5,
    }
    assert last == pytest.approx(expected, abs=1e-7)
    assert len(last) == 23 and all(map(read_glossary(GLOSSARY).definitions, last))


def test_faulty_prices_are_refused(market):
    with pytest.raises(InputError, match=r"row 4: date .* is given twice"):
        prices_of(market.iloc[[0, 1, 1]])
    with pytest.raises(InputError, match=r"row 2: close .* above zero"):
        prices_of(market[:2].assign(close=0))
    with pytest.raises(InputError, match="Too few prices"):
        stock_example(prices_of(market[:50]))
    with pytest.raises(InputError, match="no prices for 2015-01-03"):
        stock_example(prices_of(market[:50]), date(2015, 1, 3))


def test_the_papers_fortnight(reference_data, tmp_path):
    prices = reference_data / "stocks" / "sp500-daily.csv.gz"
    result = CliRunner().invoke(main, ["stocks", str(prices), "--day", "2016-07-07", "--out", str(tmp_path)])
    assert "79.7% of the stocks rose" in result.output
    items = (
        pd.read_csv(tmp_path / "items.csv").merge(pd.read_csv(tmp_path / "tickers.csv")).set_index("ticker")
    )
    close = pd.read_csv(prices).pivot(index="date", columns="Name", values="close")
    earned = (close.loc["2016-07-21"] / close.loc["2016-07-07"] - 1)[items.index]
    assert len(items) == 498 and np.allclose(items["return"], earned, atol=1e-6)
    assert not items.index.is_monotonic_increasing
    said = pd.read_json(tmp_path / "justifications.jsonl", lines=True)["prediction"].to_numpy()
    accuracy = json.loads((tmp_path / "summary.json").read_text())["accuracy"]
    assert accuracy == pytest.approx(np.mean((said == "rise") == (earned > 0)))
