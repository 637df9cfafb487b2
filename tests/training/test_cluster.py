"""Self-play on Ray. Whatever starts Ray does so in a network namespace, with no way out."""

import contextlib
import ipaddress
import os
import re
import signal
import socket
import threading
import time
from pathlib import Path

import psutil
import pytest

import pencilzero as pz
from pencilzero.base.compiler import cache_root
from pencilzero.base.errors import UserError
from pencilzero.models.checkpoint import read_checkpoint
from pencilzero.training.bookkeeping.metrics import read_metrics

TUTORIAL = Path(__file__).parents[2] / "docs/your-own-game.md"
SMALL = "model=residual", "model.blocks=1", "model.width=16", "cores=2", "rating.share=0"


@pytest.fixture
def ray_settings(tmp_path, monkeypatch):
    """Ray keeps a token in the home folder. And its workers give way to all other tests."""
    monkeypatch.setenv("RAY_worker_niceness", "0")
    monkeypatch.setenv("PENCILZERO_CACHE", str(cache_root()))
    monkeypatch.setenv("HOME", str(tmp_path))


def attempts_to_leave():
    """How often the kernel has found no route for a packet or a connection."""
    names, counts = (line.split() for line in Path("/proc/net/snmp").read_text().splitlines()[:2])
    ipv6 = re.search(r"Ip6OutNoRoutes\s+(\d+)", Path("/proc/net/snmp6").read_text())
    return int(counts[names.index("OutNoRoutes")]) + int(ipv6[1])


def addresses_in_use():
    hosts = {ipaddress.ip_address(link.laddr.ip) for link in psutil.net_connections("inet")}
    return {getattr(host, "ipv4_mapped", None) or host for host in hosts}


def other_processes():
    return [
        process.info
        for process in psutil.process_iter(["name", "status"])
        if process.pid != os.getpid() and process.info["status"] != psutil.STATUS_ZOMBIE
    ]


@contextlib.contextmanager
def ray_head():
    from ray.cluster_utils import Cluster

    from pencilzero.training.cluster.connection import loopback_only

    with loopback_only():
        os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
        cluster = Cluster(shutdown_at_exit=False)
        try:
            add_node(cluster, include_dashboard=False)
            yield cluster
        finally:
            cluster.shutdown()


def add_node(cluster, **options):
    return cluster.add_node(num_cpus=1, object_store_memory=100 * 2**20, **options)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["cluster.address=head"], "must be local or HOST:PORT"),
        (["cluster.address=local", "deterministic=true", "budget.steps=1"], "cannot use a cluster"),
        (["cluster.address=local", "selfplay.backend=torch"], "workers run ONNX graphs"),
    ],
)
def test_a_mistake_is_refused(refused, tmp_path, arguments, message):
    assert message in refused("train", "env=nim", f"run_dir={tmp_path}", *arguments)


@pytest.mark.parametrize("is_off", [False, True], ids=["Linux", "Windows and macOS"])
def test_a_silent_head_is_explained_by_rays_variable_where_clusters_are_off(monkeypatch, is_off):
    from pencilzero.training.cluster import connection

    monkeypatch.setattr(connection.ray_constants, "ENABLE_RAY_CLUSTER", not is_off)
    with socket.socket() as silent, pytest.raises(UserError, match="does not answer") as refusal:
        silent.bind(("127.0.0.1", 0))
        connection._require_listener(f"127.0.0.1:{silent.getsockname()[1]}")
    assert ("set RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER=1" in str(refusal.value)) == is_off


@pytest.mark.slow
@pytest.mark.isolated
def test_an_address_that_does_not_answer_is_refused(refused, tmp_path, ray_settings):
    message = refused("train", "env=nim", f"run_dir={tmp_path}", "cluster.address=127.0.0.1:6379")
    assert "does not answer" in message


@pytest.mark.slow
@pytest.mark.isolated
def test_local_stays_on_loopback_and_leaves_no_process(start_training, ray_settings):
    games = 0
    for stop in signal.SIGKILL, signal.SIGINT:
        with start_training("env=nim", "cluster.address=local", *SMALL) as training:
            training.wait_until(lambda: "Self-play begins" in training.printed)
            row = training.wait_for_row(lambda row, games=games: row["games"] > games + 2000)
            assert row["workers"] == 1
            assert row["rss_mb"] > psutil.Process(training.pid).memory_info().rss / 2**20 + 100
            assert addresses_in_use() and all(host.is_loopback for host in addresses_in_use())
            training.send_signal(stop)
            training.wait()
        games = row["games"]
        deadline = time.monotonic() + 120
        while other_processes() and time.monotonic() < deadline:
            time.sleep(0.5)
        assert other_processes() == []
    assert (training.returncode, "Traceback" in training.printed) == (130, False)
    assert attempts_to_leave() == 0


