"""A transformer that lengthgen trained, for Hugging Face. It needs only torch and transformers.

    tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=True)
    model = AutoModelForCausalLM.from_pretrained(folder, trust_remote_code=True)

It is GPT-2 with two additions. Attention scores may be scaled by the log of the number of tokens
so far. And the position scheme is any mix of three tables: vectors added to the embeddings,
rotations of queries and keys, and biases of the scores by distance.
"""

# mypy: disable-error-code="no-untyped-call"

import math
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import Cache, DynamicCache, GenerationMixin, PreTrainedConfig, PreTrainedModel
from transformers.modeling_outputs import CausalLMOutputWithPast


class LengthgenConfig(PreTrainedConfig):
    model_type = "lengthgen"
    keys_to_ignore_at_inference = ["past_key_values"]  # noqa: RUF012

    def __init__(
        self,
        vocab_size: int = 2,
        hidden_size: int = 64,
        num_hidden_layers: int = 2,
        num_attention_heads: int = 4,
        max_position_embeddings: int = 1024,
        dropout: float = 0.0,
        log_scaling: bool = False,
        token_scale: float = 1.0,
        position_vectors: bool = False,
        rotary_pairs: int = 0,
        distance_buckets: int = 0,
        trainable_positions: bool = False,
        use_cache: bool = True,
        **kwargs: Any,
    ) -> None:
        self.vocab_size = vocab_size
        self.hidden_size = hidden_size
        self.num_hidden_layers = num_hidden_layers
        self.num_attention_heads = num_attention_heads
        self.max_position_embeddings = max_position_embeddings
        self.dropout = dropout
        self.log_scaling = log_scaling
        self.token_scale = token_scale
        self.position_vectors = position_vectors
        self.rotary_pairs = rotary_pairs
        self.distance_buckets = distance_buckets
        self.trainable_positions = trainable_positions
        self.use_cache = use_cache
        super().__init__(**kwargs)


class Positions(nn.Module):
    """The scheme's tables. Those that it does not use are absent."""

    vectors: Tensor  # (positions, width)
    rotations: Tensor  # (positions, pairs, cosine and sine)
    buckets: Tensor  # (distances,)
    biases: Tensor  # (buckets, heads)

    def __init__(self, config: LengthgenConfig) -> None:
        super().__init__()
        self.config = config
        count, table = config.max_position_embeddings, nn.Buffer
        if config.trainable_positions:
            table = nn.Parameter  # type: ignore[assignment]
        if config.position_vectors:
            self.vectors = table(torch.zeros(count, config.hidden_size))
        if config.rotary_pairs:
            self.rotations = nn.Buffer(torch.zeros(count, config.rotary_pairs, 2))
        if config.distance_buckets:
            self.buckets = nn.Buffer(torch.zeros(count, dtype=torch.long))
            self.biases = table(torch.zeros(config.distance_buckets, config.num_attention_heads))

    def embed(self, embedded: Tensor, positions: Tensor) -> Tensor:
        embedded = embedded * self.config.token_scale
        return embedded + self.vectors[positions] if self.config.position_vectors else embedded

    def rotate(self, heads: Tensor, columns: Tensor) -> Tensor:
        """Turn each adjacent pair of coordinates."""
        paired = 2 * self.config.rotary_pairs
        if not paired:
            return heads
        cos, sin = self.rotations[columns][:, None].to(heads).unbind(-1)
        even, odd = heads[..., 0:paired:2], heads[..., 1:paired:2]
        turned = torch.stack([even * cos - odd * sin, even * sin + odd * cos], -1).flatten(-2)
        return torch.cat([turned, heads[..., paired:]], -1)

    def bias(self, distances: Tensor) -> Tensor | float:
        if not self.config.distance_buckets:
            return 0.0
        return self.biases[self.buckets[distances]].movedim(3, 1)  # (rows, heads, queries, keys)


@dataclass
class Layout:
    """Where the tokens are, with padding left out of the count."""

    columns: Tensor  # (rows, queries): how many tokens come before
    distances: Tensor  # (rows, queries, keys)
    visible: Tensor  # (rows, 1, queries, keys)

    @classmethod
    def of(cls, attention_mask: Tensor, queries: int) -> "Layout":
        columns = (attention_mask.long().cumsum(1) - 1).clamp(min=0)
        slots = torch.arange(attention_mask.shape[1], device=attention_mask.device)
        back = slots[-queries:, None] - slots
        # Padding sees itself, so that no softmax is over nothing.
        visible = ((back > 0) & attention_mask[:, None].bool()) | (back == 0)
        distances = (columns[:, -queries:, None] - columns[:, None]).clamp(min=0)
        return cls(columns[:, -queries:], distances, visible[:, None])


