import random

import pytest
import torch

from mrp_parser.decoders.transition.systems.eds import EdsSystem
from mrp_parser.decoders.transition.trace import Hypothesis, Trace
from mrp_parser.networks.tensors import Words
from mrp_parser.networks.transition.stack_lstm import StackLstm
from mrp_parser.networks.transition.stack_transformer import StackTransformer


class FrugalSystem(EdsSystem):
    """Keeps random derivations short."""

    ALLOWANCE, RESERVE = 5, 6


SYSTEM = FrugalSystem(["_n", "_v", None], ["BV", "ARG1"])
LENGTHS, WIDTH = [5, 1, 3], 6


ENCODERS = {
    "lstm": (StackLstm, {}),
    "highway": (StackLstm, {"num_layers": 2, "highway": True}),
    "composition": (StackLstm, {"num_layers": 2, "composition": True}),
    "transformer": (StackTransformer, {"history_window": 5}),
    "unordered": (StackTransformer, {"depth_positions": False}),
    "plain": (StackTransformer, {"heads": ["words", "words"]}),
    "top two": (StackTransformer, {"heads": ["stack", "buffer", "stack", "words"], "max_depth": 2}),
}


def build(name):
    torch.manual_seed(0)
    kind, options = ENCODERS[name]
    return kind(WIDTH, 7, SYSTEM, hidden_dim=8, **options).eval()


@pytest.fixture(params=ENCODERS)
def encoder(request):
    return build(request.param)


@pytest.fixture
def words():
    generator = torch.Generator().manual_seed(1)
    return Words(torch.randn(sum(LENGTHS), WIDTH, generator=generator).requires_grad_(), LENGTHS)


def derivation(length, seed, opening=()):
    chance, state, actions = random.Random(seed), SYSTEM.initial_state(length), list(opening)
    for action in opening:
        SYSTEM.apply(state, action)
    while not SYSTEM.is_final(state):
        legal = SYSTEM.legal(state)
        actions.append(chance.choice([a for a in range(len(SYSTEM.actions)) if legal >> a & 1]))
        SYSTEM.apply(state, actions[-1])
    return actions


DERIVATIONS = [derivation(length, seed) for seed, length in enumerate(LENGTHS, 1)]


def new_trace(encoder):
    return Trace(SYSTEM, LENGTHS, encoder.composing)


def at_once(encoder, words, derivations):
    """`derivations` pairs a sentence with its actions."""
    trace = new_trace(encoder)
    for sentence, actions in derivations:
        hypothesis = Hypothesis(trace, sentence)
        for action in actions:
            hypothesis.observe()
            hypothesis.apply(action)
    return encoder(words, trace.take()).split([len(actions) for _, actions in derivations])


def in_lock_step(encoder, memory, hypotheses, derivations):
    """Runs each parse to the end of its derivation, with the rows in a new order every step."""
    outputs, chance = [[] for _ in hypotheses], random.Random(0)
    while rows := [n for n, p in enumerate(hypotheses) if len(p.actions) < len(derivations[n])]:
        chance.shuffle(rows)
        for row in rows:
            hypotheses[row].observe()
        for row, vector in zip(rows, encoder.step(memory, hypotheses[0].trace.take()), strict=True):
            outputs[row].append(vector)
            hypotheses[row].apply(derivations[row][len(hypotheses[row].actions)])
    return tuple(torch.stack(vectors) for vectors in outputs)


def test_all_steps_at_once_equals_step_by_step(encoder, words):
    trace = new_trace(encoder)
    hypotheses = [Hypothesis(trace, sentence) for sentence in range(len(LENGTHS))]
    stepped = in_lock_step(encoder, encoder.start(words), hypotheses, DERIVATIONS)
    whole = at_once(encoder, words, list(enumerate(DERIVATIONS)))
    torch.testing.assert_close(stepped, whole)

    leaves = [words.vectors, *encoder.parameters()]
    gradients = [
        torch.autograd.grad(torch.cat(out).sin().sum(), leaves) for out in (stepped, whole)
    ]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


