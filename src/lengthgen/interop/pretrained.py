"""Opening a Hugging Face model by name or folder, without running its code or unpickling."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from lengthgen.core.errors import LengthgenError
from lengthgen.core.extras import import_extra
from lengthgen.core.wording import shorten

_WEIGHTS, _INDEX = "model.safetensors", "model.safetensors.index.json"
_CONTEXT_SETTINGS = ("max_position_embeddings", "max_seq_len", "seq_length", "context_length")
_NO_LIMIT = 10**9
"""A tokenizer that knows no limit states a huge one."""


def is_pretrained(name: str) -> bool:
    """Whether this is such a folder, or an `owner/name` that cannot be meant as a path."""
    path = Path(name)
    if path.exists():
        return (path / "config.json").is_file()
    return bool(re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name)) and not path.parent.is_dir()


class Pretrained:
    """The settings and the tokenizer, which can be checked before any weights are fetched."""

    def __init__(self, name: str) -> None:
        self.name = name
        with self._loading() as transformers:
            self.settings = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, trust_remote_code=False
            )

    @property
    def context(self) -> int | None:
        """The most tokens that the model reads, if it states a limit."""
        text = self.settings.get_text_config()
        stated = [getattr(text, each, None) for each in _CONTEXT_SETTINGS]
        stated.append(self.tokenizer.model_max_length)
        return next((n for n in stated if isinstance(n, int) and 0 < n < _NO_LIMIT), None)

    def weights(self, dtype: torch.dtype | str) -> Any:
        """The causal language model."""
        with self._loading() as transformers, torch.random.fork_rng(devices=[]):
            self._require_safetensors(transformers)
            if getattr(self.settings, "quantization_config", None):
                raise LengthgenError(
                    f"`{self.name}` is quantized, and such weights may fetch code to run them",
                    "load it yourself, and give `eval` a function",
                )
            model, loading = transformers.AutoModelForCausalLM.from_pretrained(
                self.name,
                dtype=dtype,
                trust_remote_code=False,
                use_safetensors=True,
                # A model's own settings may name kernels on the hub here, which are code.
                attn_implementation=None,
                experts_implementation=None,
                output_loading_info=True,
            )
        if loading["missing_keys"]:
            raise LengthgenError(f"`{self.name}` has no weights for {min(loading['missing_keys'])}")
        return model.eval()

    def _require_safetensors(self, transformers: Any) -> None:
        """`use_safetensors` alone lets an index or a setting name a pickle, and asks the hub to
        convert a model that has nothing else."""

        def fetched(file: str) -> str | None:
            try:
                return str(transformers.utils.cached_file(self.name, file) or "") or None
            except OSError:
                return None

        if named := getattr(self.settings, "transformers_weights", None):
            files = [named]
        elif fetched(_WEIGHTS):
            files = [_WEIGHTS]
        elif index := fetched(_INDEX):
            files = list(json.loads(Path(index).read_bytes())["weight_map"].values())
        else:
            files = []
        if not files or not all(each.endswith(".safetensors") for each in files):
            raise LengthgenError(
                f"found no weights of `{self.name}` as safetensors, and a pickle can run code",
                "if you trust it, load it yourself and call `save_pretrained`",
            )
        if fetched("adapter_config.json"):
            raise LengthgenError(
                f"`{self.name}` has an adapter, which is not loaded",
                "merge it into the weights, or give `eval` a function",
            )

    @contextmanager
    def _loading(self) -> Iterator[Any]:
        with quiet_transformers() as transformers:
            try:
                yield transformers
            except LengthgenError:
                raise
            except Exception as error:  # four libraries read the files, each with its own errors
                cause = str(error).strip().partition("\n")[0]
                if "trust_remote_code" in str(error):
                    raise LengthgenError(
                        f"`{shorten(self.name)}` needs code of its own, which is never run",
                        "if you trust it, load it yourself and give `eval` a function",
                    ) from None
                raise LengthgenError(
                    f"cannot load `{shorten(self.name)}`: {shorten(cause, 200)}",
                    "give a model's directory, or a name such as `openai-community/gpt2`",
                ) from None


@contextmanager
def quiet_transformers() -> Iterator[Any]:
    """The library, without the progress bars and remarks that it would print."""
    transformers = import_extra("transformers", "huggingface")
    logging = transformers.utils.logging
    had_bars, verbosity = logging.is_progress_bar_enabled(), logging.get_verbosity()
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    try:
        yield transformers
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
