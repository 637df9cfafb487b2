import pytest
from hypothesis import given
from hypothesis import strategies as st

from pencilzero.agents.loading import Effort, Spec, parse_agent
from pencilzero.base.errors import UserError
from pencilzero.cli import COMMANDS
from pencilzero.settings.arguments import from_arguments
from pencilzero.settings.overrides import read_value, sweep
from pencilzero.training.recipes import make_plan
from pencilzero.training.settings import TrainSettings, validate


def settings(*arguments, config=None):
    return from_arguments("train", TrainSettings, list(arguments), config)


@given(st.text("aé0 ,[]=${}\\/:-_.", min_size=1))
def test_a_path_arrives_as_typed(path):
    assert settings(f"run_dir={path}").run_dir == path


def test_options_may_come_before_the_game_and_keep_their_zeros():
    assert settings("env.digits=007", "env=digital_deletions").game().options["digits"] == "007"
    assert settings("+env.size=7", "env=HEX").game().options["size"] == 7


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["env=sim"], (3, 3, 32)),
        (["env=election"], (7, 3, 32)),
        (["env=election", "selfplay.opening_moves=0"], (0, 3, 32)),
        (["env=pen_soccer", "model=residual"], (8, 4, 16)),
        (["env=pen_soccer", "model=residual", "budget.minutes=60"], (8, 7, 64)),
        (["env=pen_soccer", "model=residual", "model.width=24"], (8, 4, 24)),
    ],
)
def test_a_preset_wins_over_the_general_rule_and_a_setting_over_both(arguments, expected):
    chosen = settings("cores=8", *arguments)
    final = make_plan(chosen, chosen.game())
    assert (final.selfplay.opening_moves, final.network.blocks, final.network.width) == expected


def test_a_list_of_agents_needs_no_quotes():
    text = "[runs/a b@200, minimax:2,'runs/x,y']"
    assert read_value("agents", text, list[str]) == ["runs/a b@200", "minimax:2", "runs/x,y"]


def test_a_sweep_is_every_combination():
    jobs = sweep(["seed=range(1,3)", "env.digits=007,010", "env.heaps=[1,2]"])
    assert [varied for _, varied in jobs] == [
        [f"seed={seed}", f"env.digits={digits}"] for seed in (1, 2) for digits in ("007", "010")
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_a_config_file_is_read_however_it_was_saved(tmp_path, encoding):
    text = "# é\r\nenv:\r\n\tname: digital_deletions\r\n\tdigits: 007\r\nseed: 4"
    (file := tmp_path / "mine.yaml").write_bytes(text.encode(encoding))
    read = settings("seed=5", config=str(file))
    assert (read.game().options["digits"], read.seed) == ("007", 5)


def test_keys_and_choices_take_any_letter_case(tmp_path):
    (file := tmp_path / "mine.yaml").write_text("Env: Hex\nSearch:\n  Algorithm: PUCT")
    read = settings("SEED=3", "Model._target_=a.B", "Model.args.nHidden=2", config=str(file))
    validate(read)
    assert (read.game().name, read.search.algorithm, read.seed) == ("hex", "puct", 3)
    assert read.model.args == {"nHidden": 2}


@pytest.fixture
def from_yaml(tmp_path):
    def read(text, *arguments):
        (file := tmp_path / "mine.yaml").write_text(text)
        return settings(*arguments, config=str(file))

    return read


def test_a_number_may_have_an_exponent(from_yaml):
    read = from_yaml("budget: {steps: 1e3}\nmodel: {args: {eps: 1e-5, sizes: [2E2]}}", "seed=2e1")
    assert (read.budget.steps, read.seed) == (1000, 20)
    assert read.model.args == {"eps": 1e-5, "sizes": [200.0]}


@pytest.mark.parametrize("text", ["1e5", "1.10", "no", "2026-01-02", "1_000", "1:30", "010"])
def test_text_in_a_config_file_stays_as_typed(from_yaml, text):
    read = from_yaml(f"run_dir: {text}\nenv: {{name: hex, label: {text}}}")
    assert read.run_dir == read.env["label"] == text


def test_a_value_may_refer_to_other_settings(from_yaml):
    text = "env: {name: hex, size: 5}\nseed: 3\nrun_dir: runs/${env.name}${env.size}-${seed}"
    assert from_yaml(text).run_dir == "runs/hex5-3"
    assert from_yaml(text, "seed=4").run_dir == "runs/hex5-4"
    assert from_yaml(text, "run_dir=${seed}").run_dir == "${seed}"
    assert from_yaml(f"format_version: 1\n{text}").run_dir.endswith("${seed}")


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (
            "env: {name: nim}\nseed: 1\nenv: {misere: true}",
            "line 3: 'env' is already set on line 1",
        ),
        ("env:\n  size: 3\n  size: 4", "line 3: 'size' is already set"),
        ("budget: {steps: 1}\nBudget.steps: 2", "budget.steps is set twice"),
        ("budget: {steps: 1.000}", "must be a whole number"),
        ("budget: {steps: 1e-1}", "must be a whole number"),
        ("model: {args: &a {b: *a}}", "one that holds itself"),
        pytest.param(f"vary: {'[' * 5000}{']' * 5000}", "over 50 deep", id="nested lists"),
        pytest.param(
            "a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)),
            "over 20,000 values",
            id="nested aliases",
        ),
        pytest.param(
            "".join(f"model.args.a{n}: ${{.a{n + 1}}}${{.a{n + 1}}}\n" for n in range(40)),
            "over 24 times",
            id="doubling links",
        ),
        pytest.param(f"run_dir: {'${' * 400}seed{'}' * 400}", "over 24 times", id="nested links"),
        pytest.param(f"run_dir: {'${' * 24}seed{'}' * 24}", "run_dir: ", id="links at the limit"),
        ("selfplay: {lookahead: 0.5}", "unknown setting 'selfplay.lookahead'"),
        ("run_dir: ${sed}", "run_dir: .*'sed' not found"),
    ],
)
def test_a_config_file_that_could_be_misread_is_refused(from_yaml, text, problem):
    with pytest.raises(UserError, match=problem):
        from_yaml(text)


