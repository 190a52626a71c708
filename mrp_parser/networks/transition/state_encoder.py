"""The interface behind `model.state_encoder`."""

from abc import ABC, abstractmethod
from typing import Any

from allennlp.common import Registrable
from torch import Tensor, nn

from mrp_parser.decoders.transition.trace import Steps
from mrp_parser.networks.growth import Growing
from mrp_parser.networks.tensors import Words


class StateEncoder(nn.Module, Registrable, Growing, ABC):
    """Turns states into vectors in two ways, which must agree.

    The model passes the constructor `input_dim` and `output_dim`, the widths of a word's and
    of a state's vector, and `system`, the transition system. For fine-tuning with new labels,
    `rows` must name the rows of any layer whose size depends on the system.
    """

    # Whether the trace must renew a node's element whenever an action adds to the node.
    composing: bool = False

    @abstractmethod
    def forward(self, words: Words, steps: Steps) -> Tensor:
        """All states of whole derivations, traced one after another: (states, output_dim)."""

    @abstractmethod
    def start(self, words: Words) -> Any:
        """What `step` keeps for a batch. It is indexed by the trace's numbers, never by rows."""

    @abstractmethod
    def step(self, memory: Any, steps: Steps) -> Tensor:
        """The next state of each parse that is still running: (states, output_dim)."""
