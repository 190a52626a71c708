import random

import pytest

from mrp_parser.decoders.transition.features import StateFeatures
from mrp_parser.decoders.transition.macros import Macros
from mrp_parser.decoders.transition.systems.eds import EdsSystem
from mrp_parser.decoders.transition.trace import Hypothesis, Trace

SYSTEM = EdsSystem(["_n", "_v", None], ["BV", "ARG1"])
IDS = {str(action): index for index, action in enumerate(SYSTEM.actions)}
LENGTHS = [6, 3]


def random_action(state, chance):
    return chance.choice([a for a in range(len(SYSTEM.actions)) if SYSTEM.allows(state, a)])


def rows(table):
    return [type(table)(*row) for row in zip(*table, strict=True)] if table else []


@pytest.mark.parametrize("composing", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_cells_spell_out_the_states_and_need_only_earlier_waves(composing, seed):
    chance, trace, states = random.Random(seed), Trace(SYSTEM, LENGTHS, composing), []
    for sentence, first in enumerate([0, LENGTHS[0]]):
        hypothesis = Hypothesis(trace, sentence)
        while not SYSTEM.is_final(hypothesis.state):
            hypothesis.observe()
            piles = hypothesis.state.stack, hypothesis.state.list, hypothesis.state.buffer
            words = [
                [first + hypothesis.state.origins[element] for element in pile.elements]
                for pile in piles
            ]
            states.append([*words, list(hypothesis.actions)])
            hypothesis.apply(random_action(hypothesis.state, chance))

    steps = trace.take()
    word_of = {element: element for element in range(sum(LENGTHS))}
    content, history = {0: [], 1: [], 2: []}, {}
    for wave in steps.waves:
        for element in rows(wave.elements):
            word_of[element.id] = element.word
            assert not composing or {element.stack, element.list, element.buffer} <= content.keys()
        cells = [cell for table in wave.cells.values() for cell in rows(table)]
        content |= {cell.id: [*content[cell.parent], word_of[cell.element]] for cell in cells}
    for state in rows(steps.states):
        history[state.id] = [*history[state.previous], state.macro] if state.previous else []
    assert states == [
        [content[s.stack], content[s.list], content[s.buffer], history[s.id]]
        for s in rows(steps.states)
    ]


def test_a_cell_that_is_pushed_again_is_reused():
    trace = Trace(SYSTEM, [3])
    hypothesis = Hypothesis(trace, 0)
    for name in ["START(_n)", "SHIFT", "PASS", "DROP"]:
        hypothesis.observe()
        hypothesis.apply(IDS[name])
    hypothesis.observe()
    empty, _, pushed, passed, restored = trace.take().states.stack
    assert empty == passed != pushed == restored


def test_a_system_may_start_with_a_root_on_the_stack():
    class Rooted(EdsSystem):
        def initial_state(self, length):
            state = super().initial_state(length)
            state.stack.push(state.add_node(None, origin=0))
            return state

    trace = Trace(Rooted([None], []), [2])
    Hypothesis(trace, 0).observe()
    first = trace.take().waves[0]
    assert list(first.cells[0].element) == list(first.elements.id) == [2]


def test_each_feature_keeps_to_its_own_rows_of_the_table():
    chance, features, seen = random.Random(0), StateFeatures(SYSTEM), []
    state = SYSTEM.initial_state(200)
    while not SYSTEM.is_final(state):
        features.describe(state, seen)
        SYSTEM.apply(state, random_action(state, chance))
    values = [value for slot in features.rows(seen).T for value in sorted(set(slot))]
    assert values == sorted(set(values))
    assert values[-1] < features.size


@pytest.mark.parametrize(
    ("run", "taken"),
    [("START(_n) SHIFT END", 3), ("START(_n) END SHIFT", 1), ("DROP DROP START(_n)", 2)],
    ids=["whole", "illegal", "final"],
)
def test_a_macro_stops_where_its_next_action_cannot_be_taken(run, taken):
    actions, size = [IDS[name] for name in run.split()], len(IDS)
    system = EdsSystem(SYSTEM.kinds, SYSTEM.roles)
    system.macros = Macros(size, [actions[:2], (size, actions[2])])
    hypothesis = Hypothesis(Trace(system, [2]), 0)
    hypothesis.observe()
    hypothesis.apply(size + 1, -0.5)
    assert hypothesis.actions == actions[:taken]
    assert hypothesis.decisions == [(taken, -0.5)]
