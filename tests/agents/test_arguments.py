"""An argument of the wrong type raises ValueError, which names it."""

import pytest

import pencilzero as pz

NIM = pz.make("nim")


def random():
    return pz.agent("random", NIM)


def started(env):
    env.reset()
    return env


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda: pz.agent(3, NIM), "description must be text"),
        (lambda: pz.agent(b"random", NIM), "description must be text"),
        (lambda: pz.agent("random", "nim"), "game must be a Game"),
        (lambda: pz.agent("random", NIM.initial()), "game must be a Game"),
        (lambda: pz.agent("random", NIM, seed="7"), "seed must be a whole number"),
        (lambda: random().choose(NIM), "state must be a State"),
        (lambda: random().choose([NIM.initial()]), "state must be a State"),
        (lambda: random().analyze("1:1"), "state must be a State"),
        (lambda: random().choose_many(NIM.initial()), "states must be a list"),
        (lambda: random().choose_many([NIM.initial()], 7), "seeds must be a list of 1"),
        (lambda: random().choose_many([NIM.initial()] * 2, [7]), "seeds must be a list of 2"),
        (lambda: random().choose_many([NIM.initial()], [0.5]), "seed must be a whole number"),
        (lambda: pz.tournament(random(), env=NIM), "agents must be a list"),
        (lambda: pz.tournament(["random"] * 2, env=NIM, games="many"), "games must be a whole"),
        (lambda: pz.tournament(iter([]), env=NIM), "name the agents"),
        (lambda: pz.aec_env(3), "name"),
        (lambda: started(pz.aec_env(NIM)).step("1:1"), "action must be an index"),
        (lambda: pz.aec_env(NIM).reset(seed="7"), "seed must be a whole number"),
        (lambda: pz.gym_env("sudoku", difficulty="hard"), "difficulty must be a number"),
    ],
)
def test_the_argument_is_named(call, named):
    with pytest.raises(ValueError, match=named):
        call()
