import json
from pathlib import Path

import pytest

import pencilzero as pz
from pencilzero.envs.checking.conformance import check_game
from pencilzero.envs.core.behaviour import digest_of
from pencilzero.envs.registry import built_in, rules_of

DIGESTS = json.loads(Path(__file__).with_name("rules_digests.json").read_text())


@pytest.mark.parametrize("name", built_in())
def test_game_conforms(name):
    for options in [*rules_of(name).samples, {}]:
        game = pz.make(name, **options)
        results = check_game(game, games=30 if options else 6)
        assert [result for result in results if result.problem] == [], game
    # Files hold no digest for a built-in game, so only its version can tell users of a change.
    assert digest_of(game.rules) == DIGESTS[name], "it plays differently: raise its version"
