"""The package holds all that the build needs, and what it installs runs anywhere."""

import json
import re
import shutil
import subprocess
import tarfile

from conftest import ROOT


def run(*words, cwd=ROOT, **more):
    return subprocess.run(words, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True, **more).stdout


def test_the_package_installs_and_runs_by_itself(tmp_path):
    run("cargo", "package", "--quiet", "--locked", "--no-verify", "--allow-dirty", "--target-dir", tmp_path)
    with tarfile.open(next(tmp_path.glob("package/*.crate"))) as package:
        package.extractall(tmp_path / "source")
    source = next((tmp_path / "source").iterdir())
    built_libraries = ["--debug", "--target-dir", ROOT / "target"]
    run("cargo", "install", "--quiet", "--locked", "--path", source, "--root", tmp_path, *built_libraries)
    shutil.rmtree(source)
    nfg = tmp_path / "bin/nfg"
    run(nfg, "new", "tale", cwd=tmp_path)
    assert "No flaws found" in run(nfg, "check", "tale/story.nfg", cwd=tmp_path)
    assert "1 passed" in run(nfg, "test", "tale", cwd=tmp_path)
    assert "<svg" in run(nfg, "report", "tale/story.nfg", "-o", "-", cwd=tmp_path)


def test_the_release_is_one_folder_with_all_that_its_manual_links_to(tmp_path):
    (tmp_path / "nfg").write_text("the program")
    run(".ci/archive", tmp_path / "nfg", tmp_path / "nfg-any.tar.gz")
    with tarfile.open(tmp_path / "nfg-any.tar.gz") as archive:
        archive.extractall(tmp_path / "unpacked")
    (folder,) = (tmp_path / "unpacked").iterdir()
    assert (folder / "nfg").is_file()
    for page in folder.glob("**/*.md"):
        for link in re.findall(r"\]\(([^):#]+)[)#]", page.read_text()):
            assert (page.parent / link).exists(), f"{page.name} links to {link}"


def test_no_workspace_can_choose_the_program_that_the_extension_runs():
    manifest = json.loads((ROOT / "editors/vscode/package.json").read_text())
    assert manifest["capabilities"]["untrustedWorkspaces"]["supported"] is True
    assert {one["scope"] for one in manifest["contributes"]["configuration"]["properties"].values()} == {"machine"}


def test_the_man_page_typesets_without_a_warning(nfg):
    page = run("groff", "-man", "-ww", "-Tutf8", "-P-cbou", input=run(nfg, "man"), stderr=subprocess.STDOUT)
    assert "nfg check story.nfg --watch" in page and "warning:" not in page


def test_bash_completes_a_flag(nfg):
    ask = 'COMP_WORDS=(nfg check --wa); COMP_CWORD=2; _nfg nfg --wa check; echo "${COMPREPLY[@]}"'
    assert run("bash", input=run(nfg, "completions", "bash") + ask) == "--watch\n"
