"""Daily prices of many stocks."""

from dataclasses import dataclass
from os import PathLike

import pandas as pd

from explainee.files import Source, read_table

FIELDS = ("high", "low", "close", "volume")
TICKER_COLUMNS = ("ticker", "symbol", "name", "stock")
MAX_STOCK_DAYS = 20_000_000


@dataclass(frozen=True)
class Prices:
    """Each field has a row for every trading day and a column for every stock."""

    high: pd.DataFrame
    low: pd.DataFrame
    close: pd.DataFrame
    volume: pd.DataFrame

    def until(self, day: pd.Timestamp) -> "Prices":
        """What was known at that day's close."""
        listed = self.close.loc[:day].notna().any()
        return Prices(*(getattr(self, field).loc[:day, listed] for field in FIELDS))


def read_prices(path: str | PathLike[str] | Source) -> Prices:
    table = read_table(path, required=["date", *FIELDS])
    ticker = next((name for name in TICKER_COLUMNS if name in table), None)
    if ticker is None:
        raise table.source.error("no column names the stock. Call it ticker, symbol or name.")
    rows = pd.DataFrame(
        {"date": table.dates("date"), "ticker": table.text(ticker).str.normalize("NFKC").str.upper()}
    )
    table.require("date", ~rows.duplicated(), "is given twice for this stock")
    if rows["date"].nunique() * rows["ticker"].nunique() > MAX_STOCK_DAYS:
        raise table.source.error(f"days times stocks is more than the limit of {MAX_STOCK_DAYS:,}.")
    for field in FIELDS:
        rows[field] = values = table.numbers(field, allow_blank=True)
        if field == "volume":
            table.require(field, ~(values < 0), "must not be negative")
        else:
            table.require(field, ~(values <= 0), "must be above zero")
    # On a day with hardly a trade, only the close is quoted.
    rows = rows.fillna({"high": rows["close"], "low": rows["close"]})
    wide = rows.pivot(index="date", columns="ticker")
    return Prices(*(wide[field] for field in FIELDS))
