import dataclasses
import importlib.util
import os
import pickle
import pydoc
import re
import sys
from unittest import mock

import pytest

import pencilzero as pz
from pencilzero.base import compiler
from pencilzero.base.compiler import kernel
from pencilzero.base.errors import UserError
from pencilzero.envs import kit as envs_kit
from pencilzero.envs.core.picture import Shape

HELPER = "from pencilzero.base.compiler import compiled\n@compiled\ndef number():\n    return {}\n"
USER = """
from helper import number
from pencilzero.base.compiler import kernel
@kernel
def twice():
    return 2 * number()
print(twice(), sum(twice.stats.cache_hits.values()))
"""


def test_states_are_immutable_and_equal_by_position():
    start = pz.make("connect4").initial()
    assert start.play_all("123") == start.play_all("321") != start.play_all("213")
    assert len({start.play_all("123"), pz.make("connect4").initial().play_all("321")}) == 1
    assert start == pz.make("connect4").initial() != pz.make("connect4", rows=7, cols=6).initial()
    with pytest.raises(ValueError, match="read-only"):
        start.array[0] = 1
    with pytest.raises(AttributeError):
        start.to_move = 1


@pytest.mark.parametrize(
    ("moves", "message"),
    [
        ("1111111", "move 7: '1' is illegal: that column is full"),
        ("8", "'8' is not a move in connect4"),
        ("12121212", "move 8: '2' is illegal: the game is over"),
    ],
)
def test_an_illegal_move_is_explained(moves, message):
    with pytest.raises(ValueError, match=message):
        pz.make("connect4").initial().play_all(moves)


def test_only_a_finished_game_has_returns():
    state = pz.make("nim", heaps=[4, 2, 0, 0]).initial().play("1:4")
    with pytest.raises(UserError, match="not over"):
        _ = state.returns
    assert (state.play("2:2").returns, state.play("2:2").legal_moves()) == ((-1, 1), [])


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("connect4", {"rows": 99}, "rows must be from 3 to 16, not 99"),
        ("connect4", {"rows": 4.5}, "rows takes whole numbers"),
        ("connect4", {"row": 4}, "did you mean 'rows'"),
        ("nim", {"heaps": "[1,"}, "heaps must be a list"),
        ("nim", {"heaps": [0]}, "not all of them empty"),
        ("nim", {"misere": "maybe"}, "misere must be true or false"),
        ("col", {"map": "nowhere.txt"}, "there is no file 'nowhere.txt'"),
    ],
)
def test_a_bad_option_is_named(name, options, message):
    with pytest.raises(UserError, match=message):
        pz.make(name, **options)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda game: pz.make(None), "a game's name must be text"),
        (lambda game: pz.make(game), "a game's name must be text"),
        (lambda game: pz.make("nim", game_file=3), "game_file must be a path"),
        (lambda game: pz.Game("nim"), "pz.make takes a name"),
        (lambda game: pz.Game(type(game.rules)), "an instance of kit.Rules"),
        (lambda game: game.generate("one"), "seed must be"),
        (lambda game: game.generate(-1), "seed must be"),
        (lambda game: game.generate(1, "hard"), "difficulty must be"),
        (lambda game: game.action(None), "None is not a move"),
        (lambda game: game.difference(game), "identity"),
        (lambda game: game.difference({}), "identity"),
        (lambda game: pz.State("nim", [0, 0]), "game must be a Game"),
        (lambda game: pz.State(game, None), "array must be"),
        (lambda game: pz.State(game, game.initial()), "array must be"),
        (lambda game: pz.State(game, game.initial().array, "1:1"), "action must be"),
        (lambda game: pz.State(game, game.initial().array, len(game.actions)), "action must be"),
        (lambda game: game.initial().play(["1:1"]), "is not a move"),
        (lambda game: game.initial().play_all(None), "moves must be a list"),
        (lambda game: game.initial().play_all(b"1:1"), "moves must be a list"),
        (lambda game: game.initial().heuristic("black"), "seat must be"),
        (lambda game: game.initial().heuristic(2), "from 0 to 1, not 2"),
    ],
)
def test_an_argument_of_the_wrong_kind_is_named(call, message):
    with pytest.raises(UserError, match=message):
        call(pz.make("nim"))


def test_an_agent_fits_other_instances_but_not_other_rules():
    path, star = (pz.make("col", map=text) for text in ("a: b\nb: c\n", "x: y z\n"))
    assert star.difference(path.identity()) is None
    assert "observation shape" in pz.make("col").difference(path.identity())
    assert "rules version is 9" in path.difference(path.identity() | {"rules_version": 9})


