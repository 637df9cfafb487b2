"""The ES module in Node, against the product."""

import json
import random
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.stats import chisquare

import pencilzero as pz
from pencilzero.base.errors import UserError
from pencilzero.cli import run_command
from pencilzero.envs.core.layout import HEADER
from pencilzero.envs.core.rules import REGISTERED
from pencilzero.envs.notation import teaching
from pencilzero.envs.registry import built_in, load_game_file
from pencilzero.export import checking, es_module, files, views
from pencilzero.reports.svg import to_svg

ROOT = Path(__file__).parents[2]
TABLES = ROOT / "tests/training/samples/version2/tables/run"
LOOKS = dict.fromkeys(["rayles", "rim", "sprouts"], "text")
LOOKS |= dict.fromkeys(
    ["domineering", "hackenbush", "houses", "slimetrail", "stop_gate", "sudoku"], "plan"
)
"""The games that an export does not show in their own picture."""
REPORT = """
    return Promise.all(given.map(async (moves) => {
      const state = await pz.newGame(moves);
      const isChoice = !state.isOver && state.toMove !== pz.CHANCE;
      const { priors, values } = isChoice ? pz.evaluate(state) : { priors: state.chances() };
      const { toMove, returns, winner } = state;
      const [planes, legal] = [[...state.observation()], state.legalMoves()];
      const shares = Object.fromEntries(priors);
      return { toMove, returns, winner, planes, legal, priors: shares, values };
    }));"""


def random_games(game, count):
    """Each position with its moves."""
    for seed in range(count):
        rng, state, moves = random.Random(seed), game.initial(), []
        yield [], state
        while not state.is_over:
            moves = [*moves, rng.choice(state.legal_moves())]
            yield moves, (state := state.play(moves[-1]))


def assert_agrees(node, module, agent):
    lines, states = zip(*random_games(agent.game, 3))
    for state, found in zip(states, node(module, REPORT, lines), strict=True):
        assert (found["toMove"], found["legal"]) == (state.to_move, state.legal_moves())
        assert found["returns"] == (list(state.returns) if state.is_over else None)
        assert found["winner"] == state.winner
        if state.to_move == pz.CHANCE:
            assert found["priors"] == pytest.approx(state.chances())
        elif not state.is_over:
            np.testing.assert_allclose(found["planes"], state.observation().ravel(), atol=1e-6)
            expected = agent.analyze(state)
            assert found["priors"] == pytest.approx(expected.priors, abs=1e-3)
            assert found["values"] == pytest.approx(expected.value, abs=1e-3)


def drawn(svg):
    """Each shape that can be seen, with its style, in the order of painting."""
    groups = ElementTree.fromstring(svg).iterfind("{*}g")
    seen = [group for group in groups if group.get("class") != "targets"]
    shapes = [repr((group.attrib, shape.attrib, shape.text)) for group in seen for shape in group]
    return list(dict.fromkeys(shapes[::-1]))[::-1]


def text_of(state):
    if (plan := state.game.rules.board_plan()) is None:
        return f"The state's numbers: {' '.join(map(str, state.array[HEADER:]))}"
    lines = {}
    for place in plan.places:
        if not place.marks and state.array[place.field]:
            lines[place.name] = [str(state.array[place.field])]
        elif place.marks and (mark := place.mark_in(state.array)).name != place.marks[0].name:
            lines.setdefault(mark.name, []).append(place.name)
    lines |= {note.name: [note.mark_in(state.array).name] for note in plan.notes}
    text = "\n".join(f"{key}: {' '.join(words)}" for key, words in lines.items())
    return text or "The board is empty."


