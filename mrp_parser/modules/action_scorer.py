"""The classifier over actions."""

from collections.abc import Sequence

from allennlp.common import FromParams
from allennlp.nn import Activation
from torch import Tensor, nn

from mrp_parser.modules.tensors import columns, log_softmax_over
from mrp_parser.transitions.features import StateFeatures
from mrp_parser.transitions.state import State
from mrp_parser.transitions.system import ActionSet, TransitionSystem


class ActionScorer(nn.Module, FromParams):
    """A feed-forward network from an encoded state to a softmax over the legal actions.

    # Parameters

    hidden_dim, num_layers, activation, dropout : the hidden layers.
    state_features : whether embeddings of `StateFeatures` are added to the first layer.
    """

    def __init__(
        self,
        input_dim: int,
        system: TransitionSystem,
        hidden_dim: int = 256,
        num_layers: int = 2,
        activation: str = "relu",
        dropout: float = 0.0,
        state_features: bool = True,
    ) -> None:
        super().__init__()
        self.first = nn.Linear(input_dim, hidden_dim)
        self.features = StateFeatures(system) if state_features else None
        if self.features:
            self.feature_weights = nn.EmbeddingBag(self.features.size, hidden_dim, mode="sum")
            nn.init.normal_(self.feature_weights.weight, std=0.1)
        self.rest = nn.Sequential()
        for width in [hidden_dim] * (num_layers - 1) + [len(system.actions)]:
            self.rest.extend([Activation.by_name(activation)(), nn.Dropout(dropout)])
            self.rest.append(nn.Linear(hidden_dim, width))

    def describe(self, state: State) -> list[int]:
        """What `forward` needs to know of a state, besides its vector."""
        return self.features(state) if self.features else []

    def forward(
        self, states: Tensor, descriptions: Sequence[list[int]], legal: Sequence[ActionSet]
    ) -> Tensor:
        """Log-probabilities of shape (states, actions); illegal actions have minus infinity."""
        hidden = self.first(states)
        if self.features:
            hidden = hidden + self.feature_weights(columns(descriptions, states.device).T)
        return log_softmax_over(self.rest(hidden), legal, self.training)
