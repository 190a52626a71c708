"""Stack LSTMs (Dyer et al. 2015) over the stack, the list, the buffer and the history.

A push is one LSTM step from the cell beneath, and a pop uncovers that cell. The trace
sorts the pushes of a whole batch into waves, and each wave is one call per structure.
Without composition there are as many waves as the deepest structure has items, however
long the derivations are. With it, a node depends on earlier outputs, and waves follow
the steps.
"""

from dataclasses import dataclass

import torch
from overrides import overrides
from torch import Tensor, nn

from mrp_parser.modules.recurrence import SharedWeights, Table
from mrp_parser.modules.state_encoders.cells import StackCell
from mrp_parser.modules.state_encoders.state_encoder import StateEncoder
from mrp_parser.modules.tensors import columns
from mrp_parser.transitions.system import TransitionSystem
from mrp_parser.transitions.trace import Cell, Item, Steps, Wave

_STRUCTURES = 4  # in the order of `Tops`
_HISTORY = 3


@dataclass
class StackLstmMemory:
    device: torch.device
    items: Table
    hidden: list[Table]  # for each structure, by cell
    cell: list[Table]
    linear: SharedWeights
    # One mask per sentence: (stack, list or buffer; sentences; recurrent and between layers)
    dropout: Tensor | None