def assert_shows_the_truth(node, module, game, look):
    """Compare `view()` with the game's own picture and words, in fresh random games."""
    lines, states = zip(*random_games(game, 4))
    script = "return Promise.all(given.map(async (moves) => (await pz.newGame(moves)).view()));"
    found, boards = node(module, script, lines), {}
    pictured = np.mean([view["svg"] is not None for view in found])
    assert pictured == 0 if look == "text" else pictured > 0.9
    for state, view in zip(states, found, strict=True):
        picture = state.picture()
        picture.shapes = [shape for shape in picture.shapes if not shape.redundant]
        assert view["text"] == text_of(state)
        assert view["seats"] == teaching.seat_names(state)
        if state.is_over and not re.match(
            r".* has won\. The goal|The game is over,", view["reason"]
        ):
            assert view["reason"] == teaching.ending(state).reason
        if not state.is_over:
            general = game.rules.click_hint, game.rules.notation
            assert view["prompt"] in (teaching.prompt(state), *general)
        if view["svg"] is None:
            continue
        routes = picture.clicks_for([] if state.chances() else state.legal_moves()).items()
        clicks = [(click["move"], tuple(click["targets"])) for click in view["clicks"]]
        assert set(clicks) <= {*routes, *picture.more_clicks}
        if look == "own":
            assert sorted(drawn(view["svg"])) == sorted(drawn(to_svg(picture)))
            assert view["caption"] in ("", picture.caption)
            assert dict(clicks).keys() == {move for move, route in routes if route}
        else:  # Two boards that differ must never look the same.
            shown = *drawn(view["svg"]), view["caption"]
            assert boards.setdefault(shown, view["text"]) == view["text"]


@pytest.fixture(scope="module")
def module(tmp_path_factory):
    file = tmp_path_factory.mktemp("export") / "game.mjs"
    run_command(["export", f"agent={TABLES}", f"out={file}"])
    return file


def test_it_agrees_with_python(node, module):
    assert_agrees(node, module, pz.agent(f"{TABLES}@0"))
    assert_shows_the_truth(node, module, pz.agent(TABLES).game, "own")
    assert module.with_suffix(".d.ts").read_text().count("export ") > 5


@pytest.mark.slow
@pytest.mark.parametrize("name", built_in())
def test_every_game_agrees_with_python(cli, node, tmp_path, name):
    cli("export", "agent=zoo", f"env={name}", f"out={tmp_path / 'game.mjs'}")
    assert_agrees(node, tmp_path / "game.mjs", pz.agent("zoo@0", pz.make(name)))
    assert_shows_the_truth(node, tmp_path / "game.mjs", pz.make(name), LOOKS.get(name, "own"))


@pytest.mark.slow
@pytest.mark.parametrize("size", [3, 5])
def test_a_residual_network_on_a_grid_agrees_with_python(cli, node, tmp_path, size):
    run, module = ROOT / "tests/training/samples/version1/hex/run", tmp_path / "game.mjs"
    cli("export", f"agent={run}", f"env.size={size}", f"out={module}")
    game = pz.make("hex", **pz.agent(run).game.options | {"size": size})
    assert_agrees(node, module, pz.agent(f"{run}@0", game))


@pytest.mark.slow
def test_tables_with_long_patterns_agree_with_python(cli, node, tmp_path):
    run, module = tmp_path / "run", tmp_path / "game.mjs"
    pz.train("connect4", run_dir=run, cores=1, model={"blocks": 4}, budget={"steps": 100})
    cli("export", f"agent={run}", f"out={module}")
    assert_agrees(node, module, pz.agent(f"{run}@0"))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["connect4", "hex", "dots_and_boxes"])
def test_it_plays_the_moves_that_python_plays(cli, node, tmp_path, name):
    cli("export", "agent=zoo", f"env={name}", f"out={tmp_path / 'game.mjs'}")
    assert_chooses_as_python(node, tmp_path / "game.mjs", pz.agent("zoo@200", pz.make(name)))


@pytest.mark.slow
def test_it_blocks_in_a_lost_position(cli, node, tmp_path):
    cli("export", "agent=zoo", "env=connect4", f"out={tmp_path / 'game.mjs'}")
    script = "return pz.chooseMove(await pz.newGame(given), { simulations: 16 });"
    assert node(tmp_path / "game.mjs", script, list("435355765463")) == "3"