@pytest.mark.parametrize("file", ["rate0.5.yaml", "rate0.5.yml", "rate0.5"])
def test_a_configs_name_may_have_dots(cli, tmp_path, file):
    (tmp_path / file).write_text("env: {name: nim}")
    assert "Nim" in cli("games", "--config-dir", tmp_path, "--config-name", "rate0.5")


def test_a_runs_config_starts_another_run(connect4_run):
    assert settings(config=str(connect4_run / "config.yaml")).model.width == 16


def test_a_runs_config_cannot_name_code(tmp_path):
    for text in "game_file: mine.py", "model: {_target_: os.getcwd}":
        (file := tmp_path / "shared.yaml").write_text(f"format_version: 1\n{text}")
        read = settings(config=str(file))
        assert (read.game_file, read.model._target_) == (None, None)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_and_refuses_unknown_keys(command, cli, refused, capsys):
    with pytest.raises(SystemExit) as stop:
        cli(command, "--help")
    assert stop.value.code == 0
    assert ("runs: []" if command == "compare" else "game_file: null") in capsys.readouterr().out
    assert "unknown setting 'nonsense'" in refused(command, "nonsense=1")


def test_agents_are_parsed(tmp_path):
    (run := tmp_path / "me@home").mkdir()
    assert parse_agent("Minimax:50ms") == Spec("minimax", Effort(seconds=0.05))
    assert parse_agent("untrained@0") == Spec("untrained", Effort(0))
    assert parse_agent(str(run)) == Spec("file", Effort(200), str(run))
    assert parse_agent(f"{run}@2s") == Spec("file", Effort(seconds=2), str(run))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("minmax:2", "did you mean 'minimax'"),
        ("minimax:0", "expected a number from 1"),
        ("minimax@2", "write minimax:2"),
        ("untrained@lots", "not 'lots'"),
        ("runs/none@5", "no run, checkpoint or ONNX file at runs/none"),
    ],
)
def test_a_bad_agent_is_explained(text, message):
    with pytest.raises(UserError, match=message):
        parse_agent(text)


@pytest.mark.parametrize("command", ["--help", "train --help", "games"])
def test_quick_commands_load_no_network_library(spawn, command):
    imports = spawn("-X", "importtime", "-m", "pencilzero", *command.split()).stderr.split()
    assert "pencilzero.cli" in imports
    assert not {"torch", "onnxruntime", "ray"} & set(imports)
