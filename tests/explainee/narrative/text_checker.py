"""Reads a justification as a person would, and checks each statement against the table.

It knows English patterns, not the generator: a word that it cannot read fails the sentence.
"""

import re

import numpy as np
import pandas as pd

NUMBER = r"(?:about )?−?\d(?:[\d,]*\d)?(?:\.\d+)?"
SHARE = r"(?:under |over )?\d+"
LEVEL = r"(?P<level>high|low|above.average|below.average)"
ADDING = "in addition|also|moreover|what is more|on top of that|furthermore|besides that"
TURNING = "however|on the other hand|by contrast|still|that said|then again|even so"
# The side that a sentence gives its facts. 'same' is the side of the sentence before.
FRAMES = [
    ("strongest against", "the main (?:reason for doubt|point against the prediction) is (.+)"),
    ("strongest for", "(?:the main reason|the strongest evidence) is (.+)"),
    ("against", "(?:one reason for doubt is|among the reasons for doubt are|against this,) (.+)"),
    ("against", "(.+) (?:points? the other way|(?<!also )counts? against the prediction|raises? some doubt)"),
    ("another against", "(?:another reason for doubt is|other reasons for doubt are) (.+)"),
    ("another against", "(.+) (?:also counts? against the prediction|adds? to the doubt)"),
    ("another for", "(?:another reason is|other reasons are|a further reason is|further reasons are) (.+)"),
    ("another for", "(.+) (?:points? the same way|also supports? the prediction|adds? to the evidence)"),
    ("for", "(?:one reason is|among the reasons are) (.+)"),
    ("for", "(.+) (?:supports?|speaks? for) the prediction"),
    ("little", "it (?:matters little here|makes little difference) that (.+)"),
    ("little", "(.+) (?:matters? little here|makes? little difference|plays? little part here)"),
    ("none", "(.+), so (?:that plays|these play) no part"),
    ("same", "(.+)"),
]
USUALLY = (
    r"the (?:number of )?(?P<name>\w+) usually (?P<side>supports|counts against) such a prediction, "
    rf"but at (?P<number>{NUMBER}) it (?:adds|matters) little"
)
NAME = r"(?:number of )?(?P<name>income|rent|balance|visits|job)"
FACTS = [
    r"the record does not (?P<blank>say) whether "
    r"(?:the person|this customer|there) (?:is|has) a (?P<name>\w+)",
    rf"{NAME} is not (?P<blank>recorded)",
    r"(?:(?P<denied>not) )?a (?P<name>smoker)",
    r"(?:a|(?P<denied>no)) (?P<name>garage)",
    rf"{NAME} (?:is |\()“(?P<category>\w+)”\)?",
    rf"(?P<number>no|one|{NUMBER}) (?P<name>visit)s?",
    rf"{NAME} is {LEVEL} \((?P<number>{NUMBER})\)",
    rf"(?:{LEVEL} )?{NAME} (?:is |of |\()(?P<number>{NUMBER})\)?",
]
GLUE = (
    r"(?:\b(?:that|and|also|an?|the person|the|their|they|there|"
    r"this customer(?:'s)?|is|are|has|have)\b|[ ,])*"
)
COMPARISONS = [
    rf": (?P<first>{SHARE})% of (?P<rows>.+) (?P<echo>have one|have none|are (?:not )?smokers), "
    rf"against (?P<second>{SHARE})% of (?P<others>.+)",
    rf", which is true of (?P<first>{SHARE})% of (?P<rows>.+), "
    rf"against (?P<second>{SHARE})% of (?P<others>.+)",
    rf": the average is (?P<near>{NUMBER}) for (?P<rows>.+), against (?P<far>{NUMBER}) for (?P<others>.+)",
    rf": that is (?P<place>above|below) the usual range for (?P<others>.+) "
    rf"\((?P<low>{NUMBER}) to (?P<high>{NUMBER})\)",
    rf", against (?P<most>{NUMBER}) for most (?P<others>.+)",
]