@pytest.mark.slow
def test_the_levels_differ(cli, node, tmp_path):
    cli("export", "agent=zoo", "env=hex", "env.size=7", f"out={tmp_path / 'game.mjs'}")
    script = """
        let seed = 1;
        const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
        const score = async (...sides) => {
          let wins = 0;
          for (let number = 0; number < 98; number++) {
            let state = await pz.newGame([pz.game.moves[number >> 1]]);
            while (!state.isOver) {
              const level = sides[(state.toMove + number) % 2];
              state = state.play(await pz.chooseMove(state, { level, random }));
            }
            wins += state.returns[number % 2] === 1;
          }
          return wins / 98;
        };
        const scores = [];
        for (const n of [1, 2, 3]) scores.push(await score(pz.levels[n], pz.levels[n - 1]));
        return scores;"""
    assert min(node(tmp_path / "game.mjs", script)) > 0.55


def test_shapes_are_painted_in_the_games_order(node, module):
    state = pz.agent(TABLES).game.initial()
    moves = state.legal_moves()[:2]
    svg = node(module, "return (await pz.newGame(given)).view().svg;", moves)
    assert drawn(svg) == drawn(to_svg(state.play_all(moves).picture()))


def test_a_position_unlike_any_that_was_sampled_is_shown_as_text(node, monkeypatch, tmp_path):
    game = pz.make("nim", heaps=[2, 3])
    sample = [game.initial().play_all(moves) for moves in ([], ["1:1"], ["1:2"])]
    monkeypatch.setattr(views, "_sample", lambda game: sample)
    monkeypatch.setattr(type(game.rules), "board_plan", lambda self: None)
    module = tmp_path / "nim.mjs"
    module.write_text(es_module.module_text(game, [(game, files.rules_file(game)[0])]))
    script = "return Promise.all(given.map(async (moves) => (await pz.newGame(moves)).view()));"
    known, unknown = node(module, script, ["1:1", "2:1"])
    assert drawn(known["svg"]) == drawn(to_svg(sample[1].picture()))
    assert (unknown["svg"], unknown["text"]) == (None, "The state's numbers: 2 2")


def test_mistakes_throw_and_states_stay(node, module):
    script = """
        const start = await pz.newGame(), [first] = start.legalMoves();
        let end = start;
        while (!end.isOver) end = end.play(end.legalMoves()[0]);
        const calls = [
          () => start.play("z9"), () => end.play(first), () => pz.chooseMove(end),
          () => pz.chooseMove(start, { level: "expert" }),
          () => pz.chooseMove(start, { simulations: 1e9 }),
          () => pz.chooseMove(start, { time: 5 }),
          () => pz.chooseMove({}), () => (start.toMove = 1),
        ];
        const errors = [];
        for (const call of calls) errors.push(await (async () => call())().then(() => "", String));
        const marked = (state) => state.board().filter(({ ink }) => ink).map(({ mark }) => mark);
        return [first, errors, marked(start), marked(start.play(first))];"""
    first, errors, before, after = node(module, script)
    causes = (
        '"z9" is not a move',
        f'"{first}" is illegal',
        "is over",
        "beginner, easy",
        "from 0 to",
        '"time"',
        "newGame",
        "read only",
    )
    assert [cause in error for cause, error in zip(causes, errors, strict=True)] == [True] * 8
    assert (before, after) == ([], ["black"])


def test_searches_at_once_do_not_disturb_each_other(node, module):
    script = """
        const start = await pz.newGame();
        const states = start.legalMoves().map((move) => start.play(move));
        const choose = (state) => pz.chooseMove(state, { simulations: 3000 });
        const [together, alone] = [await Promise.all(states.map(choose)), []];
        for (const state of states) alone.push(await choose(state));
        return [together, alone, await pz.chooseMove(start, { milliseconds: 5 })];"""
    together, alone, timed = node(module, script)
    assert together == alone
    assert timed in pz.agent(TABLES).game.actions


