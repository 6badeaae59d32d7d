"""What each column of a table of items is: a guess from its header, or what the researcher chose."""

import re
from collections.abc import Mapping

from explainee.files import Table, column_key
from explainee.items.explanations import names_a_picture
from explainee.items.values import quoted
from explainee.wording import listed

ROLES = {
    "id": "Id",
    "input": "Input text",
    "field": "Field of a record",
    "prediction": "Prediction",
    "confidence": "Confidence",
    "truth": "True class",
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
    {"explanation", "explanations", "rationale", "justification", "saliency", "attribution", "lime", "shap"}
)
USUAL_HEADERS = frozenset(" ".join(_HEADERS_OF_SINGLE_ROLES.values()).split()) | _WORDS_FOR_EXPLANATIONS


def holds_json(cell: str) -> bool:
    """Python's single quotes count, so that a printed dict is refused and not shown to participants."""
    return re.match(r"""\{\s*["']""", cell) is not None


def guess_roles(table: Table) -> dict[str, str]:
    """A role for each column, by its key."""
    roles = dict.fromkeys(table.headers, "unused")
    filled = [column for column in roles if table.peek(column).any()]
    for role, usual in _HEADERS_OF_SINGLE_ROLES.items():
        candidates = [column for column in usual.split() if column in filled]
        if candidates:
            roles[candidates[0]] = role
    for column in filled:
        if roles[column] == "unused" and _looks_like_explanations(table, column):
            roles[column] = "explanation"
    if "input" not in roles.values():
        # A second column of truths, say, must not be shown as a field.
        others = [column for column in filled if roles[column] == "unused" and column not in USUAL_HEADERS]
        for column in others:
            roles[column] = "input" if len(others) == 1 else "field"
    return roles


def _looks_like_explanations(table: Table, column: str) -> bool:
    if _WORDS_FOR_EXPLANATIONS.intersection(re.findall(r"[^\W\d_]+", column)):
        return True
    first_cell = next(filter(None, table.peek(column)))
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
            advice = " To show several, make each a field of a record." if role == "input" else ""
            raise table.source.error(f"only one column can be the {role}, but {listed(headers)} are.{advice}")
    kinds_of_input = {"input", "field"}.intersection(roles.values())
    if not kinds_of_input:
        raise table.source.error("one column must be the input, or some must be the fields of a record.")
    if len(kinds_of_input) > 1:
        raise table.source.error(
            "an item is a text or a record. Make the input a field too, or use no fields."
        )
