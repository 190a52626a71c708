"""Word vectors from a Hugging Face encoder. `WordPieceIndexer` prepares its input."""

import torch
from allennlp.modules import ScalarMix, TokenEmbedder
from overrides import overrides
from torch import Tensor, nn
from transformers import AutoModel

from mrp_parser.errors import MrpParserError


@TokenEmbedder.register("mrp_transformer")
class TransformerWordEmbedder(TokenEmbedder):
    """A word's vector is the mean of the pieces that the indexer assigns to it.

    # Parameters

    model_name : a model on the Hugging Face hub, or a folder.
    train_parameters : fine-tune the encoder. A frozen one also runs without dropout.
    train_embeddings : fine-tune its piece embeddings too. They are half of a small encoder's
        parameters, and a treebank touches few of them.
    layer_mix : use a learned mixture of all layers in place of the last.
    dropout : replaces the rate inside the encoder.
    """

    def __init__(
        self,
        model_name: str,
        train_parameters: bool = True,
        train_embeddings: bool = True,
        layer_mix: bool = False,
        dropout: float | None = None,
    ) -> None:
        super().__init__()
        try:
            self.encoder = AutoModel.from_pretrained(model_name, dtype=torch.float32)
        except (OSError, ValueError) as error:
            raise MrpParserError(f"cannot load the encoder {model_name!r}: {error}") from None
        if hasattr(self.encoder, "pooler"):
            self.encoder.pooler = (
                None  # it would get no gradient, which stalls distributed training
            )
        self._frozen = not train_parameters
        self.encoder.requires_grad_(train_parameters)
        self.encoder.get_input_embeddings().requires_grad_(train_parameters and train_embeddings)
        if dropout is not None:
            for module in self.encoder.modules():
                if isinstance(module, nn.Dropout):
                    module.p = dropout
        self.mix = ScalarMix(self.encoder.config.num_hidden_layers) if layer_mix else None

    @overrides
    def get_output_dim(self) -> int:
        return int(self.encoder.config.hidden_size)

    def train(self, mode: bool = True) -> "TransformerWordEmbedder":
        super().train(mode)
        self.encoder.train(mode and not self._frozen)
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
        used = positions.reshape(-1, width)[:, 0] > 0
        pieces, positions, slots = (t.reshape(-1, width)[used] for t in (pieces, positions, slots))

        encoded = self.encoder(
            input_ids=pieces, attention_mask=positions > 0, output_hidden_states=bool(self.mix)
        )
        vectors = self.mix(encoded.hidden_states[1:]) if self.mix else encoded.last_hidden_state

        slots, size = slots.flatten(), sentences * (words + 1)
        sums = vectors.new_zeros(size, vectors.size(2)).index_add(0, slots, vectors.flatten(0, 1))
        means: Tensor = sums / slots.bincount(minlength=size).clamp(min=1).unsqueeze(1)
        return means.view(sentences, words + 1, -1)[:, 1:]  # slot 0 gathers what no word owns