@StateEncoder.register("stack_lstm")
class StackLstm(StateEncoder):
    """A state is the top layer's output at the top of each structure, concatenated.

    # Parameters

    hidden_dim, num_layers : the size of all four LSTMs.
    embedding_dim : the width of action and node kind embeddings.
    highway : whether the cells of stack, list and buffer have highway gates.
    composition : whether a node's vector is computed anew, from the state, by each action
        that adds to the node. Otherwise it comes once from its first word and its kind.
    dropout : recurrent and between layers.
    """

    def __init__(
        self,
        input_dim: int,
        system: TransitionSystem,
        hidden_dim: int = 160,
        num_layers: int = 1,
        embedding_dim: int = 50,
        highway: bool = False,
        composition: bool = False,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self.composing = composition
        self.hidden_dim = hidden_dim
        self.num_layers = num_layers
        self.dropout = dropout
        self.actions = nn.Embedding(len(system.actions), embedding_dim)
        self.kinds = nn.Embedding(len(system.kinds), embedding_dim)
        read = _STRUCTURES * hidden_dim + embedding_dim if composition else input_dim
        self.node = nn.Linear(read + embedding_dim, input_dim)
        if composition:
            # Composing starts out keeping the node as it is, or nothing of its word would
            # survive the several compositions that each node goes through.
            weight = self.node.weight.detach().mul_(0.5)
            weight[:, :hidden_dim] = torch.eye(input_dim, hidden_dim)
        self.cells = nn.ModuleList(
            StackCell(input_dim, hidden_dim, num_layers, highway) for _ in range(_HISTORY)
        )
        self.empty = nn.Parameter(torch.zeros(_HISTORY, 1, num_layers * hidden_dim))
        # The history is never popped, so torch's own LSTM can run all of it in one call.
        self.history = nn.LSTM(
            embedding_dim, hidden_dim, num_layers, dropout=dropout if num_layers > 1 else 0.0
        )

    @overrides
    def get_output_dim(self) -> int:
        return _STRUCTURES * self.hidden_dim

    @overrides
    def forward(self, words: Tensor, steps: Steps) -> Tensor:
        memory = self.start(words)
        if steps.history:
            self._run_histories(memory, steps.history)
        return self._summarize(memory, steps)

    @overrides
    def start(self, words: Tensor) -> StackLstmMemory:
        zeros = words.new_zeros(1, self.num_layers * self.hidden_dim)
        dropout = None
        if self.training and self.dropout:
            width = (2 * self.num_layers - 1) * self.hidden_dim
            dropout = nn.functional.dropout(
                words.new_ones(_HISTORY, len(words), width), self.dropout
            )
        return StackLstmMemory(
            device=words.device,
            items=Table(words.flatten(0, 1)),
            hidden=[Table(empty) for empty in (*self.empty, zeros)],
            cell=[Table(zeros) for _ in range(_STRUCTURES)],
            linear=SharedWeights(),
            dropout=dropout,
        )

    @overrides(check_signature=False)
    def step(self, memory: StackLstmMemory, steps: Steps) -> Tensor:
        if steps.history:
            self._extend_histories(memory, steps.history)
        return self._summarize(memory, steps)

    def _summarize(self, memory: StackLstmMemory, steps: Steps) -> Tensor:
        for wave in steps.waves:
            self._run_wave(memory, wave)
        return torch.cat(self._outputs(memory, columns(steps.states, memory.device)), dim=1)

    def _outputs(self, memory: StackLstmMemory, tops: Tensor) -> list[Tensor]:
        """From cells (structures, states) to a (states, hidden_dim) for each structure."""
        pairs = zip(memory.hidden, tops, strict=True)
        return [table.read(cells)[:, -self.hidden_dim :] for table, cells in pairs]

    def _run_wave(self, memory: StackLstmMemory, wave: Wave) -> None:
        if wave.items:
            self._make_items(memory, wave.items)
        for structure, cells in enumerate(wave.cells):
            if cells:
                self._push(memory, structure, cells)

    def _make_items(self, memory: StackLstmMemory, items: list[Item]) -> None:
        table = columns(items, memory.device)
        ids, words, kinds, actions, on_stack = table[:5]
        if self.composing:
            stack, parked, buffer, history = self._outputs(memory, table[5:])
            # The side that holds the node comes first, so one layer serves both directions.
            is_s0 = on_stack.bool().unsqueeze(1)
            own, other = stack.where(is_s0, buffer), buffer.where(is_s0, stack)
            parts = [own, other, parked, history, self.actions(actions)]
        else:
            parts = [memory.items.read(words)]
        vectors = memory.linear(self.node, torch.cat([*parts, self.kinds(kinds)], dim=1))
        memory.items.write(ids, vectors.tanh(), items[-1].id)

    def _push(self, memory: StackLstmMemory, structure: int, cells: list[Cell]) -> None:
        ids, parents, items, sentences = columns(cells, memory.device)
        tables = memory.hidden[structure], memory.cell[structure]
        dropout = None
        if memory.dropout is not None:
            masks = memory.dropout[structure, sentences]
            dropout = masks.tensor_split([self.num_layers * self.hidden_dim], dim=1)
        beneath = [table.read(parents) for table in tables]
        pushed = self.cells[structure](memory.items.read(items), *beneath, dropout, memory.linear)
        for table, values in zip(tables, pushed, strict=True):
            table.write(ids, values, cells[-1].id)

    def _run_histories(self, memory: StackLstmMemory, history: list[Cell]) -> None:
        ids, parents, actions, _ = columns(history, memory.device)
        is_first = parents == 0
        derivation = is_first.cumsum(0) - 1
        time = ids - ids[is_first][derivation]
        padded = actions.new_zeros(int(time.max()) + 1, int(derivation[-1]) + 1)
        padded[time, derivation] = actions
        outputs, _ = self.history(self.actions(padded))  # (time, derivations, hidden_dim)
        outputs = outputs.flatten(0, 1).index_select(0, time * padded.size(1) + derivation)
        # Nothing is pushed onto these cells later, so only the top layer is needed.
        outputs = nn.functional.pad(outputs, ((self.num_layers - 1) * self.hidden_dim, 0))
        memory.hidden[_HISTORY].write(ids, outputs, history[-1].id)

    def _extend_histories(self, memory: StackLstmMemory, history: list[Cell]) -> None:
        ids, parents, actions, _ = columns(history, memory.device)
        tables = memory.hidden[_HISTORY], memory.cell[_HISTORY]
        # torch wants (layers, cells, hidden_dim).
        beneath = [torch.stack(t.read(parents).split(self.hidden_dim, dim=1)) for t in tables]
        _, pushed = self.history(self.actions(actions).unsqueeze(0), tuple(beneath))
        for table, values in zip(tables, pushed, strict=True):
            table.write(ids, values.transpose(0, 1).flatten(1), history[-1].id)
