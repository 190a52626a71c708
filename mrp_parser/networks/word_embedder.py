"""Word vectors from a Hugging Face encoder. `WordPieceIndexer` prepares its input."""

from collections.abc import Iterator
from pathlib import Path

import torch
from allennlp.modules import ScalarMix, TokenEmbedder
from overrides import overrides
from torch import Tensor, nn

from mrp_parser.errors import MrpParserError
from mrp_parser.networks.pretrained import build_encoder, fetch_encoder, fetch_mask_piece

# Pieces in one call of the encoder. A CPU is fastest when the activations stay in its cache.
_CPU_PIECES, _MOST_PIECES = 768, 32768


@TokenEmbedder.register("mrp_transformer")
class TransformerWordEmbedder(TokenEmbedder):
    """A word's vector is the mean of the pieces that the indexer assigns to it.

    # Parameters

    model_name : a model on the Hugging Face hub, or a folder.
    train_parameters : fine-tune the encoder. A frozen one also runs without dropout.
    train_embeddings : fine-tune its piece embeddings too. They are half of a small encoder's
        parameters, and a treebank touches few of them.
    layers : keep only so many of its layers, from the first on.
    layer_mix : use a learned mixture of all layers in place of the last.
    dropout : replaces the rate inside the encoder.
    masking : the share of pieces that training hides behind the mask token, so that a small
        treebank cannot be learned by heart.
    saved : set when an archive is loaded, to the folder that stands in for `model_name`.
    """

    def __init__(
        self,
        model_name: str,
        train_parameters: bool = True,
        train_embeddings: bool = True,
        layers: int | None = None,
        layer_mix: bool = False,
        dropout: float | None = None,
        masking: float = 0.0,
        saved: str | None = None,
    ) -> None:
        super().__init__()
        if not 0 <= masking < 1:
            raise MrpParserError(f"masking is a share from 0 to below 1, not {masking}")
        self.encoder = (
            build_encoder(Path(saved), layers) if saved else fetch_encoder(model_name, layers)
        )
        if hasattr(self.encoder, "pooler"):
            # Its output is never used.
            self.encoder.pooler = None
        self._frozen = not train_parameters
        self._attention = self.encoder.config._attn_implementation
        self.encoder.requires_grad_(train_parameters)
        self.encoder.get_input_embeddings().requires_grad_(train_parameters and train_embeddings)
        if dropout is not None:
            for module in self.encoder.modules():
                if isinstance(module, nn.Dropout):
                    module.p = dropout
        self.mix = ScalarMix(self.encoder.config.num_hidden_layers) if layer_mix else None
        self._masking = masking
        if masking:
            # An archive has it among its weights, for fine-tuning.
            self.mask_piece = nn.Buffer(torch.tensor(0 if saved else fetch_mask_piece(model_name)))

    @overrides
    def get_output_dim(self) -> int:
        return int(self.encoder.config.hidden_size)

    def train(self, mode: bool = True) -> "TransformerWordEmbedder":
        super().train(mode)
        self.encoder.train(mode and not self._frozen)
        # In bfloat16, the fused kernel's backward pass takes a fifth of a CPU's training time.
        self.encoder.set_attn_implementation("eager" if mode else self._attention)
        return self

    def forward(self, pieces: Tensor, positions: Tensor, owners: Tensor, mask: Tensor) -> Tensor:
        """From (sentences, pieces) to (sentences, words, output_dim); see the indexer."""
        sentences, words = mask.shape
        # All windows of a sentence but its last are full, so they fold into rows.
        width = int(positions.max())
        pieces, positions, owners = (
            nn.functional.pad(tensor, (0, -tensor.size(1) % width))
            for tensor in (pieces, positions, owners)
        )
        slots = owners + (words + 1) * torch.arange(sentences, device=owners.device).unsqueeze(1)
        pieces, positions, slots = (t.reshape(-1, width) for t in (pieces, positions, slots))
        if self.training and self._masking:
            pieces = self._masked(pieces, positions)
        lengths, order = positions.amax(dim=1).sort(descending=True, stable=True)

        def encoded() -> Iterator[tuple[Tensor, Tensor]]:
            budget = _CPU_PIECES if pieces.is_cpu and not self.training else _MOST_PIECES
            for group, length in _groups(lengths.tolist(), budget):
                ids, places, own = (t[order[group], :length] for t in (pieces, positions, slots))
                yield self.encode(ids, places > 0).flatten(0, 1).float(), own.flatten()

        vectors, vector_slots = map(torch.cat, zip(*encoded(), strict=True))
        return word_means(vectors, vector_slots, mask)

    def _masked(self, pieces: Tensor, positions: Tensor) -> Tensor:
        """The first and the last piece of a window are special ones, and stay."""
        is_inner = (positions > 1) & (positions < positions.amax(dim=1, keepdim=True))
        is_drawn = torch.rand(pieces.shape, device=pieces.device) < self._masking
        return self.mask_piece.where(is_inner & is_drawn, pieces)

    def encode(self, pieces: Tensor, mask: Tensor | None = None) -> Tensor:
        """From (windows, pieces) to (windows, pieces, output_dim)."""
        # XLNet cannot take a mask of booleans.
        ones = None if mask is None else mask.long()
        encoded = self.encoder(
            input_ids=pieces, attention_mask=ones, output_hidden_states=bool(self.mix)
        )
        mixed: Tensor = self.mix(encoded.hidden_states[1:]) if self.mix else encoded[0]
        return mixed


def word_means(vectors: Tensor, slots: Tensor, mask: Tensor) -> Tensor:
    """From (pieces, width) to (sentences, words, width).

    Each sentence has a slot for what no word owns, and then one for each word.
    """
    sentences, words = mask.shape
    size = sentences * (words + 1)
    sums = vectors.new_zeros(size, vectors.size(1)).index_add(0, slots, vectors)
    counts = vectors.new_zeros(size).index_add(0, slots, vectors.new_ones(slots.shape))
    means = sums / counts.clamp(min=1).unsqueeze(1)
    return means.view(sentences, words + 1, vectors.size(1))[:, 1:]


def _groups(lengths: list[int], budget: int) -> Iterator[tuple[slice, int]]:
    """Cut windows, longest first, into groups of about `budget` pieces. Empty ones are left out."""
    start, end = 0, len(lengths) - lengths.count(0)
    while start < end:
        stop = min(start + max(budget // lengths[start], 1), end)
        yield slice(start, stop), lengths[start]
        start = stop
