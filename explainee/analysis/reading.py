"""From any table and its roles to the answers that are analysed."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from explainee.analysis import attrition, cleaning, scales
from explainee.analysis.answers import Answers
from explainee.analysis.catalogue import PREFERENCE, TIME
from explainee.analysis.cells import Axis
from explainee.analysis.design import BIASES, DESIGN_COLUMN, EVERYONE, FLAGS_COLUMN, AnalysisDesign
from explainee.analysis.families import Reading, is_scale, read_outcome
from explainee.analysis.measure import Measure, evaluate
from explainee.analysis.roles import CONDITIONS, MODEL_RIGHT, STAGE, Roles, completed
from explainee.analysis.tables import AnswerTable, unused_notes
from explainee.errors import InputError
from explainee.files import cells, column_key
from explainee.report.canvas import label
from explainee.stats.models import MAX_FIXED_LEVELS
from explainee.stats.specification import EXCLUSION, Covariate, Outcome, Specification, Variable
from explainee.wording import counted, listed, short_pair

MAX_CONDITIONS = 30
# With this share of numbers in a covariate, its other cells are slips and not categories.
NUMERIC_SHARE = 0.9
# If at most this share of the participants is in several conditions, that is a slip and not the design.
STRAY_SHARE = 0.2
AXIS_LENGTH = 45
UNEXPLAINED = ("none", "prediction")
"""The keys that the templates give to the condition without an explanation."""


def read_answers(whole: AnswerTable, roles: Roles, design: AnalysisDesign) -> Answers:
    """Return the answers of a table, for the measures that the roles or else its design call for."""
    return _Reader(whole, roles, design).answers()


class _Reader:
    """Takes the steps of reading in turn. Each may narrow the table, and add to the rows and the notes."""

    def __init__(self, whole: AnswerTable, roles: Roles, design: AnalysisDesign) -> None:
        whole.is_simulated()  # It refuses a mix of real and simulated answers.
        self.whole, self.design = whole, design
        self.notes: list[str] = []
        self.is_export = bool(design.conditions)
        """Whether the table carries its study's design, so that its labels and numbers are ours."""
        self.is_as_planned = replace(roles.without_defaults(whole.headers), outcome=None) == Roles()
        table = cleaning.without_previews(whole, self.notes)
        self.tests_apart = bool(design.tests) and STAGE in whole and self.is_as_planned and not roles.outcome
        roles = replace(roles, split=STAGE) if self.tests_apart else roles
        self.roles = roles = completed(roles, table, self.notes)
        table = cleaning.with_json_fields(
            table, filter(None, [roles.outcome, *roles.covariates, roles.split])
        )
        ids = {column_key(name) for name in (roles.participant, roles.item) if name}
        coded = [key for key in (roles.columns if roles.outcome else table.headers) if key not in ids]
        self.table = cleaning.without_codes(table, coded, roles.missing or (), self.notes)
        self.used = {*roles.columns, EXCLUSION, DESIGN_COLUMN, FLAGS_COLUMN, "simulated"}
        self.reading: Reading | None = None

    def answers(self) -> Answers:
        everyone = self._everyone()
        self._leave_out_the_excluded(everyone)
        self.rows = everyone.loc[self.table.frame.index].drop(columns="reason")
        measures = self._read_measures()
        variables = self._read_variables()
        self._leave_out_the_incomplete(variables, measures[0])
        self._settle_conditions(everyone)
        if self.design.measure_set is PREFERENCE and "won" in self.rows:
            self._add_other_sides()
        measures = self._with_answers(measures)
        variables = variables.loc[np.abs(self.rows.index)].set_axis(self.rows.index)
        axes = self._axes(variables)
        self._note_slips()
        specification, covariates = self._model(measures, variables)
        if not self.is_export:
            self.notes += unused_notes(
                [name for key, name in self.whole.headers.items() if key not in self.used]
            )
        return Answers(
            self.whole,
            self.design,
            tuple(measures),
            self.rows,
            attrition.attendance_in(everyone, list(self.design.conditions)),
            specification,
            covariates,
            tuple(self.notes),
            counted_as_1=self.reading.counted or None if self.reading else None,
            **axes,
        )

    def _header(self, name: str | None) -> str:
        return self.table.headers.get(column_key(name), name) if name else ""

    def _labels(self, key: str) -> pd.Series:
        """Return a column's labels, with NaN for none. In an export, a class may be called NA."""
        if not (self.is_export or self.design.task):
            return self.table.levels(key)
        labels = self.table.labels(key, allow_blank=True).astype(object)
        return labels.mask(labels == "")

    def _everyone(self) -> pd.DataFrame:
        """Return each row's participant, item, condition and reason for exclusion. NaN stands for none."""
        table, roles = self.table, self.roles
        rows = pd.DataFrame({"participant": table.frame.index.astype(str)}, table.frame.index, dtype=object)
        for role, name in {"participant": roles.participant, "item": roles.item}.items():
            if name:
                rows[role] = self._labels(column_key(name))
        self.factors = {
            self._header(name): self._categories(column_key(name)) for name in roles.condition or ()
        }
        levels = list(self.factors.values()) or [pd.Series(EVERYONE, rows.index, dtype=object)]
        condition = levels[0] if len(levels) == 1 else levels[0] + " × " + levels[1]
        return rows.assign(condition=condition, reason=table.exclusion_reasons())

    def _leave_out_the_excluded(self, everyone: pd.DataFrame) -> None:
        excluded = everyone[everyone["reason"] != ""]
        if len(excluded) == len(everyone):
            raise self.table.source.error(f"every row has an {EXCLUSION}, so there is nothing to analyse.")
        # People are counted once, in the table of attrition.
        if counts := [
            f"{counted(len(rows), 'row')} ({reason.rstrip('.')})"
            for reason, rows in excluded.groupby("reason")
        ]:
            self.notes.append(f"Left out for their {EXCLUSION}: {'; '.join(counts)}.")
        self.table = replace(self.table, frame=self.table.frame.drop(excluded.index))

    def _categories(self, key: str) -> pd.Series:
        """Return a column's labels. Those that differ only in letter case get the commonest spelling."""
        labels = self._labels(key)
        if key in self.table.categories or self.is_export:
            return labels
        spellings = labels.value_counts().index
        usual = {each.casefold(): each for each in reversed(spellings)}
        if others := [each for each in spellings if usual[each.casefold()] != each]:
            merged = listed(f"“{each}” as “{usual[each.casefold()]}”" for each in others[:5])
            self.notes.append(f"Letter case does not count in “{self.table.headers[key]}”: it has {merged}.")
        return labels.map(lambda each: usual[each.casefold()], na_action="ignore").astype(object)

    def _read_measures(self) -> list[Measure]:
        """Add the columns that the measures read to the rows, and return the measures."""
        roles, table = self.roles, self.table
        outcome = column_key(roles.outcome or "")
        sources = {}
        if roles.advice:
            sources = self._advice_columns()
        sources |= self.design.columns
        known = self.design.measures
        named = [
            each for each in (*known, *self.design.measure_set.on_request) if column_key(each.key) == outcome
        ]
        if roles.advice or not outcome:
            measures = known
        elif named and (
            outcome not in table or (self.is_export and not roles.family and STAGE not in roles.columns)
        ):
            measures = [*named, TIME] if roles.time else named
        else:
            return self._read_own_outcome(outcome)
        if measures == [TIME] and not (outcome or self.is_export):
            columns = ", ".join(table.headers.values())[:300]
            raise table.source.error(f"name the column to analyse (--outcome). The columns are: {columns}.")
        self._read_columns(measures, sources)
        return measures

    def _advice_columns(self) -> dict[str, str]:
        """Choose between the measures of classes and of numbers, and return their columns."""
        roles, table = self.roles, self.table
        if not roles.outcome:
            raise table.source.error("name the column of the final answers as the outcome (--outcome).")
        key = column_key(roles.outcome)
        is_numeric = roles.family in ("ordinal", "continuous")
        if not roles.family and scales.share_of_numbers(table, key) > 0.5:
            is_numeric = (
                read_outcome(table, key, None, checks_codes=roles.missing is None).family == "continuous"
            )
        self.design = self.design.model_copy(update={"task": "estimation" if is_numeric else "advice"})
        other = "classes give --family binary" if is_numeric else "numbers give --family continuous"
        kind = "numbers" if is_numeric else "classes"
        self.notes.append(f"The answers in “{table.headers[key]}” are compared as {kind}. For {other}.")
        unnamed = dict.fromkeys(("truth", "prediction", "first_answer"), "")
        return unnamed | roles.advice | {"final_answer": roles.outcome}

    def _read_own_outcome(self, key: str) -> list[Measure]:
        roles, table = self.roles, self.table
        self.reading = reading = read_outcome(table, key, roles.family, checks_codes=roles.missing is None)
        header, source = table.headers[key], "as asked" if roles.family else "judging by its values"
        self.notes.append(f"“{header}” is {reading.family}, {source}: {reading.meaning}.")
        self.rows["answer"] = reading.values
        if STAGE in table and STAGE not in roles.columns and table.peek(STAGE).nunique() > 1:
            names = listed(f"“{name}”" for name in table.peek(STAGE).unique()[:10])
            self.notes.append(f"The stages {names} are pooled, which dilutes a difference that only one has.")
        measure = Measure(header, f"“{header}”", "", "answer", "mean")
        if reading.family == "binary":
            measure = replace(measure, label=f"the share of “{reading.counted}” in “{header}”", kind="share")
        further = [TIME] if roles.time and header != TIME.key else []
        self._read_columns(further, {})
        self.design = self.design.model_copy(
            update={"task": "", "questions": (), "highlights": (), "events": ()}
        )
        return [measure, *further]

    def _read_columns(self, measures: Iterable[Measure], sources: Mapping[str, str]) -> None:
        """Add what these measures read. A column that the table lacks is blank."""
        table, rows, roles = self.table, self.rows, self.roles
        parts = [each for measure in measures for each in (*measure.parts, *measure.baselines)]
        names = list(dict.fromkeys(name for each in parts for name in each.columns))
        classes = self.design.measure_set.classes
        if MODEL_RIGHT in roles.columns:
            names += [name for name in classes if name not in names]
        keys = {name: column_key(sources.get(name, name)) for name in names}
        self._read_classes({name: keys[name] for name in names if name in classes})
        for name in (name for name in names if name not in classes):
            rows[name] = self._numbers(keys[name]) if keys[name] in table else np.nan
        self.used.update(keys.values())
        if roles.time:
            rows[TIME.columns[0]] = 1000 * self._numbers(column_key(roles.time))
        if "advised" in names and "advised" not in table:
            has_advice = rows["prediction"].notna() if "prediction" in rows else rows["advised"].notna()
            rows["advised"] = (has_advice | ~has_advice.any()).astype(float)
            self.notes.append(
                "Every answer with a prediction counts as given with advice. If some did not show theirs, "
                "add a column `advised` of 1 and 0."
            )
        elif "advised" in names:
            table.require("advised", rows["advised"].isin([0, 1]), "must be 1 or 0")
        if "won" in names:
            preferred = table.labels("preferred", allow_blank=True).str.casefold()
            table.require("preferred", preferred.isin(["left", "right", ""]), "must be left or right")
            table.require("right", table.labels("right") != table.labels("left"), "must differ from left")
            rows["won"] = (preferred == "left").astype(float).mask(preferred == "")
            rows["rival"], rows["on_left"] = table.labels("right"), 1.0
            self.used.update(PREFERENCE.recognised_by)
        if self.design.task == "forward-simulation":
            self._tell_before_from_after()
        shares = [(each.columns[0], 0, 1) for each in parts if each.kind == "share"]
        for name, least, most in (*self.design.measure_set.ranges, *shares):
            if name in keys and name not in classes and keys[name] in table:
                is_within = rows[name].between(least, most) | rows[name].isna()
                table.require(keys[name], is_within, f"must be between {least} and {most}")

    def _numbers(self, key: str) -> pd.Series:
        words = set(self.table.peek(key).str.casefold()) - {*cells.BLANKS, "0", "1"}
        if words and words <= {*cells.YES, *cells.NO}:
            return self.table.flags(key)
        values = scales.read_numbers(self.table, key, allow_blank=True)
        if self.roles.missing is None and key in self.roles.columns and not self.is_export:
            cleaning.refuse_codes(self.table, key, values)
        return values

    def _read_classes(self, keys: Mapping[str, str]) -> None:
        """Give each class one number in all of these columns, however they spell it."""
        table, spelt = self.table, {}
        for name, key in keys.items():
            labels = self._labels(key) if key in table else pd.Series(np.nan, table.frame.index, dtype=object)
            if not self.is_export:
                labels = labels.map(_class_spelling, na_action="ignore")
            spelt[name] = labels
        classes = pd.Index(sorted({each for labels in spelt.values() for each in labels.dropna()}))
        for name, labels in spelt.items():
            self.rows[name] = pd.Series(classes.get_indexer(labels), labels.index, float).where(
                labels.notna()
            )
        if "final_answer" not in keys or "truth" not in keys:
            return
        for name in (name for name in ("first_answer", "final_answer") if name in keys):
            if f"{name}_right" in table and keys[name] == name and name in table:
                marked, is_right = table.flags(f"{name}_right"), evaluate(f"same({name}, truth)", self.rows)
                rule = f"does not fit {name}_right. It must be spelt as the classes in truth"
                table.require(name, marked.isna() | is_right.isna() | (marked == is_right), rule)
        answered = set(spelt["final_answer"].dropna())
        for name, labels in spelt.items():
            if (
                not self.is_export
                and len(answered) > 1
                and labels.nunique() > 1
                and answered.isdisjoint(labels)
            ):
                raise table.source.error(
                    f"{table.headers[keys[name]]} and {table.headers[keys['final_answer']]} have no class in "
                    "common. Spell the classes alike in both."
                )

    def _tell_before_from_after(self) -> None:
        before, rows = self.design.stage_before, self.rows
        is_before = self.table.peek(STAGE) == before if before and STAGE in self.table else False
        rows["is_before"] = pd.Series(is_before, rows.index).astype(float)
        self.used.add(STAGE)
        if not rows["is_before"].any():
            self.notes.append("No test came before the explanations, so there is no change to measure.")
            return
        self.notes.append(
            f"“Before” is the stage “{before}”, and “after” is every later test. Practice alone can bring a "
            "change, so only a difference between conditions speaks for an explanation. Of a further "
            "question that was asked both before and after, and of the time, only the later answers count."
        )
        for name in (each.columns[0] for each in (*self.design.question_measures.values(), TIME)):
            if name in rows and rows[name][rows["is_before"] == 0].notna().any():
                rows[name] = rows[name].mask(rows["is_before"] == 1)

    def _read_variables(self) -> pd.DataFrame:
        """Return the covariates and the columns to split by, under their headers. NaN stands for none."""
        roles, table, columns = self.roles, self.table, {}
        further = [name for name in roles.interaction if self._header(name) not in self.factors]
        for name in filter(None, [*roles.covariates, *further, roles.split]):
            key = column_key(name)
            if key == MODEL_RIGHT and key not in table:
                columns[key] = self._whether_the_model_was_right()
            elif name != roles.split and self._holds_numbers(key):
                columns[table.headers[key]] = self._numbers(key)
            else:
                columns[table.headers[key]] = labels = self._categories(key)
                limit = MAX_CONDITIONS if name in (roles.split, *further) else MAX_FIXED_LEVELS
                self._require_few(table.headers[key], labels, limit, "categories")
        return pd.DataFrame(columns, table.frame.index)

    def _holds_numbers(self, key: str) -> bool:
        bare = scales.without_captions(self.table, key)
        return key not in self.table.categories and scales.share_of_numbers(bare, key) >= NUMERIC_SHARE

    def _require_few(self, header: str, labels: pd.Series, limit: int, noun: str) -> None:
        if labels.nunique() > limit:
            raise self.table.source.error(
                f"{header} has {labels.nunique():,} different values. The limit is {limit} {noun}."
            )

    def _whether_the_model_was_right(self) -> pd.Series:
        truth = self.roles.truth or ("truth" if "truth" in self.table else "outcome")
        keys = [column_key(name) for name in (self.roles.prediction or "prediction", truth)]
        if not all(key in self.table for key in keys):
            raise self.table.source.error(
                f"{MODEL_RIGHT} needs the true class and the prediction. Name both."
            )
        predicted, true = (self._labels(key).map(_class_spelling, na_action="ignore") for key in keys)
        return (
            (predicted == true).map({True: "right", False: "wrong"}).where(predicted.notna() & true.notna())
        )

    def _leave_out_the_incomplete(self, variables: pd.DataFrame, main: Measure) -> None:
        """Count a row that lacks a value once, under the first column that it lacks. Blank answers stay."""
        roles, rows = self.roles, self.rows
        is_answered = rows[main.columns[0]].notna()
        for role, name in {"participant": roles.participant, "item": roles.item}.items():
            if name:
                self.table.require(
                    column_key(name), rows[role].notna() | ~is_answered, "must not be empty or NA"
                )
        kept = rows[[role for role in ("participant", "item") if role in rows]].notna().all(axis=1)
        needed = {self._header(roles.outcome): rows[main.columns[0]]} if roles.outcome else {}
        for name, values in (
            needed | self.factors | {name: variables[name] for name in map(self._header, roles.covariates)}
        ).items():
            lacking = kept & values.reindex(rows.index).isna()
            if lacking.sum() == kept.sum():
                raise self.table.source.error(f"{name} is empty in every row that is left to analyse.")
            if lacking.any():
                self.notes.append(
                    f"Left out: {counted(lacking.sum(), 'row')} without a value for “{name}”, the first in "
                    f"row {lacking.idxmax()}."
                )
            if name not in needed:
                kept &= ~lacking
        self.rows = rows[kept].copy()

    def _settle_conditions(self, everyone: pd.DataFrame) -> None:
        """Keep the study's conditions if the table is divided by them, and otherwise take the table's."""
        design, keys = self.design, list(map(column_key, self.roles.condition or ()))
        shown = {*self.rows["condition"], *self.rows.get("rival", ())}
        self._require_few(" × ".join(self.factors), pd.Series(list(shown)), MAX_CONDITIONS, "conditions")
        if not self.is_as_planned:
            design = design.model_copy(update={"plan": None, "smallest_effect": None})
        if len(keys) == 1 and keys[0] in (*CONDITIONS, "left") and shown <= set(design.conditions):
            self.design = design
            return
        if "rival" in self.rows and not (len(keys) == 1 and keys[0] in (*CONDITIONS, "left")):
            raise self.table.source.error("choices between two can be compared only by their conditions.")
        orders = [self._in_order(column_key(name), labels) for name, labels in self.factors.items()]
        if "rival" in self.rows:
            orders = [self._in_order(keys[0], pd.Series(list(shown)))]
        elif len(orders) == 1 and keys[0] not in self.table.categories:
            # After the baseline, they keep the file's order, which decides the sign of their differences.
            [labels] = self.factors.values()
            orders = [list(dict.fromkeys([orders[0][0], *labels.dropna()]))]
        cells: dict[str, tuple[str, ...]] = {
            level: (level,) for level in (orders[0] if orders else [EVERYONE])
        }
        if len(orders) == 2:
            cells = {f"{one} × {other}": (one, other) for one in orders[0] for other in orders[1]}
        # A condition that everybody left still belongs in the table of attrition.
        started = {*shown, *everyone["condition"]}
        cells = {key: levels for key, levels in cells.items() if key in started}
        factors = {name: {key: cells[key][at] for key in cells} for at, name in enumerate(self.factors)}
        own = {"conditions": {key: key for key in cells}, "baseline": next(iter(cells)), "plan": None}
        self.design = design.model_copy(update=own | {"factors": factors if len(factors) == 2 else {}})

    def _in_order(self, key: str, labels: pd.Series) -> list[str]:
        """Keep a DataFrame's own order. Otherwise a baseline comes first, and then numbers and letters."""
        shown = labels.dropna().drop_duplicates().astype(object)
        if key in self.table.categories:
            return [each for each in dict.fromkeys(self.table.categories[key].labels) if each in set(shown)]
        numbers = dict(zip(shown, cells.to_numbers(shown, ".").fillna(np.inf), strict=True))
        return sorted(shown, key=lambda each: (each not in UNEXPLAINED, numbers[each], each.casefold(), each))

    def _add_other_sides(self) -> None:
        """Give each choice a second row, for its right side. A further question counts for the left."""
        left = self.rows
        right = left[[name for name in ("participant", "item") if name in left]].assign(
            condition=left["rival"], rival=left["condition"], won=1 - left["won"], on_left=0.0
        )
        self.rows = pd.concat([left, right.set_axis(-left.index)])

    def _with_answers(self, measures: list[Measure]) -> list[Measure]:
        """Return the measures that some answer counts towards, and the planned one in any case."""
        rows, plan = self.rows, self.design.plan
        keys = [each.key for each in measures] + [BIASES] * (
            self.design.plans_biases and not self.roles.outcome
        )
        if plan and plan.outcome not in keys:
            if not self.roles.outcome:
                raise InputError(f"The plan's outcome must be one of {', '.join(keys)}.")
            self.design, plan = self.design.model_copy(update={"plan": None, "smallest_effect": None}), None
        is_mixed = rows.groupby("participant")["condition"].nunique().mean() > 1 + STRAY_SHARE
        kept, absent = [], []
        for measure in measures:
            if "one condition each" in measure.needs and is_mixed:
                continue
            if all(part.values(rows).notna().any() for part in measure.parts) or (
                plan and plan.outcome == measure.key
            ):
                kept.append(measure)
            elif rows[measure.columns].notna().any().all() and not measure.minus:
                absent.append(measure.label)
        if not kept:
            raise self.table.source.error(f"no answer counts towards {measures[0].label}.")
        if absent:
            self.notes.append(f"Left out, because no answer counts towards it: {listed(absent)}.")
        return kept

    def _axes(self, variables: pd.DataFrame) -> dict:
        """Add the columns of the factors, the split and the interaction. Return their axes by field."""
        rows, roles, design = self.rows, self.roles, self.design
        shown = [key for key in design.conditions if key in set(rows["condition"])]
        axes = {
            self._header(name): Axis(self._header(name), "condition", tuple(shown))
            for name in roles.condition or ()
        }
        by_condition = Axis(" × ".join(axes), "condition", tuple(shown))
        for number, (name, levels) in enumerate(design.factors.items(), start=1):
            rows[f"factor_{number}"] = rows["condition"].map(levels)
            order = dict.fromkeys(levels[key] for key in shown if key in levels)
            axes[name] = Axis(name, f"factor_{number}", tuple(order))
        for number, name in enumerate(
            map(self._header, filter(None, [*roles.interaction, roles.split])), start=1
        ):
            if name not in axes:
                axes[name] = self._axis(name, f"variable_{number}", variables[name])
        crossed = tuple(axes[name] for name in design.factors) if len(design.factors) == 2 else ()
        sizes = [len(axis.levels) for axis in crossed]
        if crossed and (
            min(sizes) < 2 or len(rows[["factor_1", "factor_2"]].dropna().drop_duplicates()) < np.prod(sizes)
        ):
            self.notes.append(
                "Main effects and the interaction need answers in every combination of the factors' levels."
            )
            crossed = ()
        split = axes[self._header(roles.split)] if roles.split else None
        wanted = [crossed, tuple(axes[self._header(name)] for name in roles.interaction)]
        self.notes += [
            f"“{axis.name}” has only one value in the analysed rows, so no interaction with it can be tested."
            for axis in wanted[1]
            if len(axis.levels) < 2
        ]
        wanted += [(by_condition, split)] if split else []
        interactions = {frozenset(axis.column for axis in pair): pair for pair in reversed(wanted) if pair}
        return {"crossed": crossed, "split": split, "interactions": tuple(reversed(interactions.values()))}

    def _axis(self, name: str, column: str, values: pd.Series) -> Axis:
        if values.dtype == float and values.nunique() > 2:
            mean, sd = values.mean(), values.std()
            self.rows[column] = (values - mean) / sd
            low, high = short_pair(mean - sd, mean + sd)
            return Axis(name, column, (f"{low} (mean − SD)", f"{high} (mean + SD)"), is_number=True)
        self.rows[column] = labels = (
            values.map("{:z.15g}".format, na_action="ignore") if values.dtype == float else values
        )
        if self.tests_apart and column_key(name) == STAGE:
            return Axis(name, column, self.design.tests)
        return Axis(name, column, tuple(self._in_order(column_key(name), labels)))

    def _note_slips(self) -> None:
        rows = self.rows[self.rows.index > 0]
        met = rows.groupby("participant", sort=False)["condition"].nunique()
        if not self.is_export and 0 < (met > 1).mean() <= STRAY_SHARE:
            strays = met.index[met > 1]
            names = listed([*(f"“{name}”" for name in strays[:5]), *(["others"] if len(strays) > 5 else [])])
            self.notes.append(
                f"Most participants are in one condition, but {names} {'is' if len(strays) == 1 else 'are'} "
                "in several. Check these rows for a slip. Each answer counts for the condition in its row."
            )
        # Without items, one person's equal answers are to be expected.
        copies = self.table.frame.loc[rows.index].duplicated()
        if self.roles.item and copies.any():
            self.notes.append(
                f"{counted(copies.sum(), 'row')} cannot be told from an earlier one, the first in row "
                f"{copies.idxmax()}. They were kept. If they are copies, remove them."
            )
        if "item" in rows and rows["item"].nunique() == 1:
            self.rows = self.rows.drop(columns="item")
            self.notes.append("All answers are about one item, so the results hold only for that item.")
        elif "item" not in rows and len(met) < len(rows):
            self.notes.append(
                "No column is named as the item. If participants answered about the same items, name it: "
                "otherwise the results hold only for these items."
            )

    def _model(self, measures: list[Measure], variables: pd.DataFrame) -> tuple[Specification, pd.DataFrame]:
        """Return what a model would be fitted to: the first measure with a plain value for each answer."""
        roles, rows, reading = self.roles, self.rows, self.reading
        plain = (
            each for each in measures if each.kind in ("share", "mean") and not (each.minus or each.weight)
        )
        measure = next(plain, measures[0])
        family = reading.family if reading else "binary" if measure.kind == "share" else "continuous"
        if (
            not reading
            and family == "continuous"
            and measure.formula in rows
            and is_scale(rows[measure.formula])
        ):
            family = "ordinal"
        participant, item = self._header(roles.participant) or "row number", self._header(roles.item)
        condition = " × ".join(self.factors)
        headers = {"participant": participant, "item": item, "condition": condition}
        columns = {measure.key: measure.values(rows).where(rows.index > 0)}
        columns |= {header: rows[role] for role, header in headers.items() if header and role in rows}
        columns |= {name: variables[name] for name in map(self._header, roles.covariates)}
        covariates = [
            Covariate(
                name, f"“{name}”", axis=label(name, AXIS_LENGTH), categorical=variables[name].dtype != float
            )
            for name in map(self._header, roles.covariates)
        ]
        if kinds := [
            f"{each.label} as "
            f"{counted(variables[each.column].nunique(), 'category') if each.categorical else 'numbers'}"
            for each in covariates
        ]:
            self.notes.append(f"Covariates were read like this: {listed(kinds)}.")
        specification = Specification(
            Outcome(measure.key, measure.label, family, reading.scale if reading else ()),
            self.design.conditions,
            Variable(participant, "participant"),
            Variable(item, "item"),
            Variable(condition, "condition"),
            tuple(covariates),
            self.design.baseline or next(iter(self.design.conditions)),
        )
        return specification, pd.DataFrame(columns)


def _class_spelling(text: str) -> str:
    """Return one spelling for "Yes" and "yes", and for "1" and "1.0"."""
    return text.casefold().removesuffix(".0")
