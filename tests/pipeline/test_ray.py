"""A real two-node Ray cluster on loopback, which loses a node in mid-run."""

import secrets
import shutil
import subprocess
import time

import psutil
import pytest

from labelcurve.core.settings import read_params
from studies import ENVIRONMENT

LOOPBACK_ONLY = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(32),  # or Ray would write one to the home folder
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system, makes Ray use 127.0.0.1
    **dict.fromkeys(["http_proxy", "https_proxy"], "http://127.0.0.1:9"),
    "no_proxy": "127.0.0.1,localhost",
}


@pytest.fixture
def cluster(monkeypatch):
    for name, value in LOOPBACK_ONLY.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("RAY_worker_niceness", "0")  # or other tests leave the workers no CPU
    from ray.cluster_utils import Cluster

    # The API server asks the clouds' metadata addresses where it is, even with statistics off.
    monkeypatch.setattr("ray._private.node.Node.start_api_server", lambda *_, **__: None)
    node = {"num_cpus": 1, "object_store_memory": 100_000_000, "node_ip_address": "127.0.0.1"}
    notice_quickly = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 1000}
    head = {**node, "include_dashboard": False, "_system_config": notice_quickly}
    cluster = Cluster(initialize_head=True, head_node_args=head)
    try:
        yield cluster, cluster.add_node(**node)
    finally:
        cluster.shutdown()


def training_on(node, running):
    raylet = psutil.Process(node.all_processes["raylet"][0].process.pid)
    for _ in range(1200):
        for process in raylet.children(recursive=True):
            try:
                if "labelcurve.stages.train" in process.cmdline():
                    return process
            except psutil.NoSuchProcess:
                continue
        assert running.poll() is None, running.stdout.read()
        time.sleep(0.1)
    raise AssertionError("The second node was given no training.")


def lose_the_models_of(trainings, study):
    stages = read_params(study / "dvc.lock")["stages"]
    for name in trainings:
        model = stages[name]["outs"][0]
        shutil.rmtree(study / model["path"])
        (study / ".dvc/cache/files/md5" / model["md5"][:2] / model["md5"][2:]).unlink()
    for folder in (".dvc/cache/runs", ".labelcurve/runs"):
        shutil.rmtree(study / folder)


def test_a_cluster_that_loses_a_node_leaves_the_record_of_a_local_run(study, cluster):
    cluster, second = cluster
    trainings = ("train@linear-p020", "train@cnn-p020")
    lose_the_models_of(trainings, study)
    running = subprocess.Popen(
        ["labelcurve", "run", "--ray", cluster.address],
        cwd=study.folder,
        env={**ENVIRONMENT, **LOOPBACK_ONLY},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    try:
        training = training_on(second, running)
        assert not training.cwd().startswith(str(study.folder))
        training.suspend()
        cluster.remove_node(second, allow_graceful=False)
        psutil.wait_procs([training], timeout=1)
        if training.is_running():
            training.kill()
        printed = running.communicate(timeout=900)[0]
    finally:
        running.kill()
    assert running.returncode == 0, printed
    assert len(list((study / ".labelcurve/runs").iterdir())) == len(trainings)
    assert study("git", "status", "--porcelain") == ""
    assert "up to date" in study("dvc", "status")
