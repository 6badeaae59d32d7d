"""Gradient-boosted trees as a JSON document. LightGBM computes their exact Shapley values (TreeSHAP).

The document holds checked numbers, not LightGBM's own text: its parser trusts its input, and a stored model
must outlast the library's formats.
"""

from functools import cached_property
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from explainee.narrative.classifiers.model_file import MAX_MAGNITUDE, ModelFile, Number, require_length

MAX_TREES = 10_000
MAX_LEAVES = 256
# LightGBM's flags for a split on a number whose blanks go right, or left.
_BLANK_GOES_RIGHT, _BLANK_GOES_LEFT = 8, 10

RowCount = Annotated[int, Field(gt=0, lt=2**31)]


class Split(BaseModel):
    model_config = ConfigDict(frozen=True)

    feature: int = Field(ge=0)
    threshold: Number
    """A value up to it goes left."""
    blank_goes_left: bool
    left: "Split | Leaf"
    right: "Split | Leaf"

    @property
    def rows(self) -> int:
        return self.left.rows + self.right.rows


class Leaf(BaseModel):
    model_config = ConfigDict(frozen=True)

    value: Number
    rows: RowCount
    """How many training rows ended here."""


class TreeModel(ModelFile):
    """The trees take turns among the classes. With two classes, all score the second against the first."""

    version: Literal[2, 3] = 3
    trees: list[Split | Leaf] = Field(min_length=1, max_length=MAX_TREES)
    importances: list[list[Number]]
    """For each class, the mean effect of each column in its training rows."""

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        require_length("importances", self.importances, len(self.classes), "class")
        for label, row in zip(self.classes, self.importances, strict=True):
            require_length(f"importances of {label!r}", row, len(self.columns), "column")
        if len(self.trees) % self._scores:
            raise ValueError("trees must hold the same number of trees for each class")
        for tree in self.trees:
            splits, leaves = _nodes(tree)
            if len(leaves) > MAX_LEAVES or tree.rows >= 2**31:
                raise ValueError(f"a tree has more than the limit of {MAX_LEAVES} leaves or 2 billion rows")
            if any(split.feature >= len(self.features) for split in splits):
                raise ValueError("a tree splits on a feature that the model lacks")
        return self

    def json_text(self) -> str:
        return self.model_dump_json(exclude_none=True) + "\n"

    @property
    def takes_blanks(self) -> bool:
        return True

    def feature_effects(self, design: np.ndarray) -> np.ndarray:
        # One thread, since OpenMP's threads do not survive the fork of a Celery worker.
        effects = self._booster.predict(design, pred_contrib=True, num_threads=1)
        effects = effects.reshape(len(design), self._scores, -1)
        return np.hstack([-effects, effects]) if self._scores == 1 else effects

    def class_importances(self) -> np.ndarray:
        return np.array(self.importances)

    @property
    def _scores(self) -> int:
        return 1 if len(self.classes) == 2 else len(self.classes)

    @cached_property
    def _booster(self) -> Any:
        import lightgbm

        count = len(self.features)
        header: dict[str, list[Any]] = {
            "num_class": [self._scores],
            "num_tree_per_iteration": [self._scores],
            "label_index": [0],
            "max_feature_idx": [count - 1],
            "feature_names": [f"x{position}" for position in range(count)],
            "feature_infos": ["none"] * count,
        }
        trees = [f"Tree={number}\n{_lines(_fields(tree))}" for number, tree in enumerate(self.trees)]
        return lightgbm.Booster(model_str="\n\n".join([f"tree\n{_lines(header)}", *trees, "end of trees\n"]))


def tree_from_lightgbm(node: dict[str, Any], rows: int) -> Split | Leaf:
    """`node` is from `Booster.dump_model`, which leaves out the `rows` of a tree without splits."""
    if "leaf_value" in node:
        return Leaf(value=node["leaf_value"], rows=node.get("leaf_count") or rows)
    # A feature that was never blank in training has no way for blanks: LightGBM reads them as 0.
    has_way_for_blanks = node["missing_type"] == "NaN"
    return Split(
        feature=node["split_feature"],
        threshold=min(node["threshold"], MAX_MAGNITUDE),
        blank_goes_left=node["default_left"] if has_way_for_blanks else _left_is_larger(node),
        left=tree_from_lightgbm(node["left_child"], rows),
        right=tree_from_lightgbm(node["right_child"], rows),
    )


def _left_is_larger(node: dict[str, Any]) -> bool:
    """A blank then follows most rows, which is a better guess than 0."""
    left, right = (
        node[side].get("leaf_count") or node[side]["internal_count"] for side in ("left_child", "right_child")
    )
    return left >= right


def _nodes(tree: Split | Leaf) -> tuple[list[Split], list[Leaf]]:
    if isinstance(tree, Leaf):
        return [], [tree]
    (left_splits, left_leaves), (right_splits, right_leaves) = _nodes(tree.left), _nodes(tree.right)
    return [tree, *left_splits, *right_splits], [*left_leaves, *right_leaves]


def _fields(tree: Split | Leaf) -> dict[str, list]:
    splits, leaves = _nodes(tree)
    # LightGBM numbers the splits from 0 upward, and the leaves from −1 downward.
    numbers = {id(split): n for n, split in enumerate(splits)} | {
        id(leaf): -1 - n for n, leaf in enumerate(leaves)
    }
    return {
        "num_leaves": [len(leaves)],
        "num_cat": [0],
        "split_feature": [split.feature for split in splits],
        "threshold": [split.threshold for split in splits],
        "decision_type": [
            _BLANK_GOES_LEFT if split.blank_goes_left else _BLANK_GOES_RIGHT for split in splits
        ],
        "left_child": [numbers[id(split.left)] for split in splits],
        "right_child": [numbers[id(split.right)] for split in splits],
        "leaf_value": [leaf.value for leaf in leaves],
        "leaf_count": [leaf.rows for leaf in leaves],
        "internal_count": [split.rows for split in splits],
    }


def _lines(fields: dict[str, list]) -> str:
    return "".join(f"{name}={' '.join(map(str, values))}\n" for name, values in fields.items())
