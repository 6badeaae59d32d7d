"""Skipping the positions whose results a classifier never uses.

Linear layers take nine tenths of the time on a CPU, and treat each position by itself. So they can leave out
the padding. An encoder that classifies its first position can also leave out all others in its last layer.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from explainee.errors import import_extra

torch = import_extra("torch", "saliency")


class Shortcuts:
    def __init__(self, model: Any, run: Callable[[], Any]) -> None:
        """Find the layers that matter only at the first position, from the gradients of `run`'s logits."""
        self.layers = [module for module in model.modules() if type(module) is torch.nn.Linear]
        outputs: list[tuple[Any, Any]] = []
        hooks = [
            layer.register_forward_hook(lambda layer, _, output: outputs.append((layer, output)))
            for layer in self.layers
        ]
        try:
            logits = run()
        finally:
            for hook in hooks:
                hook.remove()
        calls = [(layer, output) for layer, output in outputs if output.requires_grad]
        gradients = torch.autograd.grad(
            logits.square().sum(), [logits, *(output for _, output in calls)], materialize_grads=True
        )[1:]
        # A layer that is called several times, as in ALBERT, must qualify each time.
        self.first_only = {layer for layer, _ in calls} - {
            layer
            for (layer, _), gradient in zip(calls, gradients, strict=True)
            if gradient.ndim != 3 or gradient[:, 1:].any() or not gradient[:, 0].any()
        }

    @contextmanager
    def taken(self, mask: Any) -> Iterator[None]:
        """Make the layers compute only the positions that matter, in a pass with this attention mask."""
        unpadded = mask.flatten().nonzero()[:, 0]
        firsts = torch.arange(0, mask.numel(), mask.shape[1], device=mask.device)
        for layer in self.layers:
            positions = firsts if layer in self.first_only else unpadded
            layer.forward = partial(_linear_at, layer, mask.shape, positions)
        try:
            yield
        finally:
            for layer in self.layers:
                del layer.forward


def _linear_at(layer: Any, shape: Any, positions: Any, inputs: Any) -> Any:
    """Return the layer's outputs at the flattened positions, and zeros elsewhere."""
    # Inputs without a gradient do not come from the text. DeBERTa's relative positions are an example.
    if not inputs.requires_grad or inputs.shape[:-1] != shape or len(positions) == shape.numel():
        return torch.nn.functional.linear(inputs, layer.weight, layer.bias)
    chosen = inputs.flatten(0, 1).index_select(0, positions)
    outputs = torch.nn.functional.linear(chosen, layer.weight, layer.bias)
    return (
        outputs.new_zeros(shape.numel(), outputs.shape[1]).index_copy_(0, positions, outputs).view(*shape, -1)
    )
