"""A BiLSTM over word vectors, built to pass their signal on from the first update."""

from allennlp.modules import Seq2SeqEncoder
from allennlp.modules.seq2seq_encoders import LstmSeq2SeqEncoder
from overrides import overrides
from torch import Tensor, nn


@Seq2SeqEncoder.register("mrp_residual_bilstm")
class ResidualBiLstm(Seq2SeqEncoder):
    """Adds a BiLSTM's output to a projection of its input, and normalises the sum.

    A fresh LSTM's outputs are small, and a stack LSTM on top shrinks them again, so
    without the shortcut the parser long sees little of the words.
    """

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.lstm = LstmSeq2SeqEncoder(input_size, hidden_size, bidirectional=True)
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
        outputs: Tensor = self.norm(self.lstm(inputs, mask) + self.shortcut(inputs))
        return outputs