def test_memory_stays_flat(node, module):
    script = """
        const held = async (games) => {
          for (let number = 0; number < games; number++) {
            let state = await pz.newGame();
            while (!state.isOver)
              state = state.play(await pz.chooseMove(state, { level: "beginner" }));
          }
          gc();
          const { heapUsed, external } = process.memoryUsage();
          return heapUsed + external;
        };
        return [await held(300), await held(3000)];"""
    before, after = node(module, script)
    assert after - before < 2**20


def test_a_module_that_differs_is_caught():
    start = pz.make("nim", heaps=[2, 2]).initial()
    wasm, _ = files.rules_file(start.game)
    with pytest.raises(UserError, match="a game ends differently"):
        checking.check(wasm, pz.make("nim", heaps=[2, 2], misere=True).initial())


def test_only_an_earlier_export_is_replaced(cli, refused, module, tmp_path):
    assert "Checked against pencilzero" in cli("export", f"agent={TABLES}", f"out={module}")
    (tmp_path / "app.d.ts").write_text("export {};")
    assert "app.d.ts exists" in refused("export", f"agent={TABLES}", f"out={tmp_path / 'app.mjs'}")
    assert not (tmp_path / "app.mjs").exists()


def test_a_js_file_is_the_same_module(cli, refused, node, module, tmp_path):
    (file := tmp_path / "game.js").write_text("export const mine = 1;")
    assert "game.js exists" in refused("export", f"agent={TABLES}", f"out={file}")
    shutil.copy(module, file)
    cli("export", f"agent={TABLES}", f"out={file}")
    assert {path.name for path in tmp_path.iterdir()} == {"game.js", "game.d.ts"}
    (tmp_path / "package.json").write_text('{"type": "module"}')
    assert_agrees(node, file, pz.agent(f"{TABLES}@0"))


def test_test_vectors_hold_what_the_network_gives(cli, tmp_path):
    cli("export", f"agent={TABLES}", f"out={tmp_path / 'net.onnx'}", "vectors=5")
    vectors = json.loads((tmp_path / "net.vectors.json").read_text())["vectors"]
    agent = pz.agent(f"{TABLES}@0")
    assert len(vectors) == 5
    for vector in vectors:
        state = agent.game.initial().play_all(vector["moves"])
        assert vector["observation"] == state.observation().tolist()
        assert vector["legal"] == state.legal_mask().tolist()
        assert vector["values"][0] == pytest.approx(
            agent.analyze(state).value[state.to_move], abs=1e-3
        )


@pytest.fixture(scope="module")
def pig(tmp_path_factory, quick_training):
    """A run of Pig, and its module."""
    folder = tmp_path_factory.mktemp("pig")
    run = pz.train("pig", run_dir=folder / "run", **quick_training)
    run_command(["export", f"agent={run}", f"out={folder / 'pig.mjs'}"])
    return run, folder / "pig.mjs"


ROLLS = """
    let seed = 1;
    const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
    const [state, counts] = [await pz.newGame(), {}];
    for (let number = 0; number < 1e6; number++) {
      const outcome = state.roll(random);
      counts[outcome] = (counts[outcome] ?? 0) + 1;
    }
    return counts;"""


def assert_rolls_fit(node, module, game):
    counts, odds = node(module, ROLLS), game.initial().chances()
    assert (counts.keys(), sum(counts.values())) == (odds.keys(), 10**6)
    fit = chisquare([counts[outcome] for outcome in odds], [10**6 * p for p in odds.values()])
    assert fit.pvalue > 0.001