def test_a_forked_parse_goes_its_own_way(encoder, words):
    opening = DERIVATIONS[0][:9]
    endings = [DERIVATIONS[0], derivation(LENGTHS[0], 99, opening)]
    assert endings[0] != endings[1]
    hypothesis, memory = Hypothesis(new_trace(encoder), 0), encoder.start(words)
    in_lock_step(encoder, memory, [hypothesis], [opening])
    stepped = in_lock_step(encoder, memory, [hypothesis, hypothesis.fork()], endings)
    whole = at_once(encoder, words, [(0, actions) for actions in endings])
    torch.testing.assert_close(stepped, tuple(states[9:] for states in whole))


def test_later_actions_and_batch_mates_do_not_change_a_state(encoder, words):
    (alone,) = at_once(encoder, words, [(0, DERIVATIONS[0][:12])])
    torch.testing.assert_close(alone, at_once(encoder, words, list(enumerate(DERIVATIONS)))[0][:12])


def test_a_sentence_can_join_late(encoder, words):
    trace, memory = new_trace(encoder), encoder.start(words)
    first, late = Hypothesis(trace, 0), Hypothesis(trace, 2)
    in_lock_step(encoder, memory, [first], [DERIVATIONS[0][:9]])
    _, stepped = in_lock_step(encoder, memory, [first, late], DERIVATIONS[::2])
    torch.testing.assert_close((stepped,), at_once(encoder, words, [(2, DERIVATIONS[2])]))


@pytest.mark.parametrize("depth", [2, 128])
@pytest.mark.parametrize("head", ["stack", "list", "buffer", "words"])
def test_a_head_attends_to_exactly_its_elements(words, head, depth):
    # In one layer with one head, a state depends on a word only through the elements that it sees.
    encoder = StackTransformer(WIDTH, 7, SYSTEM, 8, 1, [head], max_depth=depth, top_items=0)
    (states,) = at_once(encoder, words, [(2, DERIVATIONS[2])])
    assert states.isfinite().all()
    state, sizes = SYSTEM.initial_state(LENGTHS[2]), set()
    for vector, action in zip(states, DERIVATIONS[2], strict=True):
        piles = {"stack": state.stack, "list": state.list, "buffer": state.buffer}
        elements = piles[head].elements[-depth:] if head in piles else range(LENGTHS[2])
        (gradient,) = torch.autograd.grad(vector[0], words.vectors, retain_graph=True)
        seen = set(gradient.abs().sum(1).nonzero().flatten().tolist())
        assert seen == {words.starts[2] + state.origins[element] for element in elements}
        sizes.add(len(elements))
        SYSTEM.apply(state, action)
    assert max(sizes) > 0 and (0 in sizes) == (head in ("stack", "list"))


def transparent(encoder):
    """Makes a state the outputs of stack, list, buffer and history, side by side."""
    for output, block in zip(encoder.outputs, torch.eye(16).split(4, dim=1), strict=True):
        output.weight.data = block
    return encoder


def test_the_buffer_is_an_lstm_over_the_reversed_sentence(words):
    encoder, lstm = transparent(StackLstm(WIDTH, 16, SYSTEM, hidden_dim=4)), torch.nn.LSTM(WIDTH, 4)
    order = [1, 2, 0, 3]  # torch has the candidate third
    from_inputs, bias, from_hidden = (
        p.detach().unflatten(0, (4, 4))[order].flatten(0, 1) for p in encoder.cells[2].parameters()
    )
    values = [from_inputs, from_hidden, bias, torch.zeros(16)]
    lstm.load_state_dict(dict(zip(lstm.state_dict(), values, strict=True)))
    drop = [str(action) for action in SYSTEM.actions].index("DROP")
    (states,) = at_once(encoder, words, [(0, [drop] * LENGTHS[0])])
    torch.testing.assert_close(
        states[:, 8:12], lstm(words.vectors[: LENGTHS[0]].flip(0))[0].flip(0)
    )


@pytest.mark.parametrize("name", ["highway", "composition"])
def test_only_composition_changes_a_node_that_gains_an_edge(name, words):
    encoder = transparent(StackLstm(WIDTH, 16, SYSTEM, hidden_dim=4, **ENCODERS[name][1]))
    ids = {str(action): index for index, action in enumerate(SYSTEM.actions)}
    names = "START(_n) SHIFT START(_v) RIGHT-EDGE(BV) SHIFT"
    (states,) = at_once(encoder, words, [(0, [ids[name] for name in names.split()])])
    assert torch.equal(states[3, :4], states[4, :4]) != encoder.composing
    assert torch.equal(states[3, 8:12], states[4, 8:12])
