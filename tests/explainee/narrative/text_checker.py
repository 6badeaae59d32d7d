"""Reads a justification as a person would, and checks each statement against the table.

It knows English patterns, not the generator: a sentence that it cannot read fails.
"""

import re

import numpy as np
import pandas as pd

NUMBER = r"(?:about )?−?[\d,]+(?:\.\d+)?"
RANGE = rf"(?P<low>{NUMBER})(?: to (?P<high>{NUMBER}))?"
SHARE = r"(?P<share>(?:under |over |just over )?\d+)%"
CONNECTIVE = (
    r"(?:(?:in addition|also|moreover|what is more|on top of that|furthermore|besides that"
    r"|however|on the other hand|by contrast|still|that said|then again|even so), )?"
)
OPENINGS = {
    "strongest for": "the main reason is that|the strongest sign of this outcome is that",
    "strongest against": "the main reason for doubt is that"
    "|the strongest point against the prediction is that",
    "for": "one reason is that|a point that supports the prediction is that|part of the reason is that"
    "|the prediction gains support because|one sign of this outcome is that",
    "against": "one reason for doubt is that|a point against the prediction is that"
    "|there is some doubt because|the prediction loses some support because"
    "|one sign against this outcome is that",
    "little": "it matters little here that|it counts for little that|it is of little weight here that"
    "|the model (?:gives little weight to|makes little of) the fact that",
}
USUALLY = (
    r"the (?P<name>[\w ]+) usually (?P<side>supports|speaks for|counts against|speaks against) this outcome, "
    r"but (?:adds little|matters little|plays little part) here: it (?P<rest>.+)"
)
FACTS = [
    r"the entry for “(?P<name>[\w ]+)” is (?P<blank>blank)",
    r"this person is (?P<denied>not )?a (?P<name>\w+)",
    r"the record shows (?:a|(?P<denied>no)) (?P<name>\w+)",
    r"the (?P<name>[\w ]+) is listed as “(?P<category>\w+)”",
    rf"there are (?P<number>no|{NUMBER}) (?P<name>\w+)",
    rf"the (?:number of )?(?P<name>[\w ]+) (?:is|are) (?:(?P<level>high|low), at )?(?P<number>{NUMBER})",
]
COMPARISONS = [
    "",
    rf", as in {SHARE} of cases with this outcome",
    r", as in (?P<quality>most) cases with this outcome",
    rf", which is (?P<quality>typical|unusual) (?:of|for) this outcome \({SHARE} of such cases\)",
    rf", which is (?P<place>typical) of this outcome \(usually {RANGE}\)",
    rf", (?P<place>within|at the low end of|at the high end of) the usual range for this outcome \({RANGE}\)",
    rf", (?P<place>higher|more|lower|fewer) than in most cases with this outcome \(usually {RANGE}\)",
]


class Checker:
    def __init__(self, table, labels, effects_on):
        """`effects_on(label)` gives every row's effects on that class, from the model itself."""
        self.table, self.labels, self.effects_on = table, labels, effects_on
        self.kinds_seen = set()

    def check(self, text, row, prediction):
        opening, *sentences = re.split(r"(?<=\.) (?=[A-Z])", text)
        assert f"“{prediction}”" in opening
        self.row, self.members = row, self.labels == prediction
        self.effects = self.effects_on(prediction)
        for sentence in sentences:
            if not sentence.startswith("No single factor"):
                self._sentence(re.sub(f"^{CONNECTIVE}", "", sentence[0].lower() + sentence[1:-1]))

    def _sentence(self, sentence):
        if found := re.fullmatch(USUALLY, sentence):
            sign = -1 if "against" in found["side"] else 1
            assert np.mean(sign * self.effects[found["name"]][self.members] > 0) > 0.5, sentence
            self.kinds_seen.add("usually")
            side, rest = "little", f"the {found['name']} {found['rest']}"
        elif sentence.endswith(", so it plays no part here"):
            side, rest = "none", sentence.removesuffix(", so it plays no part here")
        else:
            ((side, rest),) = [
                (side, found[1])
                for side, opening in OPENINGS.items()
                if (found := re.fullmatch(f"(?:{opening}) (.+)", sentence))
            ]
        readings = (re.fullmatch(fact + comparison, rest) for fact in FACTS for comparison in COMPARISONS)
        reading = next(filter(None, readings), None)
        assert reading, f"Cannot read: {sentence}"
        said = {key: value for key, value in reading.groupdict().items() if value is not None}
        self.kinds_seen |= {side, *said, said.get("place"), said.get("quality")}
        try:
            self._side(side, said["name"])
            self._value(said, self.table[said["name"]])
            self._comparison(said, self.table[said["name"]])
        except AssertionError as error:
            raise AssertionError(f"False of row {self.row}: {sentence}") from error

    def _side(self, side, name):
        effects = self.effects.iloc[self.row]
        if side == "none":
            assert effects[name] == 0
        elif side == "little":
            assert abs(effects[name]) <= effects.abs().max() / 3
        else:
            signed = -effects if "against" in side else effects
            assert signed[name] > 0
            assert "strongest" not in side or signed.idxmax() == name

    def _value(self, said, column):
        cell = column.iloc[self.row]
        assert pd.isna(cell) == ("blank" in said)
        if "number" in said:
            tolerance = 0.005 * abs(cell) if said["number"].startswith("about") else 1e-9
            assert abs(_number(said["number"]) - cell) <= tolerance
        elif "category" in said:
            assert cell == said["category"]
        elif "blank" not in said:
            assert cell == ("no" if "denied" in said else "yes")
        if "level" in said:
            beyond = column.dropna() < cell if said["level"] == "high" else column.dropna() > cell
            assert beyond.mean() >= 0.75

    def _comparison(self, said, column):
        cell, in_class = column.iloc[self.row], column[self.members]
        share = np.mean(in_class == cell)
        if "share" in said:
            assert abs(int(said["share"].split()[-1]) - 100 * share) <= 1
        if "quality" in said:
            assert share < 0.2 if said["quality"] == "unusual" else share > 0.5
        if "low" not in said:
            return
        low, high = _number(said["low"]), _number(said.get("high", said["low"]))
        assert in_class.between(low, high).mean() > 0.5
        if said["place"] in ("higher", "more"):
            assert np.mean(in_class < cell) > 0.5 and cell > high
        elif said["place"] in ("lower", "fewer"):
            assert np.mean(in_class > cell) > 0.5 and cell < low
        else:
            assert low <= cell <= high
            assert "low end" not in said["place"] or cell - low < (high - low) / 3
            assert "high end" not in said["place"] or high - cell < (high - low) / 3


def _number(text):
    return 0 if text == "no" else float(text.removeprefix("about ").replace(",", "").replace("−", "-"))