def assert_chooses_as_python(node, module, agent):
    positions = [(moves, s) for moves, s in random_games(agent.game, 30) if s.to_move != pz.CHANCE]
    lines, states = zip(*[(moves, s) for moves, s in positions if not s.is_over][:100])
    script = """
        const move = async (moves) => pz.chooseMove(await pz.newGame(moves), { simulations: 200 });
        return Promise.all(given.map(move));"""
    # Rounding may part two moves that are as good as each other.
    assert np.mean(np.array(node(module, script, lines)) == agent.choose_many(states)) >= 0.95


@pytest.mark.slow
def test_a_game_with_dice_agrees_with_python_and_a_million_rolls_fit_their_odds(node, pig):
    run, module = pig
    game = pz.make("pig")
    assert_rolls_fit(node, module, game)
    assert_agrees(node, module, pz.agent(f"{run}@0"))
    assert_shows_the_truth(node, module, game, "own")
    assert_chooses_as_python(node, module, pz.agent(f"{run}@200"))
    script = """
        const start = await pz.newGame(), rolled = start.play("1").play("4");
        const errors = [() => rolled.roll(), () => pz.evaluate(start), () => start.roll(() => 7)]
          .map((call) => { try { call(); } catch (error) { return error.message.slice(0, 13); } });
        return [await pz.chooseMove(start, { random: () => 0.99 }), rolled.rolls, errors];"""
    errors = ["no dice are t", "dice are next", "random must g"]
    assert node(module, script) == ["6", ["1", "4"], errors]


LOADED_DICE = '''
from typing import NamedTuple

from pencilzero import kit

LEAD, ROLLS = kit.fields(2)


class Tables(NamedTuple):
    rolls: int


@kit.compiled
def legal(state, t, mask):
    for action in range(len(mask)):
        mask[action] = (action >= 2) == (state[kit.MOVER] == kit.CHANCE)


@kit.compiled
def apply(state, t, action):
    if action < 2:
        state[LEAD] *= 1 - 2 * action
        state[kit.MOVER] = kit.CHANCE
        return
    state[LEAD] += action - 3
    state[ROLLS] += 1
    state[kit.MOVER] = state[ROLLS] % 2
    if state[ROLLS] == t.rolls:
        kit.win_by_margin(state, state[LEAD])


@kit.compiled
def encode(state, t, planes):
    planes[0, 0], planes[0, 1] = state[LEAD], state[ROLLS]


@kit.compiled
def odds(state, t, action):
    return 10.0 ** (action - 2)


class Turning(kit.MostPointsWin, name="turning"):
    """Keep the lead, or turn it round. A loaded die changes it."""

    hooks = kit.Hooks(legal, apply, encode, odds=odds)

    def tables(self):
        return Tables(6)

    def setup(self):
        state = kit.blank(ROLLS + 1)
        state[kit.MOVER] = kit.CHANCE
        return state

    def actions(self):
        return ["keep", "turn", *self.outcomes()]

    def outcomes(self):
        return ["down", "level", "up"]

    def longest(self):
        return 11

    def widest_margin(self):
        return 6

    def encoding(self):
        return kit.Encoding(["numbers"], (2,))
'''


@pytest.mark.slow
def test_loaded_dice_margins_and_no_drawing(cli, node, quick_training, tmp_path):
    (file := tmp_path / "turning.py").write_text(LOADED_DICE)
    load_game_file(file)
    try:
        game, module = pz.make("turning", payoff="margin"), tmp_path / "turning.mjs"
        run = pz.train(game, run_dir=tmp_path / "run", **quick_training)
        cli("export", f"agent={run}", f"game_file={file}", f"out={module}")
        assert_rolls_fit(node, module, game)
        assert_agrees(node, module, pz.agent(f"{run}@0", game))
        assert_shows_the_truth(node, module, game, "text")
        assert_chooses_as_python(node, module, pz.agent(f"{run}@200", game))
    finally:
        REGISTERED.pop("turning")


