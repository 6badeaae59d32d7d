"""What each column of a table of items is: a guess from its header, or what the researcher chose."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from explainee.files import Table, column_key
from explainee.items.explanations import names_a_picture
from explainee.items.values import quoted
from explainee.wording import listed

ROLES = {
    "id": "Id",
    "input": "Input text or picture",
    "field": "Field of a record",
    "part": "Part of the input",
    "option": "Option",
    "prediction": "Prediction",
    "confidence": "Confidence",
    "truth": "True answer",
    "also_right": "Also right, if typed",
    "explanation": "Explanation",
    "covariate": "Covariate",
    "stage": "Stage",
    "unused": "Not used",
}

# The roles that only one column can have. Of a role's usual headers, the earlier wins.
_HEADERS_OF_SINGLE_ROLES = {
    "id": "id item_id case_id example_id instance_id sample_id uid idx index",
    "input": "input text context sentence input_text review document passage content comment tweet question",
    "prediction": "prediction pred predicted predicted_label predicted_class pred_label model_prediction "
    "y_pred model_output output model",
    "confidence": "confidence model_confidence conf probability prob proba",
    "truth": "truth ground_truth true_label true_class gold gold_label y_true actual label target class",
    "stage": "stage phase",
}
_WORDS_FOR_EXPLANATIONS = frozenset(
    {
        "explanation",
        "explanations",
        "rationale",
        "justification",
        "saliency",
        "attribution",
        "lime",
        "shap",
        "reasoning",
    }
)
_OPTION = re.compile(
    r"((option|choice|answer|alternative)_?)?[a-h]|(option|choice|alternative)_?\d\d?|options|choices"
)
_ANSWER_HEADERS = {
    "truth": ("correct_answer", "right_answer", "true_answer", "gold_answer", "correct_option", "solution"),
    "prediction": ("model_answer", "llm_answer", "ai_answer", "predicted_answer"),
}
_WORDS_FOR_QUANTITIES = {
    "prediction": {"predicted", "prediction", "pred", "estimate", "estimated", "forecast", "model", "ai"},
    "truth": {"true", "actual", "real", "observed"},
}
_PICTURES = ("picture", "image", "img", "photo")
_CHANGED_CASES = ("perturbation", "counterfactual", "changed", "edited")
USUAL_HEADERS = frozenset(" ".join(_HEADERS_OF_SINGLE_ROLES.values()).split()) | _WORDS_FOR_EXPLANATIONS


def holds_json(cell: str) -> bool:
    """Python's single quotes count, so that a printed dict is read as one and not shown to participants."""
    return re.match(r"""\{\s*["']""", cell) is not None


def guess_roles(table: Table, *, quantities: bool = False) -> dict[str, str]:
    """A role for each column, by its key. With `quantities`, the truths and predictions are numbers."""
    roles = dict.fromkeys(table.headers, "unused")
    filled = [column for column in roles if table.peek(column).any()]

    def unused() -> list[str]:
        return [column for column in filled if roles[column] == "unused"]

    def assign(role: str, candidates: Iterable[str]) -> None:
        if role not in roles.values() and (found := [each for each in candidates if each in unused()]):
            roles[found[0]] = role

    if changed := counterfactual_columns(table):
        roles |= dict.fromkeys(changed.headings, "part") | {changed.prediction: "prediction"}
        assign("id", _HEADERS_OF_SINGLE_ROLES["id"].split())
        assign("stage", _HEADERS_OF_SINGLE_ROLES["stage"].split())
    for role, usual in () if changed else _HEADERS_OF_SINGLE_ROLES.items():
        assign(role, usual.split())
    assign("id", (column for column in unused() if _is_an_id(table, column)))
    if quantities:
        _guess_quantities(unused(), assign)
    pictured = [
        column for column in unused() if column in _PICTURES and names_a_picture(_first(table, column))
    ]
    if pictured and not changed:
        # A question about a picture has both as its parts.
        texts = [column for column, role in roles.items() if role == "input"]
        roles |= dict.fromkeys([*texts, pictured[0]], "part" if texts else "input")
    if {"input", "part"} & set(roles.values()):
        options = [column for column in unused() if _OPTION.fullmatch(column)]
        if len(options) > 1 or (options and _first(table, options[0]).startswith("[")):
            roles |= dict.fromkeys(options, "option")
        for role, usual_headers in _ANSWER_HEADERS.items():
            assign(role, usual_headers)
        if {"option", "truth"} & set(roles.values()):
            assign("truth", ["answer"])
            assign("prediction", ["answer"])
    for column in unused():
        if _looks_like_explanations(table, column):
            roles[column] = "explanation"
    if not {"input", "part"} & set(roles.values()):
        # A second column of truths, say, must not be shown as a field.
        others = [column for column in unused() if column not in USUAL_HEADERS]
        roles |= dict.fromkeys(others, "input" if len(others) == 1 else "field")
    return roles


