import random

import pytest

from mrp_parser.transitions.eds import EdsSystem
from mrp_parser.transitions.features import StateFeatures
from mrp_parser.transitions.trace import Parse, Trace

SYSTEM = EdsSystem(["_n", "_v", None], ["BV", "ARG1"])
WIDTH = 6


def random_action(state, chance):
    legal = SYSTEM.legal(state)
    return chance.choice([a for a in range(len(SYSTEM.actions)) if legal >> a & 1])


@pytest.mark.parametrize("composing", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_cells_spell_out_the_states_and_need_only_earlier_waves(composing, seed):
    chance, trace, states = random.Random(seed), Trace(SYSTEM, 2, WIDTH, composing), []
    for sentence, length in enumerate([WIDTH, 3]):
        parse = Parse(trace, sentence, length)
        while not parse.is_final:
            parse.observe()
            piles = parse.state.stack, parse.state.parked, parse.state.buffer
            words = [[sentence * WIDTH + parse.state.origins[i] for i in p.items] for p in piles]
            states.append([*words, list(parse.actions)])
            parse.apply(random_action(parse.state, chance))

    steps = trace.take()
    word_of = {item: item for item in range(2 * WIDTH)}
    content = [{0: []} for _ in range(4)]
    for cell in steps.history:
        content[3][cell.id] = [*content[3][cell.parent], cell.item]
    for wave in steps.waves:
        for item in wave.items:
            word_of[item.id] = item.word
            if composing:
                assert all(cell in known for cell, known in zip(item[5:], content, strict=True))
        for known, cells in zip(content, wave.cells, strict=False):
            known |= {cell.id: [*known[cell.parent], word_of[cell.item]] for cell in cells}
    traced = [[known[cell] for known, cell in zip(content, t, strict=True)] for t in steps.states]
    assert traced == states


def test_a_cell_that_is_pushed_again_is_reused():
    ids = {str(action): index for index, action in enumerate(SYSTEM.actions)}
    trace = Trace(SYSTEM, 1, 3)
    parse = Parse(trace, 0, 3)
    for name in ["START(_n)", "SHIFT", "PASS", "DROP"]:
        parse.observe()
        parse.apply(ids[name])
    parse.observe()
    assert [tops.stack for tops in trace.take().states] == [0, 0, 1, 0, 1]


def test_a_system_may_start_with_a_root_on_the_stack():
    class Rooted(EdsSystem):
        def initial_state(self, length):
            state = super().initial_state(length)
            state.stack.push(state.add_node(None, origin=0))
            return state

    trace = Trace(Rooted([None], []), 1, 2)
    Parse(trace, 0, 2).observe()
    first = trace.take().waves[0]
    assert [cell.item for cell in first.cells[0]] == [item.id for item in first.items] == [2]


def test_each_feature_keeps_to_its_own_rows_of_the_table():
    chance, features, seen = random.Random(0), StateFeatures(SYSTEM), []
    state = SYSTEM.initial_state(40)
    while not SYSTEM.is_final(state):
        seen.append(features(state))
        SYSTEM.apply(state, random_action(state, chance))
    values = [value for slot in zip(*seen, strict=True) for value in sorted(set(slot))]
    assert values == sorted(set(values))
    assert values[-1] < features.size