def test_a_game_in_plain_python_is_told_that_the_web_needs_compiled_rules(refused, tmp_path):
    file = ROOT / "examples/connect4.py"
    try:
        message = refused("export", f"game_file={file}", f"out={tmp_path / 'game.wasm'}")
    finally:
        REGISTERED.pop("plain_connect4", None)
    assert "needs compiled rules" in message


OWN_GAME = '''
import math
from typing import NamedTuple

import numpy as np

from pencilzero import kit

(BOARD,) = kit.fields(1)
WEIGHTS = np.arange(9.0)


class Tables(NamedTuple):
    side: int


@kit.compiled
def legal(state, t, mask):
    free = [cell for cell in range(9) for _ in range(50) if not state[BOARD + cell]]
    for cell in sorted(set(free)):
        mask[cell] = 1
    EXTRA


@kit.compiled
def apply(state, t, cell):
    if cell > 8:
        raise ValueError("no such cell", cell)
    state[BOARD:].reshape((t.side, t.side))[cell // t.side, cell % t.side] = 1
    kit.end_turn(state)


@kit.compiled
def encode(state, t, planes):
    for _ in range(300):  # In all, this is more than the heap holds.
        scratch = np.zeros(10_000)
    planes[0] = np.tanh(WEIGHTS * state[BOARD:]) + math.log(1 + state[BOARD:].sum()) + scratch[7]
    filled = state[BOARD:].sum() / 4
    planes[0, 0] = math.erf(filled) + math.gamma(filled + 1) + math.asinh(filled)
    planes[0, 1] = math.hypot(filled, 2.0)


class Filling(kit.LastMoveWins, name="filling"):
    """Fill the last cell."""

    hooks = kit.Hooks(legal, apply, encode)

    def tables(self):
        return Tables(3)

    def setup(self):
        return kit.blank(BOARD + 9)

    def actions(self):
        return kit.Grid(3, 3).names()

    def longest(self):
        return 9

    def encoding(self):
        return kit.Encoding(["filled"], (9,))

    def draw(self, state):
        picture = kit.Grid(3, 3).sheet()
        picture.add(*kit.draw_stones(kit.Grid(3, 3), state[BOARD:]))
        return picture
'''


@pytest.mark.slow
def test_a_game_of_ones_own_is_exported_or_told_what_is_missing(spawn, node, tmp_path):
    def command(*arguments):
        return spawn("-m", "pencilzero", *arguments, "game_file=mine.py", cwd=tmp_path)

    (tmp_path / "mine.py").write_text(OWN_GAME.replace("EXTRA", ""))
    assert command("train", "budget.steps=2", "rating.share=0", "run_dir=run").returncode == 0
    assert "Checked against pencilzero" in command("export", "agent=run", "out=mine.mjs").stdout
    script = "return (await pz.newGame(pz.game.moves)).returns;"
    assert node(tmp_path / "mine.mjs", script) == [1, -1]
    script = "return (await pz.newGame(given)).view();"
    found = [node(tmp_path / "mine.mjs", script, moves) for moves in ([], ["b1", "c3"])]
    assert [view["svg"].count("<ellipse") for view in found] == [0, 2]
    assert found[1]["text"] == "The state's numbers: 0 1 0 0 0 0 0 0 1"
    (tmp_path / "mine.py").write_text(OWN_GAME.replace("EXTRA", "mask[0] &= {1: 1}[t.side // 3]"))
    assert re.search("call .*dict.*but no dict", command("export", "out=mine.wasm").stderr)


@pytest.mark.parametrize(
    ("file", "options"), [("version1/nim.wasm", {"heaps": [1, 2]}), ("version2/pig.wasm", {})]
)
def test_stored_rules_are_known_as_ours_and_keep_their_calls(file, options):
    stored = Path(__file__).parent / "samples" / file
    assert files.is_rules(stored)
    assert "Checked" in checking.check(
        stored.read_bytes(), pz.make(stored.stem, **options).initial()
    )