def test_a_state_can_go_to_another_process():
    state = pz.make("hex", size=3).initial().play("B2")
    assert pickle.loads(pickle.dumps(state)).play("a1") == state.play("a1")


def test_compiled_code_is_cached_until_a_helper_changes(tmp_path, spawn):
    (tmp_path / "user.py").write_text(USER)
    environment = os.environ | {"PENCILZERO_CACHE": str(tmp_path / "cache")}
    printed = []
    for number in 1, 1, 10:
        (tmp_path / "helper.py").write_text(HELPER.format(number))
        printed.append(spawn(tmp_path / "user.py", env=environment).stdout.split())
    assert printed == [["2", "0"], ["2", "1"], ["20", "0"]]


@pytest.mark.parametrize(("suffix", "share"), [("nbi", 0.5), ("nbc", 0.5), ("nb?", 0)])
def test_a_truncated_cache_file_is_replaced(tmp_path, monkeypatch, capsys, suffix, share):
    def seven():
        return 7

    def run_anew():
        function = kernel(seven)
        return function(), sum(function.stats.cache_hits.values())

    monkeypatch.setenv("PENCILZERO_CACHE", str(tmp_path))
    run_anew()
    for file in tmp_path.rglob(f"*.{suffix}"):
        os.truncate(file, int(share * file.stat().st_size))
    assert [run_anew(), run_anew()] == [(7, 0), (7, 1)]
    assert capsys.readouterr().err.count("is damaged") == 1


@pytest.mark.parametrize(
    "name", ["Encoding", "Reflection", "Picture", "Symmetry", "Hooks", "Rules", "Stuck"]
)
def test_help_explains_every_field(name):
    kind = getattr(pz.kit, name)
    fields = list(getattr(kind, "__members__", None) or kind.__annotations__)
    if name == "Picture":
        fields += [field.name for field in dataclasses.fields(Shape)]
    text = pydoc.render_doc(kind, renderer=pydoc.plaintext)
    assert set(fields) <= set(re.findall(r"^ \| {6}(\w+): \S", text, re.M))


def test_without_a_cache_folder_code_is_compiled_anew_and_never_stale(tmp_path, spawn):
    (tmp_path / "user.py").write_text(USER)
    environment = os.environ | {"PENCILZERO_CACHE": str(tmp_path / "user.py" / "cache")}
    for number, printed in (1, "2 0\n"), (10, "20 0\n"):
        (tmp_path / "helper.py").write_text(HELPER.format(number))
        result = spawn(tmp_path / "user.py", env=environment)
        assert result.stdout == printed
        assert result.stderr.count("Set PENCILZERO_CACHE") == 1


def test_playing_a_game_does_not_load_torch(spawn):
    code = "import sys, pencilzero as pz; pz.make('nim').initial(); print('torch' in sys.modules)"
    assert spawn("-c", code).stdout == "False\n"


def test_the_kit_has_help_and_is_the_same_in_both_homes():
    assert pz.kit.__all__ == envs_kit.__all__
    for name in pz.kit.__all__:
        value = getattr(pz.kit, name)
        assert value is getattr(envs_kit, name)
        if getattr(value, "__module__", "").startswith("pencilzero."):
            assert value.__doc__ and not value.__doc__.startswith(f"{name}("), name


@pytest.mark.parametrize(
    "line",
    [
        "import pencilzero as pz; pz.kit",
        "import pencilzero.kit",
        "from pencilzero import kit",
        "from pencilzero.kit import win",
        "from pencilzero.kit import *",
        "from pencilzero.envs import kit",
    ],
)
def test_the_cache_follows_every_import_of_the_kit_to_its_helpers(line, tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(line)
    spec = importlib.util.spec_from_file_location("mine", tmp_path / "mine.py")
    monkeypatch.setitem(sys.modules, "mine", importlib.util.module_from_spec(spec))
    spec.loader.exec_module(sys.modules["mine"])
    with mock.patch.object(compiler, "_read", wraps=compiler._read) as read:
        compiler.fingerprint(["mine"])
    assert {"layout.py", "stones.py"} <= {call.args[0].name for call in read.call_args_list}


def test_a_grid_game_takes_its_grid_from_its_options_or_asks_for_one():
    class Shapeless(envs_kit.GridGame):
        def tables(self):
            return ()

    class Square(Shapeless):
        size: int = envs_kit.option(3, "cells along a side")

    class Oblong(Shapeless):
        rows: int = envs_kit.option(2, "rows")
        cols: int = envs_kit.option(5, "columns")

    assert (Square().grid, Oblong().grid) == (envs_kit.Grid(3, 3), envs_kit.Grid(2, 5))
    with pytest.raises(UserError, match="Shapeless must define grid"):
        Shapeless().actions()
