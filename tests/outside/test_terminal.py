"""What only happens at a terminal: line editing, hints, progress and Ctrl-C."""

import os

import pexpect


def spawn(nfg, *args, cwd=None):
    env = os.environ | {"TERM": "xterm"}
    return pexpect.spawn(nfg, [str(arg) for arg in args], cwd=cwd, env=env, encoding="utf-8", timeout=60)


def ask(game, keys, reply):
    game.expect_exact("> ")
    game.send(keys + "\r")
    game.expect_exact(reply)


def test_playing(nfg, examples, tmp_path):
    (tmp_path / "precious.txt").write_text("keep")
    game = spawn(nfg, "play", examples / "kite.nfg", cwd=tmp_path)
    game.expect_exact("snatched your kite")
    ask(game, "go nroth", 'Did you mean "go north"?')
    ask(game, "hint", 'Try "go north"')
    ask(game, "go n\t", "smells of hay")
    ask(game, "take ladder", "You take a wooden ladder")
    ask(game, "\x1b[A", "cannot reach")
    ask(game, ":state", "you contains ladder")
    ask(game, "undo", "Undone: take ladder")
    ask(game, ":save precious.txt", "exists already")
    ask(game, ":save walk.txt", "Saved")
    for typed in ['"my game.txt"', "'our game.txt'", "their\\ game.txt"]:
        ask(game, f":save {typed}", 'game.txt"` to')
    game.expect_exact("> ")
    game.sendeof()
    game.expect(pexpect.EOF)
    assert game.wait() == 0
    assert (tmp_path / "walk.txt").read_text() == "go north\n"
    assert (tmp_path / "precious.txt").read_text() == "keep"
    assert sorted(path.name for path in tmp_path.glob("*game*")) == ["my game.txt", "our game.txt", "their game.txt"]

    game = spawn(nfg, "play", examples / "kite.nfg", "--from", "walk.txt", cwd=tmp_path)
    ask(game, ":hint", 'Try "take ladder"')


def test_a_long_search_shows_progress_and_stops_at_ctrl_c(nfg, examples):
    search = spawn(nfg, "solve", examples / "orrery.nfg", "--disable", "all")
    search.expect_exact("Ctrl-C stops")
    search.sendintr()
    search.expect_exact("# Unknown")
    search.expect_exact("it was interrupted")
    search.expect(pexpect.EOF)
    assert search.wait() == 3


def test_ctrl_c_leaves_an_earlier_report_as_it_was(nfg, examples, tmp_path):
    pexpect.run(f"{nfg} report {examples}/kite.nfg -o page.html", cwd=tmp_path)
    earlier = (tmp_path / "page.html").read_text()
    report = spawn(nfg, "report", examples.parent / "tests/games/heist.nfg", "-o", "page.html", cwd=tmp_path)
    report.expect_exact("Ctrl-C stops")
    report.sendintr()
    report.expect(pexpect.EOF)
    assert (report.wait(), (tmp_path / "page.html").read_text()) == (3, earlier)


def test_a_limit_does_not_lose_a_game(nfg, examples):
    for memory in [25, 30, 35, 40]:
        game = spawn(nfg, "play", examples.parent / "tests/hard/boxes.nfg", "--max-memory", memory, "--timeout", 2)
        ask(game, "take box1", "Done")
        game.expect_exact("> ")
        game.send(":hint\r")
        game.expect([r"\[Try ", r"\[No win", r"go on with --from\.\s+take box1"])


def test_no_color_turns_colour_off(nfg, examples, tmp_path):
    (tmp_path / "untidy.nfg").write_text("room  hall;")
    plain = {name: value for name, value in os.environ.items() if "COLOR" not in name} | {"TERM": "xterm"}
    for words in [f"check {examples}/ferry.nfg", "check absent.nfg", "fmt --check untidy.nfg", "--help"]:
        coloured, bare = (
            pexpect.run(f"{nfg} {words}", cwd=tmp_path, env=env) for env in [plain, plain | {"NO_COLOR": "1"}]
        )
        assert b"\x1b[" in coloured and b"\x1b[" not in bare
