"""The stack-transformer (Fernandez Astudillo et al. 2020), with a list and with nodes.

A transformer decoder reads the actions so far. In its attention over the sentence, one
head sees only the stack, one only the list and one only the buffer, created nodes
included; the others see all words. A structure is thus nothing but a mask, so all steps
of known derivations run at once, and decoding only has to cache keys and values.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy
import torch
from overrides import overrides
from torch import Tensor, nn

from mrp_parser.arrays import Ids
from mrp_parser.decoders.transition.system import TransitionSystem
from mrp_parser.decoders.transition.trace import STRUCTURES, Elements, Steps
from mrp_parser.errors import MrpParserError
from mrp_parser.networks.growth import Rows
from mrp_parser.networks.tensors import Words, on_device
from mrp_parser.networks.transition.decoder_layer import PAST, WORDS, DecoderLayer
from mrp_parser.networks.transition.recurrence import Table
from mrp_parser.networks.transition.state_encoder import StateEncoder
from mrp_parser.networks.transition.views import Gathered, Grid, Masked, Paths, View


@dataclass
class StackTransformerMemory:
    words: Tensor
    tables: list[dict[str, Table]]  # for each layer and view, keys and values
    elements: Table  # element i is in row i + 1, after a row of zeros
    cells: Paths  # elements, by cell
    history: Paths  # states, by state
    starts: Ids  # of the sentences in `words`
    lengths: Ids


@StateEncoder.register("stack_transformer")
class StackTransformer(StateEncoder):
    """A state is the decoder's output after its latest action.

    # Parameters

    hidden_dim, num_layers, dropout : the decoder.
    heads : what each head over the sentence sees: "stack", "list", "buffer" or "words".
    max_depth : how many elements from the top of its structure a head sees.
    depth_positions : whether those heads learn a preference for each depth. Otherwise they
        see unordered sets.
    history_window : how many of the latest actions each layer sees. With `max_depth`, it
        keeps a step's cost from growing with the derivation.
    top_items : how many elements from the top of each structure that has a head are added to
        the decoder's input and output. Learning to attend to them takes long on little data.
    """

    def __init__(
        self,
        input_dim: int,
        output_dim: int,
        system: TransitionSystem,
        hidden_dim: int = 192,
        num_layers: int = 2,
        heads: list[str] | None = None,
        max_depth: int = 128,
        depth_positions: bool = True,
        history_window: int = 16,
        top_items: int = 2,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        views = (*STRUCTURES, WORDS)
        self.heads = Counter(heads or views)
        if not self.heads.keys() <= set(views):
            raise MrpParserError(f"each of heads is one of {', '.join(views)}; found {heads}")
        if hidden_dim % self.heads.total():
            raise MrpParserError(
                f"{self.heads.total()} heads do not divide hidden_dim {hidden_dim}"
            )
        self._system = system
        self.hidden_dim = hidden_dim
        self.max_depth = max_depth
        self.history_window = history_window
        self.actions = nn.Embedding(len(system.macros) + 1, hidden_dim)  # the last: none yet
        self.kinds = nn.Embedding(len(system.kinds), input_dim)
        self.layers = nn.ModuleList(
            DecoderLayer(input_dim, hidden_dim, self.heads, dropout) for _ in range(num_layers)
        )
        structures = [view for view in STRUCTURES if view in self.heads]
        self._tops = [(view, n) for view in structures for n in range(min(top_items, max_depth))]
        if self._tops:
            width = len(self._tops) * input_dim
            self.shortcut = nn.Linear(width, hidden_dim + output_dim, bias=False)
        self.output = nn.Sequential(nn.LayerNorm(hidden_dim), nn.Linear(hidden_dim, output_dim))
        for embedding in self.actions, self.kinds:
            nn.init.normal_(embedding.weight, std=0.3)

        # Heads start out preferring the top of a structure, and the latest actions.
        slopes = 0.5 ** torch.arange(self.heads.total()).unsqueeze(1)
        biases = {PAST: -slopes * torch.arange(history_window)}
        for view in structures if depth_positions else ():
            biases[view] = -4 * torch.arange(max_depth).log1p().repeat(self.heads[view], 1)
        self.biases = nn.ParameterDict(biases)

    @overrides
    def rows(self) -> Mapping[nn.Module, Rows]:
        return {
            self.actions: Rows([*self._system.macro_names, "none yet"], like=self._system.variants),
            self.kinds: Rows.alike(self._system.kinds),
        }

    @overrides
    def forward(self, words: Words, steps: Steps) -> Tensor:
        memory, states = self.start(words), steps.states
        paths = self._follow(memory, steps)
        earlier = states.id[:, None] - numpy.arange(self.history_window)
        first = numpy.maximum.accumulate(numpy.where(states.previous == 0, states.id, 0))
        paths[PAST] = numpy.where(earlier >= first[:, None], earlier, -1)

        sentences, device = len(words.lengths), words.vectors.device
        owners = numpy.arange(sentences).repeat(words.lengths)
        elements = Grid(
            numpy.concatenate([owners, *(owners[n.word] for n in _nodes(steps))]), sentences
        )
        queries = Grid(states.sentence, sentences)
        positions = Grid(numpy.append(0, states.sentence), sentences)
        views = {
            view: Masked(path, queries, positions if view == PAST else elements, device)
            for view, path in paths.items()
        }
        return self._decode(memory, steps, paths, views)

    @overrides
    def start(self, words: Words) -> StackTransformerMemory:
        elements = words.vectors
        return StackTransformerMemory(
            words=elements,
            tables=[
                {view: Table(rows) for view, rows in layer.items()}
                | {PAST: Table(elements.new_zeros(1, 2 * self.hidden_dim))}
                for layer in self._keys_and_values(elements)
            ],
            elements=Table(nn.functional.pad(elements, (0, 0, 1, 0))),
            cells=Paths(self.max_depth, roots=len(STRUCTURES)),
            history=Paths(self.history_window, roots=1),
            starts=words.starts,
            lengths=numpy.array(words.lengths),
        )

    @overrides(check_signature=False)
    def step(self, memory: StackTransformerMemory, steps: Steps) -> Tensor:
        paths, states = self._follow(memory, steps), steps.states
        memory.history.add(states.id, states.previous, states.id)
        paths[PAST] = memory.history[states.id]
        views = {view: Gathered(path, memory.words.device) for view, path in paths.items()}
        return self._decode(memory, steps, paths, views)

    def _decode(
        self,
        memory: StackTransformerMemory,
        steps: Steps,
        paths: Mapping[str, Ids],
        views: Mapping[str, View],
    ) -> Tensor:
        none_yet = self.actions.num_embeddings - 1
        actions = numpy.where(steps.states.previous > 0, steps.states.macro, none_yet)
        states = self.actions(on_device(actions, memory.words.device))
        past_decoder: Tensor | int = 0
        if self._tops:
            nothing = numpy.full(len(actions), -1)
            tops = [paths[v][:, n] if n < paths[v].shape[1] else nothing for v, n in self._tops]
            elements = memory.elements.read(numpy.stack(tops, 1).ravel() + 1).view(len(actions), -1)
            into_decoder, past_decoder = self.shortcut(elements).tensor_split([self.hidden_dim], 1)
            states = states + into_decoder
        biases = dict(self.biases.items())
        for layer, tables in zip(self.layers, memory.tables, strict=True):
            states = layer(states, steps.states.id, tables, views, biases)
        outputs: Tensor = self.output(states) + past_decoder
        return outputs

    def _keys_and_values(self, elements: Tensor) -> list[dict[str, Tensor]]:
        layers = (layer for layer in self.layers if isinstance(layer, DecoderLayer))
        return [
            {view: linear(elements) for view, linear in layer.elements.items()} for layer in layers
        ]

    def _follow(self, memory: StackTransformerMemory, steps: Steps) -> dict[str, Ids]:
        """Take in the new elements and cells. Returns each view's paths through the elements."""
        states = steps.states
        for nodes in _nodes(steps):
            self._add_nodes(memory, nodes)
        for wave in steps.waves:
            for cells in wave.cells.values():
                memory.cells.add(cells.id, cells.parent, cells.element)

        tops = zip(STRUCTURES, (states.stack, states.list, states.buffer), strict=True)
        paths = {view: memory.cells[cells] for view, cells in tops if view in self.heads}
        if WORDS in self.heads:
            owners = states.sentence[:, None]
            lengths = memory.lengths[owners]
            tokens = numpy.arange(lengths.max())
            paths[WORDS] = numpy.where(tokens < lengths, memory.starts[owners] + tokens, -1)
        return paths

    def _add_nodes(self, memory: StackTransformerMemory, nodes: Elements) -> None:
        words, kinds = (on_device(ids, memory.words.device) for ids in (nodes.word, nodes.kind))
        vectors = memory.words.index_select(0, words) + self.kinds(kinds)
        for tables, layer in zip(memory.tables, self._keys_and_values(vectors), strict=True):
            for view, rows in layer.items():
                tables[view].write(nodes.id, rows)
        memory.elements.write(nodes.id + 1, vectors)


def _nodes(steps: Steps) -> list[Elements]:
    """Without composition, they are all in the first wave."""
    return [wave.elements for wave in steps.waves if wave.elements]
