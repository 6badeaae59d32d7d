"""Writes the sample items of the template estimation: made-up flats, and a linear regression's rents.

./run python benchmarks/sample_flats.py
"""

import json
from pathlib import Path

import numpy as np

TARGET = Path(__file__).resolve().parents[1] / "explainee" / "items" / "samples" / "flats.jsonl"
STAGES = ["example", *["practice"] * 3, *["test"] * 24]
FEATURES = [
    "Floor area (m²)",
    "Rooms",
    "Distance to the centre (km)",
    "Age of the building (years)",
    "Balcony",
]
# What makes a rent, in the order of the features. The model must learn these from 200 other flats.
BASE, EFFECTS, NOISE = 420, np.array([11, 25, -28, -2, 70]), 110


def made_up_flats(count, rng):
    area = rng.integers(28, 120, count)
    rooms = np.clip(np.rint(area / 26 + rng.normal(0, 0.4, count)), 1, 5)
    others = [rng.integers(1, 14, count), rng.integers(2, 80, count), rng.integers(0, 2, count)]
    features = np.column_stack([area, rooms, *others]).astype(int)
    return features, np.round(BASE + features @ EFFECTS + rng.normal(0, NOISE, count), -1)


def main():
    rng = np.random.default_rng(0)
    known, rents = made_up_flats(200, rng)
    slopes = np.linalg.lstsq(known - known.mean(axis=0), rents - rents.mean())[0]
    lines = []
    for number, (stage, features, rent) in enumerate(
        zip(STAGES, *made_up_flats(len(STAGES), rng), strict=True)
    ):
        weights = dict(zip(FEATURES, np.rint(slopes * (features - known.mean(axis=0))).tolist(), strict=True))
        strongest = sorted(weights, key=lambda name: -abs(weights[name]))[:2]
        reasons = "\n".join(f"- {name}: **{weights[name]:+.0f}**" for name in strongest)
        record = dict(zip(FEATURES, features.tolist(), strict=True)) | {
            "Balcony": ["no", "yes"][features[-1]]
        }
        summary = (
            f"An average flat costs {rents.mean():.0f} a month. What sets this one apart most:\n\n{reasons}"
        )
        ranges = zip(
            FEATURES, features.tolist(), known.min(axis=0).tolist(), known.max(axis=0).tolist(), strict=True
        )
        model = {
            "intercept": round(rents.mean() - slopes @ known.mean(axis=0), 2),
            "features": [
                {
                    "name": name,
                    "value": value,
                    "min": min(least, value),
                    "max": max(most, value),
                    "slope": round(slope, 3),
                }
                for (name, value, least, most), slope in zip(ranges, slopes, strict=True)
            ],
        }
        item = {
            "id": f"flat-{number + 1}",
            "stage": stage,
            "input": {"parts": ["What is this flat's monthly rent, in euros?", {"fields": record}]},
            "truth": rent,
            "prediction": round(rents.mean() + sum(weights.values()), -1),
            "explanations": {"weights": weights, "summary": summary, "linear model": {"data": model}},
        }
        lines.append(json.dumps(item, ensure_ascii=False) + "\n")
    TARGET.write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
