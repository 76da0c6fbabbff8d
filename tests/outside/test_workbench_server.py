"""Whom the workbench answers, and which files it touches."""

import http.client
import json
import os
import socket
import stat
import subprocess
import threading
import time
from pathlib import Path
from urllib.parse import quote, urlsplit

import pytest

STORY = 'title "One";\nroom you in hall;\nroom hall { (you, win) { +game.win; } }\n'


def request(address, path="", body=None, **headers):
    parts = urlsplit(address)
    connection = http.client.HTTPConnection(parts.netloc, timeout=30)
    own = {"Origin": f"http://{parts.netloc}"} if body is not None else {}
    headers = {name: value for name, value in (own | headers).items() if value}
    connection.request("GET" if body is None else "POST", parts.path + path, body, headers)
    response = connection.getresponse()
    return response.status, response.read(), response.headers


def ask(address, order=None):
    return json.loads(request(address, "ask", json.dumps({"order": order}))[1])


def retitling(title, revision=0):
    edit = {"edit": "set", "slot": [0, 0], "value": title}
    return {"change": {"request": {"edit": [revision, edit]}, "insists": None}}


def until(test):
    deadline = time.monotonic() + 30
    while not test():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def story(folder):
    (folder / "story.nfg").write_text(STORY)
    return folder / "story.nfg"


def test_it_listens_on_loopback_only(serve, story):
    port = urlsplit(serve()[1]).port
    sockets = [line.split() for name in ["tcp", "tcp6"] for line in read_table(name)]
    assert [row[1] for row in sockets if row[1].endswith(f":{port:04X}") and row[3] == "0A"] == [f"0100007F:{port:04X}"]


def read_table(name):
    table = Path("/proc/net") / name
    return table.read_text().splitlines()[1:] if table.exists() else []


def test_only_its_own_page_is_answered(serve, story):
    address, other = serve()[1], serve()[1]
    root, port, body = address.rsplit("/", 2)[0], urlsplit(address).port, json.dumps({"order": retitling("Two")})
    wrong = f"{root}{urlsplit(other).path}"
    assert request(address)[0] == request(address, Host=f"localhost:{port}")[0] == 200
    refused = [
        request(f"{root}/"),
        request(f"{root}/page.css"),
        request(wrong),
        request(wrong, "ask", body),
        request(address[:-2] + "/", "ask", body),
        request(address, Host=f"example.com:{port}"),
        request(address, "ask", body, Host=f"example.com:{port}", Origin=f"http://example.com:{port}"),
        request(address, "ask", body, Origin="http://example.com"),
        request(address, "ask", body, Origin=f"http://127.0.0.1:{port + 1}"),
        request(address, "ask", body, Origin="null"),
        request(address, "ask", body, Origin=None),
        request(address, "changes/9", Origin="http://example.com"),
    ]
    assert [response[0] for response in refused] == [403] * len(refused)
    assert story.read_text() == STORY


