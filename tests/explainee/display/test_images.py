"""`explainee.heatmap` for pictures."""

import numpy as np
import pytest
from PIL import Image

import explainee
from explainee.display.style import PALETTES
from explainee.errors import InputError
from tests.support import needs

WHITE = Image.new("RGB", (400, 400), "white")
GRID = np.array([[1.0, 0.5], [0.0, -0.25]])


def corners(heatmap):
    pixels = np.asarray(heatmap.image).astype(float)
    return np.array([pixels[0, 0], pixels[0, -1], pixels[-1, 0], pixels[-1, -1]])


def test_each_cell_is_as_opaque_as_its_score_is_large_and_has_its_signs_colour():
    positive, negative = map(np.array, PALETTES["red-blue"])
    shares = 0.8 * np.array([[1], [0.5], [0], [0.25]])
    expected = shares * [positive, positive, positive, negative] + (1 - shares) * 255
    assert corners(explainee.heatmap(WHITE, GRID)) == pytest.approx(expected, abs=2)


def test_the_top_share_leaves_the_other_cells_clear():
    drawn = corners(explainee.heatmap(WHITE, GRID, top_share=0.5, opacity=1))
    assert list((drawn == 255).all(axis=1)) == [False, False, True, True]
    assert tuple(drawn[0]) == tuple(PALETTES["red-blue"][0])


@needs.torch
def test_captums_result_is_summed_over_its_channels():
    import torch
    from captum.attr import InputXGradient

    image, weights = torch.rand(1, 3, 8, 8), torch.randn(3, 8, 8)
    attribution = InputXGradient(lambda batch: (batch * weights).sum((1, 2, 3))).attribute(
        image.requires_grad_()
    )
    expected = (image[0] * weights).sum(0).detach().numpy()
    assert np.array(explainee.heatmap(image, attribution).scores) == pytest.approx(expected, abs=1e-6)


@needs.attribution_tools
def test_shaps_result_brings_its_own_picture():
    import shap

    images = np.full((1, 8, 8, 3), 200.0)

    def top_left(batch):
        return batch[:, :4, :4].mean((1, 2, 3))[:, None]

    result = shap.Explainer(top_left, shap.maskers.Image(np.zeros((8, 8, 3)), (8, 8, 3)))(
        images, max_evals=60
    )
    scores = np.array(explainee.heatmap(result).scores)
    assert (scores[:4, :4].sum(), np.abs(scores).sum()) == pytest.approx((200, 200))


def test_scores_of_several_pictures_are_refused():
    with pytest.raises(InputError, match="one picture and one class"):
        explainee.heatmap(WHITE, np.ones((2, 3, 8, 8)))
