"""Checks of the built `nfg` that need other programs. `.ci/run` installs those and runs these."""

from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def nfg():
    return str(ROOT / "target/debug/nfg")


@pytest.fixture
def examples():
    return ROOT / "examples"
