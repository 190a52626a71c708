"""The stack-transformer (Fernandez Astudillo et al. 2020), with a list and with nodes.

A transformer decoder reads the actions so far. In its attention over the sentence, one
head sees only the stack, one only the list and one only the buffer, created nodes
included; the others see all words. A structure is thus nothing but a mask, so all steps
of known derivations run at once, and decoding only has to cache keys and values.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy
import torch
from overrides import overrides
from torch import Tensor, nn

from mrp_parser.errors import MrpParserError
from mrp_parser.modules.recurrence import Table
from mrp_parser.modules.state_encoders.state_encoder import StateEncoder
from mrp_parser.modules.state_encoders.views import Gathered, Grid, Ids, Masked, Paths, View
from mrp_parser.modules.tensors import columns
from mrp_parser.transitions.system import TransitionSystem
from mrp_parser.transitions.trace import Item, Steps

_STRUCTURES = ("stack", "list", "buffer")  # in the order of `Tops`
_WORDS, _HISTORY = "words", "history"


class _Layer(nn.Module):
    """`heads` says how many of the heads over items have each view."""

    def __init__(self, input_dim: int, width: int, heads: Counter[str], dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.head_dim = width // heads.total()
        self.history = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.item_queries = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width))
        self.items = nn.ModuleDict(
            {view: nn.Linear(input_dim, 2 * n * self.head_dim) for view, n in heads.items()}
        )
        self.history_output, self.item_output = nn.Linear(width, width), nn.Linear(width, width)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )
        self.dropout = nn.Dropout(dropout)

    def forward(
        self,
        states: Tensor,
        positions: range,
        tables: Mapping[str, Table],
        views: Mapping[str, View],
        biases: Mapping[str, Tensor],
    ) -> Tensor:
        def attend(view: str, queries: Tensor) -> Tensor:
            queries = queries.unflatten(1, (-1, self.head_dim))
            return views[view].attend(queries, tables[view], biases.get(view)).flatten(1)

        queries, keys_and_values = self.history(states).tensor_split([states.size(1)], dim=1)
        rows = torch.arange(positions.start, positions.stop, device=states.device)
        tables[_HISTORY].write(rows, keys_and_values, positions[-1])
        states = states + self.dropout(self.history_output(attend(_HISTORY, queries)))

        parts = self.item_queries(states).split([n * self.head_dim for n in self.heads.values()], 1)
        seen = torch.cat([attend(*pair) for pair in zip(self.heads, parts, strict=True)], dim=1)
        states = states + self.dropout(self.item_output(seen))
        outputs: Tensor = states + self.dropout(self.feed_forward(states))
        return outputs


@dataclass
class StackTransformerMemory:
    words: Tensor
    tables: list[dict[str, Table]]  # for each layer and view, keys and values
    structures: list[Paths]  # items, by cell
    history: Paths  # positions, by position
    lengths: Ids  # of the sentences
    item_sentences: list[int]
    # States are numbered from 1 as they come. For each such position, its step in its parse:
    times: list[int] = field(default_factory=lambda: [-1])
    positions: dict[tuple[int, int], int] = field(default_factory=dict)  # by sentence and history


@StateEncoder.register("stack_transformer")
class StackTransformer(StateEncoder):
    """A state is the decoder's output after its latest action.

    # Parameters

    hidden_dim, num_layers, dropout : the decoder.
    heads : what each head over the sentence sees: "stack", "list", "buffer" or "words".
    max_depth : how many items from the top of its structure a head sees.
    depth_positions : whether those heads learn a preference for each depth. Otherwise they
        see unordered sets.
    history_window : how many of the latest actions each layer sees. With `max_depth`, it
        keeps a step's cost from growing with the derivation.
    """

    def __init__(
        self,
        input_dim: int,
        system: TransitionSystem,
        hidden_dim: int = 192,
        num_layers: int = 2,
        heads: list[str] | None = None,
        max_depth: int = 128,
        depth_positions: bool = True,
        history_window: int = 32,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        views = (*_STRUCTURES, _WORDS)
        self.heads = Counter(heads or views)
        if not self.heads.keys() <= set(views):
            raise MrpParserError(f"each of heads is one of {', '.join(views)}; found {heads}")
        if hidden_dim % self.heads.total():
            raise MrpParserError(
                f"{self.heads.total()} heads do not divide hidden_dim {hidden_dim}"
            )
        self.hidden_dim = hidden_dim
        self.max_depth = max_depth
        self.history_window = history_window
        self.actions = nn.Embedding(len(system.actions) + 1, hidden_dim)  # the last: none yet
        self.kinds = nn.Embedding(len(system.kinds), input_dim)
        self.layers = nn.ModuleList(
            _Layer(input_dim, hidden_dim, self.heads, dropout) for _ in range(num_layers)
        )
        self.norm = nn.LayerNorm(hidden_dim)
        for embedding in self.actions, self.kinds:
            nn.init.normal_(embedding.weight, std=0.3)

        # Heads start out preferring the top of a structure, and the latest actions.
        slopes = 0.5 ** torch.arange(self.heads.total()).unsqueeze(1)
        biases = {_HISTORY: -slopes * torch.arange(history_window)}
        for view in _STRUCTURES if depth_positions else ():
            if self.heads[view]:
                biases[view] = -4 * torch.arange(max_depth).log1p().repeat(self.heads[view], 1)
        self.biases = nn.ParameterDict(biases)

    @overrides
    def get_output_dim(self) -> int:
        return self.hidden_dim

    @overrides
    def forward(self, words: Tensor, steps: Steps) -> Tensor:
        memory = self.start(words)
        actions, paths = self._follow(memory, steps)
        states = Grid(steps.sentences, len(words))
        positions = Grid([0, *steps.sentences], len(words))
        items = Grid(memory.item_sentences, len(words))
        views = {
            view: Masked(path, states, positions if view == _HISTORY else items, words.device)
            for view, path in paths.items()
        }
        return self._decode(memory, actions, views)

    @overrides
    def start(self, words: Tensor) -> StackTransformerMemory:
        sentences, width, _ = words.shape
        return StackTransformerMemory(
            words=words,
            tables=[
                {view: Table(rows) for view, rows in layer.items()}
                | {_HISTORY: Table(words.new_zeros(1, 2 * self.hidden_dim))}
                for layer in self._keys_and_values(words.flatten(0, 1))
            ],
            structures=[Paths(self.max_depth) for _ in _STRUCTURES],
            history=Paths(self.history_window),
            lengths=numpy.zeros(sentences, numpy.int64),
            item_sentences=[item // width for item in range(sentences * width)],
        )

    @overrides(check_signature=False)
    def step(self, memory: StackTransformerMemory, steps: Steps) -> Tensor:
        actions, paths = self._follow(memory, steps)
        views = {view: Gathered(path, memory.words.device) for view, path in paths.items()}
        return self._decode(memory, actions, views)

    def _decode(
        self, memory: StackTransformerMemory, actions: list[int], views: Mapping[str, View]
    ) -> Tensor:
        states = self.actions(torch.tensor(actions, device=memory.words.device))
        positions = range(len(memory.times) - len(actions), len(memory.times))
        biases = dict(self.biases.items())
        for layer, tables in zip(self.layers, memory.tables, strict=True):
            states = layer(states, positions, tables, views, biases)
        outputs: Tensor = self.norm(states)
        return outputs

    def _keys_and_values(self, items: Tensor) -> list[dict[str, Tensor]]:
        layers = (layer for layer in self.layers if isinstance(layer, _Layer))
        return [{view: linear(items) for view, linear in layer.items.items()} for layer in layers]

    def _follow(
        self, memory: StackTransformerMemory, steps: Steps
    ) -> tuple[list[int], dict[str, Ids]]:
        """Take in the new items and cells. Returns each state's latest action, and its paths."""
        sentences, width, _ = memory.words.shape
        if nodes := sorted(item for wave in steps.waves for item in wave.items):
            self._add_nodes(memory, nodes)
        for wave in steps.waves:
            for structure, cells in zip(memory.structures, wave.cells, strict=True):
                if cells:
                    ids, parents, items, owners = numpy.array(cells).T
                    structure.add(ids, parents, items)
                    # Every token starts in the buffer, so the cells tell a sentence's length.
                    is_word = items < sentences * width
                    numpy.maximum.at(memory.lengths, owners[is_word], items[is_word] % width + 1)

        owners, tops = numpy.array(steps.sentences)[:, None], numpy.array(steps.states).T
        paths = {
            view: structure[cells]
            for view, structure, cells in zip(_STRUCTURES, memory.structures, tops, strict=False)
            if view in self.heads
        }
        tokens = numpy.arange(memory.lengths[owners].max())
        paths[_WORDS] = numpy.where(tokens < memory.lengths[owners], owners * width + tokens, -1)
        actions, paths[_HISTORY] = self._add_positions(memory, steps)
        return actions, paths

    def _add_nodes(self, memory: StackTransformerMemory, nodes: list[Item]) -> None:
        ids, words, kinds = columns(nodes, memory.words.device)[:3]
        vectors = memory.words.flatten(0, 1).index_select(0, words) + self.kinds(kinds)
        for tables, layer in zip(memory.tables, self._keys_and_values(vectors), strict=True):
            for view, rows in layer.items():
                tables[view].write(ids, rows, nodes[-1].id)
        memory.item_sentences += [memory.item_sentences[node.word] for node in nodes]

    def _add_positions(self, memory: StackTransformerMemory, steps: Steps) -> tuple[list[int], Ids]:
        cells = {cell.id: cell for cell in steps.history}
        first, actions, parents = len(memory.times), [], []
        for sentence, tops in zip(steps.sentences, steps.states, strict=True):
            cell = cells.get(tops.history)
            actions.append(cell.item if cell else self.actions.num_embeddings - 1)
            parents.append(memory.positions[sentence, cell.parent] if cell else 0)
            memory.positions[sentence, tops.history] = len(memory.times)
            memory.times.append(memory.times[parents[-1]] + 1)
        positions, before = numpy.arange(first, len(memory.times)), numpy.array(parents)
        times = numpy.array(memory.times[first:])
        for time in numpy.unique(times):
            now = times == time
            memory.history.add(positions[now], before[now], positions[now])
        return actions, memory.history[positions]
