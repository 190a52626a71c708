"""The classifier over actions."""

from collections.abc import Mapping

import torch
from allennlp.common import FromParams
from allennlp.nn import Activation
from torch import Tensor, nn

from mrp_parser.decoders.transition.features import StateFeatures
from mrp_parser.decoders.transition.system import TransitionSystem
from mrp_parser.decoders.transition.trace import Steps
from mrp_parser.networks.growth import Growing, Rows
from mrp_parser.networks.tensors import on_device


class ActionScorer(nn.Module, FromParams, Growing):
    """A feed-forward network from an encoded state to a score for each macro.

    The state encoder's output is its first hidden layer, before the activation.

    # Parameters

    hidden_dim, num_layers, activation, dropout : the hidden layers.
    state_features : whether embeddings of `StateFeatures` are added to the first layer.
    """

    def __init__(
        self,
        system: TransitionSystem,
        hidden_dim: int = 256,
        num_layers: int = 2,
        activation: str = "relu",
        dropout: float = 0.0,
        state_features: bool = True,
    ) -> None:
        super().__init__()
        self.hidden_dim = hidden_dim
        self._system = system
        self.bias = nn.Parameter(torch.zeros(hidden_dim))
        self.features = None
        if state_features:
            self.features = nn.EmbeddingBag(StateFeatures(system).size, hidden_dim, mode="sum")
            nn.init.normal_(self.features.weight, std=0.1)
        self.layers = nn.Sequential()
        for width in [hidden_dim] * (num_layers - 1) + [len(system.macros)]:
            self.layers.extend([Activation.by_name(activation)(), nn.Dropout(dropout)])
            self.layers.append(nn.Linear(hidden_dim, width))

    def forward(self, states: Tensor, steps: Steps) -> Tensor:
        """Scores of shape (states, macros), for the illegal macros too."""
        hidden = states + self.bias
        if self.features:
            hidden += self.features(on_device(steps.features, states.device))
        scores: Tensor = self.layers(hidden)
        return scores

    def rows(self) -> Mapping[nn.Module, Rows]:
        rows = {self.layers[-1]: Rows(self._system.macro_names, like=self._system.variants)}
        if self.features:
            # New kinds and roles come last in their slots.
            slots = StateFeatures(self._system).slot_rows.items()
            values = [(slot, value) for slot, own in slots for value in range(len(own))]
            rows[self.features] = Rows(values)
        return rows
