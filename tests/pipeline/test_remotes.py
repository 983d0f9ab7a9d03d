"""Two clones that share a cache, in a folder and on a real S3 server on loopback."""

import os
import shutil
import socket
import subprocess
import time
import zipfile

import pytest

from studies import PLANTED, Terminal


def free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [each.getsockname()[1] for each in sockets]
    for each in sockets:
        each.close()
    return ports


@pytest.fixture
def bucket(tmp_path, monkeypatch):
    """The endpoint of a SeaweedFS server with an empty bucket, and a client for it."""
    if shutil.which("weed") is None and not os.environ.get("CI"):
        pytest.skip("SeaweedFS is not installed")
    import s3fs

    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    parts = [
        f"{p}.port{kind}" for p in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")
    ]
    ports = dict(zip(parts, free_ports(len(parts)), strict=True))
    (tmp_path / "s3").mkdir()
    server = subprocess.Popen(
        [
            *("weed", "server", "-s3", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-dir=."),
            *("-master.telemetry=false", "-master.volumeSizeLimitMB=64", "-s3.port.iceberg=0"),
            *(f"-{part}={port}" for part, port in ports.items()),
        ],
        cwd=tmp_path / "s3",
        env={**os.environ, "AWS_ACCESS_KEY_ID": "key", "AWS_SECRET_ACCESS_KEY": "secret"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        for _ in range(120):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", ports["s3.port"])) == 0:
                    break
            assert server.poll() is None
            time.sleep(0.5)
        endpoint = f"http://127.0.0.1:{ports['s3.port']}"
        client = s3fs.S3FileSystem(key="key", secret="secret", endpoint_url=endpoint)
        client.mkdir("study")
        yield endpoint, client
    finally:
        server.kill()
        server.wait()


def clone_of(study, folder):
    study.commit()
    study("dvc", "push", "--all-commits", "--run-cache")
    study("git", "clone", "--quiet", ".", folder)
    shutil.copytree(study / "inputs", folder / "inputs", dirs_exist_ok=True)
    return Terminal(folder)


def files_with_planted_text(folder):
    forms = [PLANTED[1:].encode(encoding) for encoding in ("utf-8", "utf-32-le")]
    files = [file for file in folder.rglob("*") if file.is_file()]
    assert len(files) > 20
    found = []
    for file in files:
        contents = [file.read_bytes()]
        if zipfile.is_zipfile(file):
            with zipfile.ZipFile(file) as archive:
                contents += [archive.read(name) for name in archive.namelist()]
        found += [file for content in contents if any(form in content for form in forms)]
    return found


def test_a_clone_pulls_from_a_folder_and_then_trains_only_what_it_changes(study, tmp_path):
    study("dvc", "remote", "add", "--default", "team", tmp_path / "remote")
    clone = clone_of(study, tmp_path / "clone")
    assert clone.trained_by("dvc", "repro", "--pull") == set()
    assert clone("git", "status", "--porcelain") == ""
    clone.set({"models.linear.repeats": 1})
    assert clone.trained_by("labelcurve", "run") == {"linear-p020", "linear-p100"}

    assert files_with_planted_text(study / "data")
    assert not files_with_planted_text(study / ".dvc/cache")
    assert not files_with_planted_text(tmp_path / "remote")
    assert PLANTED[1:] not in study("git", "log", "--all", "--patch")


def test_a_clone_without_the_reports_pulls_the_results_and_is_told_what_to_copy(study, tmp_path):
    study("dvc", "remote", "add", "--default", "team", tmp_path / "remote")
    clone = clone_of(study, tmp_path / "clone")
    (clone / "inputs/reports.csv").unlink()
    clone("dvc", "pull")
    assert (clone / "data/final").is_dir()
    assert "inputs/reports.csv" in clone("labelcurve", "run", status=1)
    assert (clone / "data/final").is_dir()


def test_a_clone_pulls_from_s3_which_holds_no_report_text(study, bucket, tmp_path):
    endpoint, client = bucket
    study("dvc", "remote", "add", "--default", "team", "s3://study/cache")
    options = {"endpointurl": endpoint, "access_key_id": "key", "secret_access_key": "secret"}
    for option in options.items():
        study("dvc", "remote", "modify", "team", *option)
    clone = clone_of(study, tmp_path / "clone")
    assert clone.trained_by("dvc", "repro", "--pull") == set()
    assert (clone / "data/models/cnn/p100").is_dir()
    client.get("study/cache", str(tmp_path / "downloaded"), recursive=True)
    assert not files_with_planted_text(tmp_path / "downloaded")
