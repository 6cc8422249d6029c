"""The options that change a recipe. Light to import, so that `--help` is quick."""

from typing import Any, Literal, TypeAlias

from typing_extensions import TypedDict

BackendName: TypeAlias = Literal["fused", "autograd"]
OptionValue: TypeAlias = bool | int | float | str


class ModelOptions(TypedDict, total=False):
    """Changes to the recipe's model.

    Parameters
    ----------
    layers:
        Transformer blocks.
    heads:
        Attention heads in each block.
    width:
        Size of the residual stream.
    log_scaling:
        Multiply attention scores by the logarithm of the query's position.
    dropout:
        Share of activations dropped in training.
    windowed_heads:
        With `hard_alibi` or `nape`, the heads that attend to nearby tokens; by default half.
    entmax:
        Attend by 1.5-entmax, which gives low scores no weight at all, in place of softmax.
    options:
        The own settings of an architecture or a position scheme, as `--model.options.NAME`.
    """

    layers: int
    heads: int
    width: int
    log_scaling: bool
    dropout: float
    windowed_heads: int
    entmax: bool
    options: dict[str, Any]


class TrainingOptions(TypedDict, total=False):
    """Changes to the recipe's training.

    Parameters
    ----------
    batch_size:
        Examples in a step.
    lengths_per_batch:
        Groups in a batch, each of one length.
    learning_rate:
        Peak rate of AdamW.
    muon_rate:
        Peak rate of Muon, for the blocks' matrices. 0 leaves them to AdamW.
    weight_decay:
        Decay of the matrices and embeddings.
    position_decay:
        More decay for the position scheme's matrices, so that only what a task needs of them stays.
    warmup_steps:
        Steps over which the rates rise.
    curriculum:
        Share of the steps over which the longest input grows to the training length.
    check_fit_every:
        Stop once perfect on the training lengths, looking every so many steps. 0 never stops.
    packed:
        Train on full contexts, cut at random from a stream of examples.
    positional_penalty:
        Weight of the regularizer on products of position vectors. Huang et al. use 0.0001.
    window:
        For a Turing Program, the tokens that a model sees at once. With 0 it sees two lines.
    inputs:
        Another distribution of prompts, for training only. `usual` is that of the tests.
    jitter:
        Scale the transformer's attention at random in training, as longer inputs will.
    """

    batch_size: int
    lengths_per_batch: int
    learning_rate: float
    muon_rate: float
    weight_decay: float
    position_decay: float
    warmup_steps: int
    curriculum: float
    check_fit_every: int
    packed: bool
    positional_penalty: float
    window: int
    inputs: str
    jitter: bool
