"""A BiLSTM over word vectors, built to pass their signal on from the first update."""

import torch
from allennlp.modules import Seq2SeqEncoder
from overrides import overrides
from torch import Tensor, nn

# oneDNN compiles and keeps a kernel for each shape, so parsing rounds the shapes up.
_SHAPE_STEP = 8


@Seq2SeqEncoder.register("mrp_residual_bilstm")
class ResidualBiLstm(Seq2SeqEncoder):
    """Adds a BiLSTM's output to a projection of its input, and normalises the sum.

    A fresh LSTM's outputs are small, and a stack LSTM on top shrinks them again, so
    without the shortcut the parser long sees little of the words.
    """

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        # One bidirectional LSTM would need packed sequences, which are slow on a CPU.
        self.rightward = nn.LSTM(input_size, hidden_size, batch_first=True)
        self.leftward = nn.LSTM(input_size, hidden_size, batch_first=True)
        self.shortcut = nn.Linear(input_size, 2 * hidden_size, bias=False)
        self.norm = nn.LayerNorm(2 * hidden_size)

    @overrides
    def get_input_dim(self) -> int:
        return self.shortcut.in_features

    @overrides
    def get_output_dim(self) -> int:
        return self.shortcut.out_features

    @overrides
    def is_bidirectional(self) -> bool:
        return True

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        places = torch.arange(mask.numel(), device=mask.device).view_as(mask)
        # Each sentence's words in reverse, and its padding where it was.
        mirrored = (2 * places[:, :1] + mask.sum(1, keepdim=True) - 1 - places).where(mask, places)

        def mirror(vectors: Tensor) -> Tensor:
            return vectors.flatten(0, 1).index_select(0, mirrored.flatten()).view_as(vectors)

        both = self._run(self.rightward, inputs), mirror(self._run(self.leftward, mirror(inputs)))
        outputs: Tensor = self.norm(torch.cat(both, dim=2) + self.shortcut(inputs))
        return outputs

    def _run(self, lstm: nn.LSTM, inputs: Tensor) -> Tensor:
        sentences, words, _ = inputs.shape
        if not self.training and sentences > _SHAPE_STEP:
            padding = 0, 0, 0, -words % _SHAPE_STEP, 0, -sentences % _SHAPE_STEP
            inputs = nn.functional.pad(inputs, padding)
        outputs: Tensor = lstm(inputs)[0]
        return outputs[:sentences, :words]