def _guess_quantities(columns: list[str], assign: Callable[[str, Iterable[str]], None]) -> None:
    """Beside predicted_price, the truth is true_price, or else price."""
    words = {column: set(re.findall(r"[^\W\d_]+", column)) for column in columns}
    predicted = [column for column in columns if words[column] & _WORDS_FOR_QUANTITIES["prediction"]]
    assign("prediction", predicted)
    assign("truth", (column for column in columns if words[column] & _WORDS_FOR_QUANTITIES["truth"]))
    subjects = [words[column] - _WORDS_FOR_QUANTITIES["prediction"] for column in predicted]
    assign("truth", (column for column in columns if words[column] in subjects or column == "price"))


class Counterfactual(NamedTuple):
    headings: dict[str, str]
    """What participants read above each column that is shown, in the order in which they are shown."""
    prediction: str


def counterfactual_columns(table: Table) -> Counterfactual | None:
    """Recognise a table of originals and changed cases, with the model's output for each."""

    def first_of(names: Iterable[str]) -> str | None:
        return next((name for name in names if name in table), None)

    changed = first_of(_CHANGED_CASES)
    original = first_of(["original", *_HEADERS_OF_SINGLE_ROLES["input"].split()])
    outputs = _HEADERS_OF_SINGLE_ROLES["prediction"].split()
    before = first_of([*outputs, *(f"original_{each}" for each in outputs)])
    after = first_of(f"{changed}_{each}" for each in outputs)
    if not (changed and original and before and after):
        return None
    return Counterfactual(
        {original: "Original", changed: "Changed", before: "The model's prediction for the original"}, after
    )


def _is_an_id(table: Table, column: str) -> bool:
    """Such as "Article ID". If its values repeat, it names something else than the item."""
    return re.search(r"(^id_|_id$)", column) is not None and table.peek(column).is_unique


def _first(table: Table, column: str) -> str:
    return next(filter(None, table.peek(column)))


def _looks_like_explanations(table: Table, column: str) -> bool:
    if _WORDS_FOR_EXPLANATIONS.intersection(re.findall(r"[^\W\d_]+", column)):
        return True
    first_cell = _first(table, column)
    return holds_json(first_cell) or names_a_picture(first_cell)


def chosen_roles(table: Table, by_header: Mapping[str, str]) -> dict[str, str]:
    """A role for each column, by its key. A column that was given none is unused."""
    roles = dict.fromkeys(table.headers, "unused")
    for header, role in by_header.items():
        if column_key(header) not in table:
            present = ", ".join(table.headers.values())
            raise table.source.error(f"no column is named {quoted(header)}. The header has: {present[:300]}.")
        if role not in ROLES:
            raise table.source.error(
                f"the role of {quoted(header)} must be {listed(ROLES, 'or')}, not {quoted(role)}."
            )
        roles[column_key(header)] = role
    return roles


def require_usable(table: Table, roles: Mapping[str, str]) -> None:
    for role in _HEADERS_OF_SINGLE_ROLES:
        headers = [quoted(table.headers[column]) for column in roles if roles[column] == role]
        if len(headers) > 1:
            advice = " To show several, make each a part, or a field of a record." if role == "input" else ""
            raise table.source.error(f"only one column can be the {role}, but {listed(headers)} are.{advice}")
    used = set(roles.values())
    if not used & {"input", "field", "part"}:
        raise table.source.error("one column must be the input, or some must be the fields of a record.")
    if "input" in used and used & {"field", "part"}:
        raise table.source.error(
            "an item is a text or a record, or has parts. Make the input a field or a part too."
        )
