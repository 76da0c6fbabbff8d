"""What `check` writes as SARIF fits the standard's schema."""

import json
import subprocess

import jsonschema
import pytest
from conftest import ROOT

SCHEMA = ROOT / "node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"
STORIES = [
    *sorted(ROOT.glob("tests/errors/*.nfg")),
    ROOT / "examples/lighthouse.ink",
    ROOT / "examples/ferry.nfg",
    "examples/../examples/kite.nfg",
]


@pytest.mark.parametrize("words", [*([story] for story in STORIES), ["absent.nfg"], [STORIES[-2], "--timeout", "0"]])
def test_a_log_is_valid(nfg, words):
    command = [nfg, "check", *words, "--notes", "--format", "sarif"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, check=False)
    log, schema = json.loads(done.stdout), json.loads(SCHEMA.read_text())
    jsonschema.validate(log, schema, format_checker=jsonschema.FormatChecker())

    (run,) = log["runs"]
    rules = {rule["id"]: rule for rule in run["tool"]["driver"]["rules"]}
    assert all(0 < len(rule["fullDescription"]["text"]) <= 1024 for rule in rules.values())
    assert run["results"] or done.returncode in (0, 3)
    for result in run["results"]:
        place = result["locations"][0]["physicalLocation"]
        uri, region = place["artifactLocation"]["uri"], place.get("region", {})
        assert result["ruleId"] in rules and ".." not in uri and not uri.startswith("/")
        if "endLine" in region:
            assert (region["startLine"], region["startColumn"]) < (region["endLine"], region["endColumn"])
