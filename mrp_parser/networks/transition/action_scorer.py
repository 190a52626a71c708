"""The classifier over actions."""

import torch
from allennlp.common import FromParams
from allennlp.nn import Activation
from torch import Tensor, nn

from mrp_parser.decoders.transition.features import StateFeatures
from mrp_parser.decoders.transition.system import TransitionSystem
from mrp_parser.decoders.transition.trace import Steps
from mrp_parser.networks.tensors import log_softmax_over, masks, on_device


class ActionScorer(nn.Module, FromParams):
    """A feed-forward network from an encoded state to a softmax over the legal macros.

    A macro is legal if its first action is.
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
        self._actions = len(system.actions)
        first_actions = torch.tensor([run[0] for run in system.macros.runs])
        self.first_actions = nn.Buffer(first_actions, persistent=False)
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
        """Log-probabilities of shape (states, macros); illegal ones have minus infinity."""
        hidden = states + self.bias
        if self.features:
            hidden += self.features(on_device(steps.features, states.device))
        legal = masks(steps.legal, self._actions, states.device)[:, self.first_actions]
        return log_softmax_over(self.layers(hidden), legal, self.training)
