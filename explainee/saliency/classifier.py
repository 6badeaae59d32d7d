"""A Hugging Face sequence classifier as a function of its word-piece embeddings."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from explainee.errors import InputError, import_extra
from explainee.saliency.shortcuts import Shortcuts

torch = import_extra("torch", "saliency")
transformers = import_extra("transformers", "saliency")

SPECIAL = -1
# The word pieces of one pass through the model, padding included. A CPU is at full speed with few, and a GPU
# needs many. Other accelerators share the computer's memory, and swap before they report that it is full.
PIECES_A_PASS = {"cpu": 1024, "cuda": 16_384}
PIECES_A_PASS_ELSEWHERE = 4096
# Beyond this share of a pass, padding costs more than another pass would. Shortcuts make it cheap.
PADDING_SHARE, PADDING_SHARE_WITH_SHORTCUTS = 1 / 32, 1 / 4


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
        try:
            self.embedding = model.get_input_embeddings()
            weight = self.embedding.weight
        except (NotImplementedError, AttributeError) as error:
            raise InputError(f"{name} has no table of word-piece embeddings to attribute to.") from error
        self._lookups = [module for module in model.modules() if getattr(module, "weight", None) is weight]
        self.max_pieces = min(self.tokenizer.model_max_length, _positions(model))
        # A model that also reads images keeps the settings for text in a nested configuration.
        self._text_config = config.get_text_config()
        pad_id = getattr(self._text_config, "pad_token_id", None)
        self._pad_id = pad_id if pad_id is not None and 0 <= pad_id < len(weight) else None
        self.pieces_a_pass = PIECES_A_PASS.get(self.device.type, PIECES_A_PASS_ELSEWHERE)
        self.shortcuts: Shortcuts | None = None
        self.padding_share = 0.0
        self._try_padding_and_shortcuts()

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

    def padded(self, texts: Sequence[list[int]]) -> tuple[Any, Any]:
        """Return the texts' ids, padded on the right to one length, and their attention mask."""
        pad_id = self._pad_id
        if pad_id is None:
            # Decoders refuse batches without a padding id. They classify the last piece that is not
            # padding, so any id will do that ends none of these texts.
            pad_id = min(set(range(len(texts) + 1)) - {ids[-1] for ids in texts})
            self._text_config.pad_token_id = self.model.config.pad_token_id = pad_id
        lengths = torch.tensor(list(map(len, texts)), device=self.device)
        width = max(map(len, texts))
        ids = torch.tensor([ids + [pad_id] * (width - len(ids)) for ids in texts], device=self.device)
        return ids, (torch.arange(width, device=self.device) < lengths[:, None]).long()

    @torch.enable_grad()
    def _try_padding_and_shortcuts(self) -> None:
        """Use each only if it leaves a sample's results alone. FNet, for example, has no attention mask."""
        short, long = (self.encode(text.split()).ids for text in ("a", "so it is"))
        if not 0 < len(short) < len(long) <= self.max_pieces:
            return

        def run(*texts: list[int]) -> tuple[Any, Any]:
            embeddings = self.embedding(self.padded(texts)[0]).requires_grad_()
            return self.logits(embeddings, texts), embeddings

        def results(*texts: list[int]) -> tuple[Any, Any]:
            logits, embeddings = run(*texts)
            return logits.detach(), torch.autograd.grad(logits.square().sum(), embeddings)[0]

        together = results(short, long)
        if not _are_close(run(short)[0].detach(), together[0][:1]):
            return
        self.padding_share = PADDING_SHARE
        if self.device.type == "cpu":
            self.shortcuts = Shortcuts(self.model, lambda: run(long)[0])
            if not all(map(_are_close, together, results(short, long))):
                self.shortcuts = None
            elif self.shortcuts.first_only:
                self.padding_share = PADDING_SHARE_WITH_SHORTCUTS

    def in_passes(self, lengths: Sequence[int], run: Callable[[list[int]], list[Any]]) -> list[Any]:
        """Call `run` with the indices of similarly long texts, and return its results in the texts' order.

        When memory runs out, this pass and all later ones are halved.
        """
        waiting = sorted(range(len(lengths)), key=lengths.__getitem__)
        results: dict[int, Any] = {}
        while waiting:
            width = lengths[waiting[-1]]
            spare = self.pieces_a_pass * self.padding_share
            indices = []
            for index in reversed(waiting[-max(1, self.pieces_a_pass // width) :]):
                spare -= width - lengths[index]
                if spare < 0:
                    break
                indices.append(index)
            try:
                results.update(zip(indices, run(indices), strict=True))
            except RuntimeError as error:
                # Only some devices raise torch.OutOfMemoryError, but all say it in one of these ways.
                if "out of memory" not in str(error) and "can't allocate memory" not in str(error):
                    raise
                if len(indices) == 1:
                    raise InputError(
                        f"The memory of the device ({self.device.type}) is too small for this model and a "
                        f"text of {width:,} word pieces. Use shorter texts or a smaller model."
                    ) from None
                self.pieces_a_pass = len(indices) // 2 * width
            else:
                del waiting[-len(indices) :]
        return [results[index] for index in range(len(lengths))]

    def logits(self, embeddings: Any, texts: Sequence[list[int]]) -> Any:
        """Run the model on the texts' ids, with `embeddings` in place of theirs.

        Passing inputs_embeds would not do: some models need the ids to find the position they classify.
        """
        ids, mask = self.padded(texts)
        lookups = 0

        def replace(module: Any, inputs: Any, output: Any) -> Any:
            nonlocal lookups
            # The second look-up is that of a decoder, which reads the text shifted by one piece.
            shift, length = min(lookups, 1), ids.shape[1]
            lookups += 1
            return torch.cat([output[:, :shift], embeddings[:, : length - shift], output[:, length:]], dim=1)

        hooks = [module.register_forward_hook(replace) for module in self._lookups]
        try:
            with self.shortcuts.taken(mask) if self.shortcuts else nullcontext():
                return self.model(input_ids=ids, attention_mask=mask).logits
        finally:
            for hook in hooks:
                hook.remove()


def _are_close(expected: Any, found: Any) -> bool:
    return bool((expected - found).abs().max() <= 1e-4 * expected.abs().max())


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
    positions = getattr(model.config.get_text_config(), "max_position_embeddings", None) or -1
    if positions < 0:
        return 10**9
    # The RoBERTa family starts counting positions after its padding index.
    table = getattr(getattr(model.base_model, "embeddings", None), "position_embeddings", None)
    padding = getattr(table, "padding_idx", None)
    return positions if padding is None else positions - padding - 1