class Attention(nn.Module):
    def __init__(self, config: LengthgenConfig, layer: int) -> None:
        super().__init__()
        self.config, self.layer = config, layer
        self.query = nn.Linear(config.hidden_size, config.hidden_size)
        self.key = nn.Linear(config.hidden_size, config.hidden_size)
        self.value = nn.Linear(config.hidden_size, config.hidden_size)
        self.output = nn.Linear(config.hidden_size, config.hidden_size)
        self.dropout = nn.Dropout(config.dropout)

    def forward(
        self, stream: Tensor, positions: Positions, layout: Layout, cache: Cache | None
    ) -> tuple[Tensor, Tensor]:
        """What the heads write, and their attention weights."""
        query, key, value = (  # (rows, heads, tokens, head width)
            linear(stream).unflatten(2, (self.config.num_attention_heads, -1)).transpose(1, 2)
            for linear in (self.query, self.key, self.value)
        )
        if self.config.log_scaling:
            query = query * layout.columns.float().log1p().to(query)[:, None, :, None]
        query, key = (positions.rotate(each, layout.columns) for each in (query, key))
        if cache is not None:
            key, value = cache.update(key, value, self.layer)
        scores = query @ key.mT / math.sqrt(query.shape[-1])
        scores = scores + positions.bias(layout.distances)
        weights = scores.masked_fill(~layout.visible, -math.inf).float().softmax(-1).to(value)
        mixed = self.dropout(weights) @ value
        return self.output(mixed.transpose(1, 2).flatten(2)), weights


class Block(nn.Module):
    def __init__(self, config: LengthgenConfig, layer: int) -> None:
        super().__init__()
        self.attention_norm = nn.LayerNorm(config.hidden_size)
        self.attention = Attention(config, layer)
        self.mlp_norm = nn.LayerNorm(config.hidden_size)
        self.mlp_in = nn.Linear(config.hidden_size, 4 * config.hidden_size)
        self.mlp_out = nn.Linear(4 * config.hidden_size, config.hidden_size)
        self.dropout = nn.Dropout(config.dropout)

    def forward(
        self, stream: Tensor, positions: Positions, layout: Layout, cache: Cache | None
    ) -> tuple[Tensor, Tensor]:
        attended, weights = self.attention(self.attention_norm(stream), positions, layout, cache)
        stream = stream + self.dropout(attended)
        written = self.mlp_out(functional.gelu(self.mlp_in(self.mlp_norm(stream))))
        return stream + self.dropout(written), weights


class LengthgenForCausalLM(PreTrainedModel, GenerationMixin):
    config_class = LengthgenConfig
    _input_embed_layer = "embedding"

    def __init__(self, config: LengthgenConfig) -> None:
        super().__init__(config)
        self.embedding = nn.Embedding(config.vocab_size, config.hidden_size)
        self.positions = Positions(config)
        self.dropout = nn.Dropout(config.dropout)
        self.blocks = nn.ModuleList(Block(config, n) for n in range(config.num_hidden_layers))
        self.final_norm = nn.LayerNorm(config.hidden_size)
        self.post_init()

    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        position_ids: Tensor | None = None,
        past_key_values: Cache | None = None,
        inputs_embeds: Tensor | None = None,
        labels: Tensor | None = None,
        use_cache: bool | None = None,
        output_attentions: bool = False,
        output_hidden_states: bool = False,
        return_dict: bool | None = None,
        **loss_options: Any,
    ) -> Any:
        """As for any causal model. `position_ids` choose the position vectors, and nothing else."""
        embedded = self.embedding(input_ids) if inputs_embeds is None else inputs_embeds
        cache = past_key_values
        if cache is None and (self.config.use_cache if use_cache is None else use_cache):
            cache = DynamicCache()
        rows, queries, _ = embedded.shape
        keys = queries + (0 if cache is None else cache.get_seq_length())
        if attention_mask is None:
            if position_ids is not None and (position_ids.diff() < 0).any():
                raise ValueError("a row holds one sequence: pad them, rather than pack them")
            attention_mask = torch.ones(rows, keys, device=embedded.device)
        if attention_mask.shape != (rows, keys):
            raise ValueError(f"`attention_mask` must have the shape {(rows, keys)}")
        layout = Layout.of(attention_mask, queries)
        if layout.columns.max() >= (limit := self.config.max_position_embeddings):
            raise ValueError(f"the input is longer than the model's {limit} positions")

        at = layout.columns if position_ids is None else position_ids
        streams, attentions = [self.dropout(self.positions.embed(embedded, at))], []
        for block in self.blocks:
            stream, weights = block(streams[-1], self.positions, layout, cache)
            streams.append(stream)
            if output_attentions:
                attentions.append(weights)
        streams[-1] = self.final_norm(streams[-1])
        logits = functional.linear(streams[-1], self.embedding.weight)

        output: dict[str, Any] = {"logits": logits, "past_key_values": cache}
        if labels is not None:
            output["loss"] = self.loss_function(logits, labels, logits.shape[-1], **loss_options)
        if output_hidden_states:
            output["hidden_states"] = tuple(streams)
        if output_attentions:
            output["attentions"] = tuple(attentions)
        result = CausalLMOutputWithPast(**output)
        return result.to_tuple() if return_dict is False else result
