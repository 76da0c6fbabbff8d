"""Real editors, set up with the very lines in the manual."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pexpect
import pytest
from conftest import ROOT

PROGRAMS = ROOT / "target/editors/bin"


def settings(language):
    return re.search(f"```{language}\n(.*?)```", (ROOT / "docs/editors.md").read_text(), re.DOTALL)[1]


@pytest.fixture
def env(nfg, tmp_path):
    homes = {f"XDG_{kind}_HOME": str(tmp_path / kind.lower()) for kind in ["CONFIG", "DATA", "STATE", "CACHE"]}
    return os.environ | homes | {"PATH": f"{Path(nfg).parent}:{os.environ['PATH']}", "TERM": "xterm-256color"}


def test_neovim_opens_edits_sees_the_finding_and_renames(examples, env, tmp_path):
    (tmp_path / "init.lua").write_text(settings("lua"))
    story = shutil.copy(examples / "ferry.nfg", tmp_path / "la traversée.nfg")
    script = Path(__file__).with_name("neovim.lua")
    command = [PROGRAMS / "nvim", "--headless", "-u", "init.lua", "-l", script, story]
    subprocess.run(command, cwd=tmp_path, env=env, check=True, timeout=120)
    seen = json.loads((tmp_path / "seen.json").read_text())
    assert "board ferry" in seen["finding"] and "replay:" in seen["finding"]
    assert seen["misspelt"] == "salv"
    saved = story.read_text()
    assert (
        '"⛴ é";\n        require you contains baume;' in saved
        and "object baume" in saved
        and "contains salve" not in saved
    )


def test_helix_shows_the_finding(examples, env, tmp_path):
    (tmp_path / "config/helix").mkdir(parents=True)
    (tmp_path / "config/helix/languages.toml").write_text(settings("toml"))
    story = shutil.copy(examples / "ferry.nfg", tmp_path)
    helix = pexpect.spawn(
        str(PROGRAMS / "hx"), [f"{story}:12:6"], env=env, cwd=tmp_path, dimensions=(50, 200), timeout=60
    )
    helix.expect_exact("dead-end")
    helix.close(force=True)