def test_the_address_that_a_browser_is_started_with_works_once(serve, story, tmp_path):
    opener = tmp_path / "xdg-open"
    opener.write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/part && mv {tmp_path}/part {tmp_path}/opened\n')
    opener.chmod(0o755)
    address = serve(env=os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"})[1]
    until((tmp_path / "opened").exists)
    ticket = (tmp_path / "opened").read_text().strip()
    assert urlsplit(address).path.strip("/") not in ticket
    assert request(ticket)[2]["Location"] == urlsplit(address).path
    assert request(ticket)[0] == 403


def test_nothing_outside_the_folder_is_read_or_written(serve, story, folder, tmp_path):
    outside = {tmp_path / name: b"room secret;" for name in ["out.nfg", "out.png", "out.layout", "out.html"]}
    for path, contents in outside.items():
        path.write_bytes(contents)
    for link, target in [("in.nfg", "out.nfg"), ("in.png", "out.png"), ("story.layout", "out.layout")]:
        (folder / link).symlink_to(tmp_path / target)
    (folder / "story.html").symlink_to(tmp_path / "out.html")
    (folder / "story-report.html").symlink_to(tmp_path / "new.html")
    (folder / "media").symlink_to(tmp_path)
    (folder / "notes.txt").write_text("secret")
    (folder / "notes.png").symlink_to("notes.txt")
    address = serve()[1]

    for name in ["../out.png", str(tmp_path / "out.png"), "in.png", "media/out.png", "notes.txt", "notes.png"]:
        assert request(address, f"media/{quote(name, safe='')}")[0] == 404, name
    assert request(address, "published/story.html")[0] == 404
    assert "outside" in json.loads(request(address, "media/new.png", b"x")[1])["reason"]
    place = {"change": {"request": {"edit": [0, {"edit": "place", "positions": {"thing hall": [80, 0]}}]}, "insists": 0}}
    for order in [place, {"publish_game": {"can_tap": True}}, "publish_report", {"open": "../out.nfg"}]:
        assert ask(address, order)["refusal"], order
    for name in ["../out.nfg", "in.nfg"]:
        story.write_text(f'include "{name}";')
        until(lambda name=name: name in json.dumps(ask(address)["view"]["verdict"]))
        assert "secret" not in json.dumps(ask(address))
    assert {path: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()} == outside


def test_a_request_that_is_too_large_or_malformed_is_refused(serve, story):
    address = serve()[1]
    parts = urlsplit(address)
    with socket.create_connection(("127.0.0.1", parts.port)) as connection:
        head = f"Host: {parts.netloc}\r\nOrigin: http://{parts.netloc}\r\nContent-Length: {1 << 40}"
        connection.sendall(f"POST {parts.path}ask HTTP/1.1\r\n{head}\r\n\r\n".encode() + b" " * ((16 << 20) + 1))
        assert b" 413 " in connection.recv(100)
    for body in ["", "[" * 100_000, '{"order": "format_the_disk"}', b"\xff"]:
        assert request(address, "ask", body)[0] == 400
    assert "not a picture" in json.loads(request(address, "media/run.sh", b"x")[1])["reason"]
    assert ask(address)["view"]["title"] == "One"


def test_a_file_keeps_its_link_and_its_permissions_and_a_persons_page_is_not_replaced(serve, story, folder):
    real = story.rename(folder / "real.nfg")
    story.symlink_to("real.nfg")
    real.chmod(0o640)
    (folder / "story.html").write_text("Mine.")
    address = serve()[1]
    assert not ask(address, retitling("Two"))["refusal"]
    assert story.is_symlink() and "Two" in real.read_text() and stat.S_IMODE(real.stat().st_mode) == 0o640
    assert "somebody's work" in ask(address, {"publish_game": {"can_tap": False}})["refusal"]["reason"]
    real.chmod(0o440)
    assert "read-only" in ask(address, retitling("Three", 1))["refusal"]["reason"]
    assert sorted(path.name for path in folder.iterdir()) == ["real.nfg", "story.html", "story.nfg"]
    assert (folder / "story.html").read_text() == "Mine."


@pytest.mark.parametrize("edits", [1, 4, 9])
def test_a_killed_server_leaves_a_whole_file_with_all_that_was_saved(serve, story, edits):
    rest = STORY.split("\n", 1)[1] + "// padding\n" * 50_000
    story.write_text(f'title "0";\n{rest}')
    (server, address), saved = serve(), [0]

    def keep_editing():
        try:
            while True:
                assert not ask(address, retitling(str(saved[0] + 1), saved[0]))["refusal"]
                saved[0] += 1
        except (OSError, http.client.HTTPException):
            pass

    writer = threading.Thread(target=keep_editing)
    writer.start()
    until(lambda: saved[0] >= edits)
    server.kill()
    writer.join()
    assert story.read_text() in [f'title "{saved[0] + more}";\n{rest}' for more in (0, 1)]


def test_an_older_check_is_dropped_and_a_limit_is_no_proof(serve, story, folder):
    hard = (Path(__file__).parents[1] / "games/heist.nfg").read_text()
    story.write_text(hard)
    server, address = serve("--timeout", "600")

    def workers():
        found = subprocess.run(["pgrep", "-P", str(server.pid), "-r", "R,S,D"], check=False, capture_output=True)
        return found.stdout.split()

    until(workers)
    first = workers()
    story.write_text(STORY)
    until(lambda: ask(address)["view"]["verdict"]["headline"] == "Proved sound")
    assert first[0] not in workers()

    story.write_text(hard)
    address = serve("--timeout", "0.3")[1]
    until(lambda: ask(address)["view"]["verdict"]["tone"] != "checking")
    verdict = ask(address)["view"]["verdict"]
    assert verdict["tone"] == "warning" and verdict["undecided"]