@pytest.mark.slow
@pytest.mark.isolated
def test_nodes_die_and_join_while_a_users_own_game_trains(start_training, tmp_path, ray_settings):
    source = "\n".join(re.findall(r"^```python\n(.*?)^```", TUTORIAL.read_text(), re.M | re.S))
    (game_file := tmp_path / "obstruction.py").write_text(source)
    with ray_head() as cluster:
        node = add_node(cluster)
        settings = f"game_file={game_file}", f"cluster.address={cluster.address}", *SMALL
        with start_training(*settings) as training:

            def plays_on_with(workers):
                then = training.wait_for_row(lambda row: row["workers"] == workers)
                training.wait_for_row(
                    lambda row: row["workers"] == workers and row["steps"] > then["steps"] + 20
                )

            plays_on_with(2)
            game_file.unlink()  # a new node must get the game from the run
            cluster.remove_node(node, allow_graceful=False)
            plays_on_with(1)
            add_node(cluster)
            plays_on_with(2)
            assert all(host.is_loopback for host in addresses_in_use())
            training.terminate()
            assert training.wait() == 130, training.printed
    assert "A worker was lost" in training.printed
    assert "raylet" not in training.printed
    assert read_checkpoint(training.folder).game["name"] == "obstruction"
    assert attempts_to_leave() == 0


@pytest.mark.slow
@pytest.mark.isolated
def test_a_slow_learner_holds_the_workers_back_and_stale_games_are_dropped(
    tmp_path, monkeypatch, ray_settings
):
    from pencilzero.training.learning.torch_learner import TorchLearner

    update = TorchLearner._update
    monkeypatch.setattr(TorchLearner, "_update", lambda *given: time.sleep(0.1) or update(*given))
    settings = {"cluster": {"address": "local", "staleness": 0}, "learning.batch_size": 128}
    small = {
        "model": {"family": "residual", "blocks": 1},
        "selfplay.games": 32,
        "rating.share": 0,
        "budget.steps": 120,
    }
    run = pz.train("connect4", run_dir=tmp_path / "run", **settings, **small)
    *_, last = read_metrics(run)
    assert last["stale_games"] > 0
    assert last["positions"] < 128 * 120 + 10_000


@pytest.mark.slow
@pytest.mark.isolated
def test_tables_grow_on_a_cluster_and_long_games_are_not_stale(tmp_path, monkeypatch, ray_settings):
    from pencilzero.training.cluster.pool import RayPool

    monkeypatch.setattr(RayPool, "play", lambda *_: time.sleep(0.01))  # Only the worker plays.
    monkeypatch.setattr(RayPool, "publish_seconds", 0.3)
    monkeypatch.setattr("pencilzero.training.bookkeeping.keeper._REPORT_SECONDS", 0.1)
    deep = {"search.simulations": 300, "selfplay.games": 8, "budget.games": 60}
    settings = {"cluster.address": "local", "learning.batch_size": 16, "rating.share": 0}
    run = pz.train(pz.make("hex", size=9), run_dir=tmp_path / "run", **deep, **settings)
    *_, last = rows = list(read_metrics(run))
    assert {row["places"] for row in rows} == {36, 49, 81}
    assert (last["backend"], last["stale_games"]) == ("compiled", 0)


@pytest.mark.slow
@pytest.mark.isolated
def test_many_workers_search_deeper_and_share_one_copy_of_the_weights(
    tmp_path, monkeypatch, ray_settings, capsys
):
    from pencilzero.training.cluster import pool

    put, stored, receivers = pool.ray.put, [], set()
    monkeypatch.setattr(pool.ray, "put", lambda given: stored.append(given.number) or put(given))
    monkeypatch.setattr(pool, "_CORES_A_RECEIVER", 1)
    monkeypatch.setattr(pool.RayPool, "play", lambda *_: time.sleep(0.01))  # Only workers play.
    accept = pool.RayPool.accept

    def noted(self, *given):
        receivers.add(threading.get_ident())
        accept(self, *given)
        if len(receivers) > 1 and len(stored) > 1:
            self._totals.games += 10**6

    monkeypatch.setattr(pool.RayPool, "accept", noted)
    settings = {"cluster": {"address": "local", "workers": 2}, "cores": 2, "rating.share": 0}
    run = pz.train("connect4", run_dir=tmp_path / "run", budget={"games": 10**6}, **settings)
    *_, last = read_metrics(run)
    assert "With 2 workers, each makes 32 simulations a move." in capsys.readouterr().out
    assert last["simulations"] / last["positions"] > 18
    assert len(receivers) == 2 and stored == sorted(set(stored))
