"""Stack LSTMs (Dyer et al. 2015) over the stack, the list, the buffer and the history.

A push is one LSTM step from the cell beneath, and a pop uncovers that cell. The trace
sorts the pushes of a whole batch into waves, and each wave is one call per structure.
Without composition there are as many waves as the deepest structure has elements, however
long the derivations are. With it, a node depends on earlier outputs, and waves follow
the steps.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar, cast

import numpy
import torch
from more_itertools import constrained_batches
from overrides import overrides
from torch import Tensor, nn

from mrp_parser.arrays import Ids
from mrp_parser.decoders.transition.system import TransitionSystem
from mrp_parser.decoders.transition.trace import STRUCTURES, Cells, Elements, States, Steps
from mrp_parser.networks.growth import Rows
from mrp_parser.networks.tensors import Words, on_device
from mrp_parser.networks.transition.cells import StackCell, tanh
from mrp_parser.networks.transition.recurrence import SharedWeights, Table
from mrp_parser.networks.transition.state_encoder import StateEncoder

_CELLS_PER_TOKEN = 4  # at most, in a usual batch
_PROJECTED_CELLS = 512  # at once; more would fall out of the cache before their turn

Wave = TypeVar("Wave")


def _in_groups(waves: list[Wave], cells: Callable[[Wave], int]) -> Iterator[tuple[Wave, ...]]:
    return constrained_batches(waves, _PROJECTED_CELLS, get_len=cells, strict=False)


@dataclass
class StackLstmMemory:
    device: torch.device
    elements: Table
    cells: Table  # as `StackCell` lays them out
    summands: Table  # by cell, what it adds to a state's vector when it is on top
    linear: SharedWeights
    dropout: Tensor | None  # one mask per sentence: (structures, sentences, masks * hidden_dim)
    # The history LSTM's hidden states, then its memories, for the states from `first_state` on.
    history: Tensor
    first_state: int = 0
    action_gates: Tensor | None = None  # by macro, the input's share of its first layer's gates

    def history_of(self, states: Ids) -> Tensor:
        """Zeros for state 0."""
        rows = numpy.maximum(states - self.first_state, 0)
        return self.history.index_select(0, on_device(rows, self.device))


@StateEncoder.register("stack_lstm")
class StackLstm(StateEncoder):
    """A state is a linear function of the top layer's output at the top of each structure.

    A cell is on top in many states, so its share of that function is computed only once.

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
        output_dim: int,
        system: TransitionSystem,
        hidden_dim: int = 160,
        num_layers: int = 1,
        embedding_dim: int = 50,
        highway: bool = False,
        composition: bool = False,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self._system = system
        self.composing = composition
        self.hidden_dim = hidden_dim
        self.num_layers = num_layers
        self.dropout = dropout
        self._top_layer = slice((num_layers - 1) * hidden_dim, num_layers * hidden_dim)
        lstms = len(STRUCTURES) + 1
        self.actions = nn.Embedding(len(system.macros), embedding_dim)
        self.kinds = nn.Embedding(len(system.kinds), embedding_dim)
        read = lstms * hidden_dim + embedding_dim if composition else input_dim
        self.node = nn.Linear(read + embedding_dim, input_dim)
        if composition:
            # Composing starts out keeping the node as it is, or nothing of its word would
            # survive the several compositions that each node goes through.
            weight = self.node.weight.detach().mul_(0.5)
            weight[:, :hidden_dim] = torch.eye(input_dim, hidden_dim)
        self.cells = nn.ModuleList(
            StackCell(input_dim, hidden_dim, num_layers, highway) for _ in STRUCTURES
        )
        self.empty = nn.Parameter(torch.zeros(len(STRUCTURES), num_layers * hidden_dim))
        # The history is never popped, so torch's own LSTM can run all of it in one call.
        self.history = nn.LSTM(
            embedding_dim, hidden_dim, num_layers, dropout=dropout if num_layers > 1 else 0.0
        )
        self.outputs = nn.ModuleList(
            nn.Linear(hidden_dim, output_dim, bias=False) for _ in range(lstms)
        )
        for weight in self.outputs.parameters():
            weight.detach().mul_(lstms**-0.5)  # as the blocks of one layer would start

    @overrides
    def rows(self) -> Mapping[nn.Module, Rows]:
        return {
            self.actions: Rows(self._system.macro_names, like=self._system.variants),
            self.kinds: Rows.alike(self._system.kinds),
        }

    @overrides
    def forward(self, words: Words, steps: Steps) -> Tensor:
        memory = self.start(words)
        history = self._run_histories(steps.states, memory.device)
        if self.composing:
            # Nothing is pushed onto these later, so only the top layer is needed.
            memory.history = nn.functional.pad(history, (self._top_layer.start, 0, 1, 0))
        return self._summarize(memory, steps, history)

    @overrides
    def start(self, words: Words) -> StackLstmMemory:
        dropout = None
        if self.training and self.dropout:
            width = (2 * self.num_layers - 1) * self.hidden_dim
            ones = words.vectors.new_ones(len(STRUCTURES), len(words.lengths), width)
            dropout = nn.functional.dropout(ones, self.dropout)
        tops = zip(self.outputs, self.empty[:, self._top_layer], strict=False)
        capacity = _CELLS_PER_TOKEN * len(words.vectors)
        return StackLstmMemory(
            device=words.vectors.device,
            elements=Table(words.vectors, capacity),
            cells=Table(nn.functional.pad(self.empty, (0, self.empty.size(1))), capacity),
            summands=Table(torch.stack([output(top) for output, top in tops]), capacity),
            linear=SharedWeights(),
            dropout=dropout,
            history=words.vectors.new_zeros(1, 2 * self.num_layers * self.hidden_dim),
        )

    @overrides(check_signature=False)
    def step(self, memory: StackLstmMemory, steps: Steps) -> Tensor:
        histories = self._extend_histories(memory, steps.states)
        vectors = self._summarize(memory, steps, histories[:, self._top_layer])
        memory.history = nn.functional.pad(histories, (0, 0, 1, 0))
        memory.first_state = int(steps.states.id[0]) - 1
        return vectors

    def _summarize(self, memory: StackLstmMemory, steps: Steps, history: Tensor) -> Tensor:
        pushed: list[list[tuple[Ids, Tensor]]] = [[] for _ in STRUCTURES]
        # From one wave with elements to the next, the structures do not depend on each other.
        starts = [index for index, wave in enumerate(steps.waves) if wave.elements or not index]
        for start, end in pairwise([*starts, len(steps.waves)]):
            if elements := steps.waves[start].elements:
                self._make_elements(memory, elements)
            for structure, found in enumerate(pushed):
                waves = steps.waves[start:end]
                if cells := [wave.cells[structure] for wave in waves if structure in wave.cells]:
                    found += self._push(memory, structure, cells)
        for output, found in zip(self.outputs, pushed, strict=False):
            for group in _in_groups(found, lambda wave: len(wave[0])):
                ids, tops = zip(*group, strict=True)
                memory.summands.write(numpy.concatenate(ids), output(torch.cat(tops)))
        states = steps.states
        summands = memory.summands.read(numpy.stack([states.stack, states.list, states.buffer], 1))
        vectors: Tensor = summands + self.outputs[-1](history)
        return vectors

    def _make_elements(self, memory: StackLstmMemory, elements: Elements) -> None:
        if self.composing:
            stack, list_, buffer = (
                memory.cells.read(cells)[:, self._top_layer]
                for cells in (elements.stack, elements.list, elements.buffer)
            )
            history = memory.history_of(elements.state)[:, self._top_layer]
            # The side that holds the node comes first, so one layer serves both directions.
            is_s0 = on_device(elements.on_stack[:, None] > 0, memory.device)
            own, other = stack.where(is_s0, buffer), buffer.where(is_s0, stack)
            action = self.actions(on_device(elements.action, memory.device))
            parts = [own, other, list_, history, action]
        else:
            parts = [memory.elements.read(elements.word)]
        parts.append(self.kinds(on_device(elements.kind, memory.device)))
        memory.elements.write(elements.id, tanh(memory.linear(self.node, torch.cat(parts, dim=1))))

    def _push(
        self, memory: StackLstmMemory, structure: int, waves: list[Cells]
    ) -> Iterator[tuple[Ids, Tensor]]:
        """Gives each wave's cells with their top layer's output."""
        cell = cast(StackCell, self.cells[structure])
        for group in _in_groups(waves, lambda cells: len(cells.id)):
            elements = memory.elements.read(numpy.concatenate([cells.element for cells in group]))
            inputs = cell.project(elements, memory.linear).split([len(cells.id) for cells in group])
            for cells, projected in zip(group, inputs, strict=True):
                dropout: tuple[Tensor, ...] = ()
                if memory.dropout is not None:
                    masks = memory.dropout[structure, on_device(cells.sentence, memory.device)]
                    dropout = masks.split(self.hidden_dim, dim=1)
                beneath = memory.cells.read(cells.parent)
                vectors, top = cell(projected, beneath, dropout, memory.linear)
                memory.cells.write(cells.id, vectors)
                yield cells.id, top

    def _run_histories(self, states: States, device: torch.device) -> Tensor:
        """The top layer's output for whole derivations: (states, hidden_dim)."""
        is_first = states.previous == 0
        derivation = is_first.cumsum() - 1
        time = states.id - states.id[is_first][derivation]
        actions = numpy.zeros((max(time.max(), 1) + 1, derivation[-1] + 1), numpy.int64)
        actions[time, derivation] = states.macro
        outputs, _ = self.history(self.actions(on_device(actions[1:], device)))
        outputs = nn.functional.pad(outputs, (0, 0, 0, 0, 1, 0))  # (time, derivations, hidden_dim)
        rows = on_device(time * actions.shape[1] + derivation, device)
        return outputs.flatten(0, 1).index_select(0, rows)

    def _extend_histories(self, memory: StackLstmMemory, states: States) -> Tensor:
        """One step of `self.history`, whose own call has too much overhead for that."""
        width, layers = self.hidden_dim, self.num_layers
        parts = list(memory.history_of(states.previous).split(width, dim=1))
        for layer, (from_input, from_hidden, *biases) in enumerate(self.history.all_weights):
            bias = biases[0] + biases[1]
            if layer:
                gates = nn.functional.linear(parts[layer - 1], from_input, bias)
            else:
                if memory.action_gates is None:
                    memory.action_gates = nn.functional.linear(
                        self.actions.weight, from_input, bias
                    )
                gates = memory.action_gates.index_select(0, on_device(states.macro, memory.device))
            gates = gates.addmm_(parts[layer], from_hidden.T)
            admit, keep, _, emit = gates.sigmoid().chunk(4, dim=1)
            candidate = tanh(gates[:, 2 * width : 3 * width])
            parts[layers + layer] = torch.addcmul(keep * parts[layers + layer], admit, candidate)
            parts[layer] = emit * tanh(parts[layers + layer])
        histories = torch.cat(parts, dim=1)
        if states.previous.all():
            return histories
        return histories * on_device(states.previous[:, None] > 0, memory.device)