class Checker:
    def __init__(self, table, labels, effects_on):
        """`effects_on(label)` gives every row's effects on that class, from the model itself."""
        self.table, self.labels, self.effects_on = table, labels, effects_on
        self.kinds_seen = set()

    def check(self, text, row, prediction):
        """Return the columns that the text tells of."""
        opening, _, reasons = text.partition(". ")
        assert f"“{prediction}”" in opening
        return self.check_reasons(reasons, row, prediction)

    def check_reasons(self, reasons, row, prediction):
        self.row, self.prediction, self.effects = row, prediction, self.effects_on(prediction)
        self.side, self.told = None, []
        for sentence in re.split(r"(?<=\.) (?=[A-Z])", reasons):
            if not sentence.startswith("No single factor"):
                try:
                    self._sentence(sentence[0].lower() + sentence[1:-1])
                except AssertionError as error:
                    raise AssertionError(f"False of row {row}, or unreadable: {sentence}") from error
        return self.told

    def _sentence(self, sentence):
        if found := re.fullmatch(USUALLY, sentence):
            sign = -1 if "against" in found["side"] else 1
            assert np.mean(sign * self.effects[found["name"]][self.labels == self.prediction] > 0) > 0.5
            self.kinds_seen.add("usually")
            self._fact("little", {"name": found["name"], "number": found["number"]})
            return
        connective, sentence = re.fullmatch(f"(?:({ADDING}|{TURNING}), )?(.+)", sentence).groups()
        comparison = next(filter(None, (re.search(each + "$", sentence) for each in COMPARISONS)), None)
        sentence = sentence[: comparison.start()] if comparison else sentence
        side, body = next(
            (side, found[1]) for side, frame in FRAMES if (found := re.fullmatch(frame, sentence))
        )
        side = self._linked(side, connective, body)
        # In 'the high income (9) and rent (5)', the rent is called high too.
        if shared := re.fullmatch(rf"((?:the|their|this customer's) {LEVEL} )((?:(?!\bthe).)+)", body):
            is_list = not re.search(r"\b(?:is|are)\b", body)
            body = re.sub("(, | and )(?=[a-z])", rf"\1{shared['level']} ", body) if is_list else body
        facts = []
        for pattern in FACTS:
            facts += [_said(found) for found in re.finditer(pattern, body)]
            body = re.sub(pattern, "", body)
        assert facts and re.fullmatch(GLUE, body)
        assert len(facts) == 1 or not (comparison or "strongest" in side)
        for said in facts:
            self._fact(side, said)
        if comparison:
            self._comparison(_said(comparison), facts[0])

    def _linked(self, side, connective, body):
        """Return the sentence's side, and check the words that tie it to the sentence before."""
        before, turns = self.side, connective in TURNING.split("|")
        if side == "same":
            assert before in ("for", "against") and (connective or " also " in body)
            side = "against" if turns else before
        if side.startswith("another"):
            self.kinds_seen.add("another")
            side = side.removeprefix("another ")
            assert side == before
        self.side = side.removeprefix("strongest ")
        assert not connective or (self.side != before) == turns
        return side

    def _fact(self, side, said):
        name = said["name"] = {"visit": "visits"}.get(said["name"], said["name"])
        self.kinds_seen |= {side, *said, said.get("level", "").replace("-", " ")}
        self.told.append(name)
        self._side(side, name)
        self._value(said, self.table[name])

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
        level = said.get("level", "")
        if level in ("high", "low"):
            assert np.mean(column.dropna() < cell if level == "high" else column.dropna() > cell) >= 0.75
        elif level:
            assert cell > column.mean() if level.startswith("above") else cell < column.mean()

    def _comparison(self, said, fact):
        """The figures must be right, and must speak for the side that the sentence takes."""
        self.kinds_seen |= set(said)
        column = self.table[fact["name"]]
        cell = column.iloc[self.row]
        favoured = self._classes(said["rows"]) if "rows" in said else [None]
        pairs = [
            (first, second)
            for first in favoured
            for second in self._classes(said["others"])
            if first != second and (second == self.prediction) == (self.side == "against")
            if self.side == "against" or first in (None, self.prediction)
        ]
        assert "echo" not in said or ("no" in said["echo"]) == ("denied" in fact or cell == 0)
        assert any(_holds(said, cell, *(column[self.labels == label] for label in pair)) for pair in pairs)

    def _classes(self, words):
        """Return the classes that the words can stand for."""
        every = set(self.labels)
        named = r"“(\w+)” cases|(?:customers|those) whose grade is “(\w+)”|\w+ with an? (\w+) grade"
        if found := re.fullmatch(named, words):
            return [found[found.lastindex]]
        if re.fullmatch(r"\w+ in the predicted class", words):
            return [self.prediction]
        if re.fullmatch(r"\w+ in another class", words):
            return every - {self.prediction}
        assert len(every) == 2 and re.fullmatch(r"the rest|\w+ in the other class", words)
        return every if words == "the rest" else every - {self.prediction}


def _holds(said, cell, favoured, other):
    if "first" in said:
        shares = [100 * np.mean(rows == cell) for rows in (favoured, other)]
        told = [int(said[key].split()[-1]) for key in ("first", "second")]
        return np.allclose(told, shares, rtol=0, atol=1) and told[0] > told[1]
    if "near" in said:
        near, far = _number(said["near"]), _number(said["far"])
        are_right = _rounds_to(favoured.mean(), said["near"]) and _rounds_to(
            other.mean(), said["far"], said["near"]
        )
        return are_right and abs(cell - near) < abs(cell - far)
    if "most" in said:
        return np.mean(np.isclose(other, _number(said["most"]))) > 0.5 and cell != _number(said["most"])
    low, high = _number(said["low"]), _number(said["high"])
    return other.between(low, high).mean() > 0.5 and (cell > high if said["place"] == "above" else cell < low)


def _rounds_to(value, text, lead=""):
    """After 'about', zeros at the end of a whole number may be rounded ones."""
    digits = text.removeprefix("about ").replace(",", "")
    zeros = len(digits) - len(digits.rstrip("0")) if (lead or text).startswith("about") else 0
    step = 10.0 ** (-len(digits.partition(".")[2]) if "." in digits else zeros)
    return abs(value - _number(text)) <= step * 0.5001 or (zeros and digits == "0")


def _said(found):
    return {key: value for key, value in found.groupdict().items() if value is not None}


def _number(text):
    digits = {"no": "0", "one": "1"}.get(text, text)
    return float(digits.removeprefix("about ").replace(",", "").replace("−", "-"))
