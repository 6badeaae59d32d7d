"""A Hugging Face sequence classifier as a function of its word-piece embeddings."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from explainee.errors import InputError, import_extra

torch = import_extra("torch", "saliency")
transformers = import_extra("transformers", "saliency")

SPECIAL = -1


@dataclass(frozen=True)
class Encoding:
    ids: list[int]
    owners: list[int]
    """For each piece, the index of the token it belongs to, or SPECIAL."""


class Classifier:
    def __init__(self, name: str) -> None:
        self.device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
        self.tokenizer, model = _load(name)
        self.model = model.to(self.device).eval().requires_grad_(False)
        config = model.config
        self.labels = [config.id2label[index] for index in range(config.num_labels)]
        kind = config.problem_type
        self.judges_each_label = kind == "multi_label_classification" or (
            config.num_labels == 1 and kind != "regression"
        )
        """Whether each logit says yes or no to its label, so that the model can reject them all."""
        blanks = (self.tokenizer.pad_token_id, self.tokenizer.unk_token_id, self.tokenizer.eos_token_id, 0)
        self.blank_id = next(id for id in blanks if id is not None)
        if getattr(config, "pad_token_id", None) is None:
            # Decoders refuse batches without one, though ours are never padded. They classify the last
            # piece that is not padding, so it must be an id that no text has.
            config.pad_token_id = -1
        try:
            self.embedding = model.get_input_embeddings()
            weight = self.embedding.weight
        except (NotImplementedError, AttributeError) as error:
            raise InputError(f"{name} has no table of word-piece embeddings to attribute to.") from error
        self._lookups = [module for module in model.modules() if getattr(module, "weight", None) is weight]
        self.max_pieces = min(self.tokenizer.model_max_length, _positions(model))

    def count_pieces(self, forms: Sequence[str]) -> int:
        return len(self._tokenize(" ".join(forms))["input_ids"])

    def encode(self, forms: Sequence[str]) -> Encoding:
        whole = self._tokenize(" ".join(forms), return_special_tokens_mask=True)
        # A token owns the pieces it adds to the text before it. Offsets would need a fast tokenizer.
        prefixes = [" ".join(forms[: index + 1]) for index in range(len(forms))]
        owners: list[int] = []
        for index, pieces in enumerate(self._tokenize(prefixes, add_special_tokens=False)["input_ids"]):
            owners += [index] * (len(pieces) - len(owners))
        remaining = iter(owners)
        mask = whole["special_tokens_mask"]
        return Encoding(whole["input_ids"], [SPECIAL if special else next(remaining) for special in mask])

    def _tokenize(self, text: str | list[str], **options: bool) -> Any:
        # A token that reads "[SEP]" is text like any other.
        return self.tokenizer(text, truncation=False, split_special_tokens=True, verbose=False, **options)

    def logits(self, embeddings: Any, ids: Any) -> Any:
        """Run the model on `ids`, with `embeddings` in place of theirs.

        Passing inputs_embeds would not do: some models need the ids to find the position they classify.
        """
        lookups = 0

        def replace(module: Any, inputs: Any, output: Any) -> Any:
            nonlocal lookups
            # The second look-up is that of a decoder, which reads the text shifted by one piece.
            shift, length = min(lookups, 1), ids.shape[1]
            lookups += 1
            return torch.cat([output[:, :shift], embeddings[:, : length - shift], output[:, length:]], dim=1)

        hooks = [module.register_forward_hook(replace) for module in self._lookups]
        try:
            return self.model(input_ids=ids, attention_mask=torch.ones_like(ids)).logits
        finally:
            for hook in hooks:
                hook.remove()


def _load(name: str) -> tuple[Any, Any]:
    if name.startswith((".", "/", "~")):
        name = str(Path(name).expanduser())
        if not Path(name).is_dir():
            raise InputError(f"{name}: there is no such folder.")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        model, loading = transformers.AutoModelForSequenceClassification.from_pretrained(
            name, trust_remote_code=False, output_loading_info=True, dtype=torch.float32
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except Exception as error:  # The hub, the weight formats and each architecture raise their own kinds.
        cause = str(error).strip().partition("\n")[0]
        if "trust_remote_code" in str(error):
            cause = "it brings code of its own, which Explainee never runs."
        raise InputError(f"The model {name} cannot be loaded: {cause}") from error
    if loading["missing_keys"]:
        raise InputError(
            f"{name} is not a trained sequence classifier: it has no weights for "
            f"{min(loading['missing_keys'])}, so its explanations would be random."
        )
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise InputError(f"{name} has no tokenizer. Save the tokenizer in the same folder as the model.")
    return tokenizer, model


def _positions(model: Any) -> int:
    positions = getattr(model.config, "max_position_embeddings", None) or -1
    if positions < 0:
        return 10**9
    # The RoBERTa family starts counting positions after its padding index.
    table = getattr(getattr(model.base_model, "embeddings", None), "position_embeddings", None)
    padding = getattr(table, "padding_idx", None)
    return positions if padding is None else positions - padding - 1
