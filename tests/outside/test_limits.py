"""Every command keeps to its limits on hard inputs, under a cap that the system enforces."""

import json
import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest
from conftest import ROOT

MB = 1 << 20
ALLOWED, OWN_SIZE = 100, 15
BOXES = ROOT / "tests/hard/boxes.nfg"
NINE_ROOMS = ROOT / "examples/nine_rooms.nfg"
# A command that ignored its limit would take far longer than this, however busy the computer.
PATIENCE = 30


def corridor(rooms):
    ways = "".join(f"room r{n + 1}; use two_way(r{n}, on, r{n + 1}, back); object t{n} in r{n};\n" for n in range(rooms))
    things = ", ".join(f"t{n}" for n in range(rooms))
    return f"room you in r0; room r0; {ways} things = {{ {things} }}; use take_and_drop(things);"


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hard")
    (folder / "corridor.nfg").write_text(corridor(700) + "(you, rest) { require r700 contains t0; +game.win; }")
    (folder / "avenue.nfg").write_text(corridor(2000) + "(you, rest) { require r2000 contains t0; +game.win; }")
    (folder / "long.nfg").write_text('(you, talk) { "Well."; }\n' * 600_000)
    (folder / "boxes.nfg").write_text(BOXES.read_text() + 'thread (count(boxes in box3) > 9) { "Full."; }')
    switch = "<place id='a{0}'><initialMarking><text>1</text></initialMarking></place><place id='b{0}'/>"
    switch += "<transition id='t{0}'/><arc source='a{0}' target='t{0}'/><arc source='t{0}' target='b{0}'/>"
    (folder / "wide.pnml").write_text(f"<pnml><net>{''.join(map(switch.format, range(60)))}</net></pnml>")
    events = "".join(f"e{n}: 1 -o r{n}\n" for n in range(60))
    (folder / "wide.scenario").write_text(f"{events}goal: never")
    return folder


def capped(nfg, folder, words, feed=b""):
    """The exit status, the peak of memory in MB, and what was printed."""

    def cap():
        # This counts memory that is reserved and never used too, such as the threads' stacks.
        resource.setrlimit(resource.RLIMIT_DATA, (6 * ALLOWED * MB,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (2 * PATIENCE,) * 2)

    (folder / "in").write_bytes(feed)
    with open(folder / "in") as given, open(folder / "out", "w") as out:
        # `time` is small, so the peak is not that of a copy of Python.
        command = ["/usr/bin/time", "--format=%M", f"--output={folder}/peak", nfg, *map(str, words)]
        done = subprocess.run(
            command, cwd=folder, stdin=given, stdout=out, preexec_fn=cap, timeout=4 * PATIENCE, check=False
        )
    return done.returncode, int((folder / "peak").read_text().split()[-1]) / 1024, (folder / "out").read_text()


HARD = [
    ["check", BOXES],
    ["check", "long.nfg"],
    ["solve", "corridor.nfg", "--disable", "all", "--shortest"],
    ["analyze", BOXES, "--count"],
    ["report", BOXES, "-o", "page.html", "--force"],
    ["test", "boxes.nfg", "--generate"],
    ["fmt", "--check", "long.nfg"],
    ["play", "long.nfg"],
    *[["compile", BOXES, "--to", to] for to in ["smv", "pddl", "promela", "svg"]],
    *[["compile", "avenue.nfg", "--to", to] for to in ["pnml", "dot"]],
    *[["compile", "long.nfg", "--to", to] for to in ["json", "xml", "html"]],
    ["import", "wide.pnml"],
    ["import", "wide.scenario", "--to", "graph"],
    ["direct", NINE_ROOMS, "--simulate", "500", "--work", "500000000"],
]


@pytest.mark.parametrize("words", HARD, ids=lambda words: " ".join(os.path.basename(word) for word in words[:4]))
def test_a_command_stops_within_its_memory(nfg, inputs, words):
    status, peak, _ = capped(nfg, inputs, [*words, "--max-memory", ALLOWED, "--timeout", 5])
    assert status == 3
    assert peak <= 1.1 * ALLOWED + OWN_SIZE


def test_work_that_never_looks_at_the_clock_is_stopped_and_still_answers(nfg, inputs):
    words = ["check", "long.nfg", "--timeout", 0, "--max-memory", 400, "--format", "json"]
    status, _, out = capped(nfg, inputs, words)
    assert (status, json.loads(out)["complete"]) == (3, False) and json.loads(out)["stopped"] in ("time", "memory")


def test_a_director_answers_each_line_within_the_limits(nfg, inputs):
    words = ["direct", NINE_ROOMS, "--work", 5_000_000_000, "--max-memory", ALLOWED, "--timeout", 1]
    status, peak, out = capped(nfg, inputs, words, b"{}\n")
    assert status in (0, 3) and peak <= 1.1 * ALLOWED + OWN_SIZE
    assert status == 3 or len(out.splitlines()) == 2


def test_the_language_server_and_its_checks_share_the_memory(nfg, inputs):
    command = ["/usr/bin/time", "--format=%M", nfg, "lsp", "--max-memory", str(ALLOWED), "--timeout", "5"]
    server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def send(**message):
        body = json.dumps(message)
        server.stdin.write(f"Content-Length: {len(body)}\r\n\r\n{body}".encode())
        server.stdin.flush()

    def receive():
        length = int(server.stdout.readline().split()[-1])
        return server.stdout.read(length + 2).decode()

    send(id=1, method="initialize", params={})
    send(method="textDocument/didOpen", params={"textDocument": {"uri": "untitled:a", "text": BOXES.read_text()}})
    while "the check " not in receive():
        pass
    # Its peak counts once the server has done with it, as it has by the next check.
    send(method="textDocument/didOpen", params={"textDocument": {"uri": "untitled:a", "text": "(you, wait) { }"}})
    while "no win" not in receive():
        pass
    send(id=2, method="shutdown")
    peak = int(server.communicate(timeout=PATIENCE)[1].split()[-1]) / 1024
    assert server.returncode == 0 and ALLOWED / 4 < peak <= 1.1 * ALLOWED + OWN_SIZE


def test_a_slow_reader_is_not_held_against_the_work(nfg, examples):
    words = [nfg, "compile", examples / "orrery.nfg", "--to", "pnml"]
    slow = subprocess.Popen([*words, "--timeout", "3"], stdout=subprocess.PIPE)
    first = slow.stdout.read(1)
    time.sleep(4)
    assert first + slow.stdout.read() == subprocess.run(words, capture_output=True, check=True).stdout
    assert slow.wait() == 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_to_stop_a_write_leaves_what_was_there_and_nothing_else(nfg, inputs, tmp_path, number):
    (tmp_path / "net").write_text("mine")
    words = [nfg, "compile", inputs / "corridor.nfg", "--to", "pnml", "-o", tmp_path / "net", "--force"]
    writer = subprocess.Popen(words)
    while writer.poll() is None and int(Path(f"/proc/{writer.pid}/io").read_text().split()[3]) < MB:
        time.sleep(0.005)
    writer.send_signal(number)
    assert writer.wait() == -number
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_full_disk_leaves_a_story_as_it_was(nfg, tmp_path):
    story = "room a;room b;" * 100
    (tmp_path / "story.nfg").write_text(story)

    def small_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(story),) * 2)

    assert subprocess.run([nfg, "fmt", tmp_path], preexec_fn=small_files, check=False).returncode == 2
    assert [path.read_text() for path in tmp_path.iterdir()] == [story]
