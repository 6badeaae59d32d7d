import json
from datetime import datetime
from pathlib import Path

import click

from server.terminal import progress_bar


@click.command()
@click.argument("prices", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="A folder.")
@click.option(
    "--day",
    type=click.DateTime(["%Y-%m-%d"]),
    help="Predict at this day's close. By default, ten trading days before the last price.",
)
@click.option(
    "--seed", type=click.IntRange(min=0), default=0, show_default=True, help="For order and wording."
)
def command(prices: Path, out: Path, day: datetime | None, seed: int) -> None:
    """Build the stock example: a ten-day classifier and anonymised items for a decision study.

    PRICES is a table with the columns date, ticker, high, low, close and volume.
    """
    from explainee.files import csv_text, replacing
    from explainee.narrative.glossary import read_glossary
    from explainee.narrative.justification import Narrator
    from explainee.narrative.stocks.example import GLOSSARY, stock_example
    from explainee.narrative.stocks.prices import read_prices

    with progress_bar() as progress:
        progress(0, "Reading prices")
        daily = read_prices(prices)
        progress(0.6, "Training")
        example = stock_example(daily, day.date() if day else None, seed)
    model, items, scores = example.model, example.items, example.scores()
    glossary = read_glossary(GLOSSARY)
    narrator = Narrator(glossary, model.named_outcomes(glossary), seed)
    summary = {"version": 1, "day": str(example.day), "training_rows": example.training_rows} | (scores or {})
    files = {
        "model.json": model.json_text(),
        "glossary.csv": GLOSSARY.read_text(encoding="utf-8"),
        "items.csv": csv_text(items),
        "tickers.csv": csv_text(items["id"].rename_axis("ticker").reset_index()),
        "justifications.jsonl": "".join(
            json.dumps({"id": id} | narrator.tell(evidence).as_dict()) + "\n"
            for id, evidence in zip(items["id"], model.evidence(items), strict=True)
        ),
        "summary.json": json.dumps(summary, indent=2) + "\n",
    }
    for name, text in files.items():
        with replacing(out / name) as file:
            file.write(text)
    click.echo(f"Wrote {out}. Stocks predicted on {example.day}: {len(items):,}.")
    if scores:
        click.echo(
            f"Accuracy {scores['accuracy']:.1%}. Base rate: {scores['share_rose']:.1%} of the stocks rose."
        )
    else:
        click.echo("The prices end before the outcomes, so the items cannot be used in a study yet.")
