"""Opening a Hugging Face model by name or folder, without running its code or unpickling."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from lengthgen.core.errors import LengthgenError, RunFailedError
from lengthgen.core.extras import import_extra
from lengthgen.core.wording import shorten
from lengthgen.results.storage import require_version

OWN_MODEL_FILE = Path(__file__).with_name("modeling_lengthgen.py")
"""`export` copies it beside the weights. We load them with this one, and never with the copy."""
OWN_MODEL_VERSION = 1

_WEIGHTS, _INDEX = "model.safetensors", "model.safetensors.index.json"
_TOKENIZERS = ("*token*", "vocab*", "*.model")
_CONTEXT_SETTINGS = ("max_position_embeddings", "max_seq_len", "seq_length", "context_length")
_NO_LIMIT = 10**9
"""A tokenizer that knows no limit states a huge one."""


def is_pretrained(name: str) -> bool:
    """Whether this is such a folder, or an `owner/name` that cannot be meant as a path."""
    path = Path(name)
    if path.exists():
        return (path / "config.json").is_file()
    return bool(re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name)) and not path.parent.is_dir()


def code_digest(path: Path) -> str:
    """Git may change line ends."""
    return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()


class Pretrained:
    """The settings and the tokenizer, which can be checked before any weights are fetched."""

    def __init__(self, name: str) -> None:
        self.name = name
        with self._loading() as transformers:
            settings_class, self._model_class = self._classes(transformers)
            self.settings = settings_class.from_pretrained(name, trust_remote_code=False)
            self.tokenizer: Any = None  # a model that was trained on `lengthgen.dataset` needs none
            if not Path(name).is_dir() or any(any(Path(name).glob(each)) for each in _TOKENIZERS):
                self.tokenizer = transformers.AutoTokenizer.from_pretrained(
                    name, config=self.settings, trust_remote_code=False
                )

    def _classes(self, transformers: Any) -> tuple[Any, Any]:
        """Ours are not registered with the library, which would change the caller's own loading."""
        from lengthgen.interop.modeling_lengthgen import LengthgenConfig, LengthgenForCausalLM

        stated, _ = transformers.PreTrainedConfig.get_config_dict(self.name)
        if stated.get("model_type") != LengthgenConfig.model_type:
            return transformers.AutoConfig, transformers.AutoModelForCausalLM
        require_version(Path(self.name), stated.get("format_version"), OWN_MODEL_VERSION)
        copy = transformers.utils.cached_file(
            self.name, OWN_MODEL_FILE.name, _raise_exceptions_for_missing_entries=False
        )
        if copy and code_digest(Path(copy)) != stated.get("code_sha256"):
            raise LengthgenError(
                f"the {OWN_MODEL_FILE.name} of `{self.name}` was edited, and a model's own code "
                "is never run",
                "if you trust it, load it yourself and give `eval` a function",
            )
        return LengthgenConfig, LengthgenForCausalLM

    @property
    def context(self) -> int | None:
        """The most tokens that the model reads, if it states a limit."""
        text = self.settings.get_text_config()
        stated = [getattr(text, each, None) for each in _CONTEXT_SETTINGS]
        stated.append(getattr(self.tokenizer, "model_max_length", None))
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
            model, loading = self._model_class.from_pretrained(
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

        unanswered = []

        def fetched(file: str) -> str | None:
            try:
                return str(transformers.utils.cached_file(self.name, file) or "") or None
            except OSError as error:
                if error.__cause__ or error.errno:  # a file that is merely absent has neither
                    unanswered.append(error)
                return None

        if named := getattr(self.settings, "transformers_weights", None):
            files = [named]
        elif fetched(_WEIGHTS):
            files = [_WEIGHTS]
        elif index := fetched(_INDEX):
            files = list(json.loads(Path(index).read_bytes())["weight_map"].values())
        elif unanswered:
            raise unanswered[0]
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
                raise _explained(error, shorten(self.name)) from None


def _explained(error: BaseException, name: str) -> LengthgenError:
    """transformers wraps the hub's errors in `OSError`, often with a guess at the cause."""
    if "trust_remote_code" in str(error):
        return LengthgenError(
            f"`{name}` needs code of its own, which is never run",
            "if you trust it, load it yourself and give `eval` a function",
        )
    hub = import_extra("huggingface_hub.errors", "huggingface")
    chain = [error]
    while chain[-1].__cause__:
        chain.append(chain[-1].__cause__)
    for cause in chain:
        if isinstance(cause, hub.GatedRepoError):
            return LengthgenError(
                f"`{name}` is gated",
                "ask for access on its page of the hub, and run `hf auth login`",
            )
        if isinstance(cause, hub.RepositoryNotFoundError):
            return LengthgenError(
                f"`{name}` is no directory, and the hub has no such model that you may see",
                "check the name; for a private model, run `hf auth login`",
            )
        if isinstance(cause, hub.HfHubHTTPError) and not isinstance(cause, hub.EntryNotFoundError):
            status = cause.response.status_code
            return RunFailedError(
                f"cannot fetch `{name}`: the hub answered {status} {cause.response.reason_phrase}",
                "run `hf auth login`" if status in (401, 403) else "try again later",
            )
    if any(isinstance(cause, hub.LocalEntryNotFoundError) for cause in chain):
        return RunFailedError(
            f"cannot reach the hub, and `{name}` is not all in its cache: {_first_line(chain[-1])}",
            "check the network and HF_HUB_OFFLINE, or give a model's directory",
        )
    return LengthgenError(
        f"cannot load `{name}`: {_first_line(error)}",
        "give a model's directory, or a name such as `openai-community/gpt2`",
    )


def _first_line(error: BaseException) -> str:
    return shorten(str(error).strip().partition("\n")[0], 200)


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
