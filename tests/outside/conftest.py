"""Checks of the built `nfg` that need other programs. `.ci/run` installs those and runs these."""

import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def nfg():
    return str(ROOT / "target/debug/nfg")


@pytest.fixture
def examples():
    return ROOT / "examples"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "story").mkdir()
    return tmp_path / "story"


@pytest.fixture
def serve(nfg, folder):
    """Starts a workbench in `folder`, and gives its process and its address."""
    servers = []

    def serve(*words, **settings):
        command = [nfg, "workbench", *words, *([] if settings else ["--no-open"])]
        servers.append(subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, encoding="utf-8", **settings))
        return servers[-1], servers[-1].stdout.readline().strip()

    yield serve
    for server in servers:
        server.kill()
        server.wait()
