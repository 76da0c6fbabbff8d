"""The report and the published game, in headless Chromium."""

import json
import shutil
import subprocess

import pytest
from lxml import etree
from playwright.sync_api import expect, sync_playwright

MARKUP = "</script></style></title><img src=x onerror=alert(1)><b>&amp; '\" ]]> <!-- `<i>`"
PIXEL = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><script>alert(1)</script></svg>'


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which("chromium-browser")
        assert path, "these tests need Chromium"
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser, nfg, tmp_path):
    """Opens what a command writes. Nothing may then go wrong in the page, and it may ask for nothing else."""
    troubles, contexts = [], []

    def visit(verb, story, *flags, **settings):
        target = tmp_path / f"page{len(contexts)}.html"
        subprocess.run([nfg, verb, story, *flags, "-o", target], check=True)
        contexts.append(browser.new_context(permissions=["clipboard-read", "clipboard-write"], **settings))
        page = contexts[-1].new_page()
        page.set_default_timeout(10_000)
        page.on("console", lambda message: troubles.append(message.text))
        page.on("pageerror", troubles.append)
        page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
        own = (target.as_uri(), "data:")
        page.on("request", lambda request: request.url.startswith(own) or troubles.append(request.url))
        page.goto(target.as_uri())
        return page

    yield visit
    for context in contexts:
        context.close()
    assert troubles == []


def say(page, *commands):
    for command in commands:
        page.get_by_label("Command", exact=True).fill(command)
        page.keyboard.press("Enter")


def restart(page):
    page.get_by_role("button", name="Restart").click()
    page.get_by_role("button", name="Yes, begin again").click()


def go_back_to(page, words):
    page.locator(".earlier").evaluate("details => details.open = true")
    page.locator(".earlier").get_by_role("button", name=words).click()


def outcome(nfg, story, transcript):
    done = subprocess.run(
        [nfg, "play", story, "--format", "json"], input=transcript.encode(), capture_output=True, check=True
    )
    return json.loads(done.stdout)["outcome"]


def copied(page):
    page.get_by_role("button", name="Copy transcript").click()
    expect(page.get_by_role("status")).to_have_text("Copied.")
    return page.evaluate("navigator.clipboard.readText()")


def test_a_finding_replays_to_its_dead_end_and_the_reader_plays_on_to_a_win(visit, nfg, examples):
    page = visit("report", examples / "ferry.nfg")
    expect(page.locator(".verdict")).to_contain_text("1 error found")
    page.get_by_role("heading", name="can leave the story impossible to win").click()
    expect(page.locator(".state")).to_contain_text("island")
    expect(page.locator("#rooms .here")).to_contain_text("island")
    expect(page.locator(".inset .here")).to_contain_text("island")
    say(page, "heal hermit")
    expect(page.locator(".log .refused")).to_have_count(1)

    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#rooms .here")).to_contain_text("village")
    say(page, "go north", "TAKE  salve", "go south", "board ferry", "heal hermit")
    expect(page.locator(".log .ending")).to_contain_text("You have won, in 5 turns")
    assert outcome(nfg, examples / "ferry.nfg", copied(page)) == "win"


@pytest.mark.parametrize("name", ["orrery", "skerry", "dungeon", "nine_rooms"])
def test_each_win_replays_with_its_luck_and_each_step_can_be_gone_back_to(visit, nfg, examples, name):
    page = visit("report", examples / f"{name}.nfg", "--simulate", "6")
    for win in page.locator("#wins .path").all():
        win.locator(".replay").click()
        expect(page.locator(".log .ending")).to_contain_text("You have won")
        assert outcome(nfg, examples / f"{name}.nfg", copied(page)) == "win"
    page.locator("#wins details").first.evaluate("details => details.open = true")
    page.locator("#wins li button").nth(2).click()
    expect(page.locator(".log .typed")).to_have_count(3)
    expect(page.locator(".histogram")).to_have_count(2 if name in ("dungeon", "nine_rooms") else 0)
    expect(page.locator(".storyboard img")).to_have_count(2 if name == "skerry" else 0)


def test_pictures_pan_zoom_and_link_to_the_source(visit, examples):
    page = visit("report", examples / "orrery.nfg", "--net", "take rope")
    canvas, svg = page.locator("#rooms .canvas"), page.locator("#rooms svg")

    def view():
        return [float(number) for number in svg.get_attribute("viewBox").split()]

    canvas.focus()
    whole = view()
    page.keyboard.type("++")
    near = view()
    page.keyboard.press("ArrowRight")
    assert near[2] < whole[2] and view()[0] > near[0]
    box, before = canvas.bounding_box(), view()
    page.mouse.move(box["x"] + 300, box["y"] + 300)
    page.mouse.down()
    page.mouse.move(box["x"] + 360, box["y"] + 300, steps=3)
    page.mouse.up()
    assert view()[0] < before[0] and "#" not in page.url

    page.locator("#rooms select").select_option(label="dome")
    page.locator("#rooms .found").click()
    expect(page.locator(".line:target")).to_contain_text("room dome")
    expect(page.locator("#net svg")).to_contain_text("> take rope")
    page.get_by_label("The net of").first.select_option(label="read letter")
    expect(page.locator("#net svg")).to_contain_text("you.knows_the_book")
    page.get_by_label("Filter the actions").fill("berries")
    expect(page.locator("#conditions tbody tr:visible")).to_have_count(2)


def test_it_works_by_keyboard_in_the_dark_and_on_a_phone(visit, examples):
    page = visit("report", examples / "ferry.nfg", viewport={"width": 360, "height": 700}, color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    dark = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.get_by_label("Switch between light and dark").press("Enter")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != dark

    expect(page.locator("#player")).to_be_hidden()
    replay = page.get_by_role("button", name="Replay it")
    replay.press("Enter")
    expect(page.locator(".log .remark")).to_be_in_viewport()
    page.keyboard.press("Escape")
    expect(replay).to_be_focused()


PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}


@pytest.mark.parametrize("settings", [{}, PHONE], ids=["desk", "phone"])
def test_a_finding_links_to_its_place_on_the_map(visit, tmp_path, settings):
    story = tmp_path / "story.nfg"
    corridor = "".join(f"room r{n + 1}; use two_way(r{n}, east, r{n + 1}, west);" for n in range(20))
    story.write_text(f"""room you in r0; room r0; room attic; object vase {{ state {{ broken }} }} {corridor}
        extend r20 {{ (you, smash) {{ +?vase.broken; }} (you, sell) {{ require !vase.broken; +game.win; }} }}
        extend r0 {{ (you, up) {{ require false; move you to attic; }} }}""")
    page = visit("report", story, **settings)
    expect(page.locator("#rooms .shape", has_text="r20")).not_to_be_in_viewport()
    for finding, room in [(".finding.error", "r20"), (".finding.warning", "attic")]:
        page.locator(finding).get_by_role("link", name=f"on the map: {room}").click()
        expect(page.locator("#rooms .found")).to_contain_text(room)
        expect(page.locator("#rooms .found")).to_be_in_viewport(ratio=0.9)


def test_on_a_phone_captions_can_be_read_and_one_finger_scrolls_past_a_tall_picture(visit, examples):
    page = visit("report", examples / "orrery.nfg", **PHONE)
    heights = page.locator(".canvas text.note").evaluate_all(
        "texts => texts.map((text) => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().d)"
    )
    assert min(heights) >= 11
    screen, canvas = page.context.new_cdp_session(page), page.locator("#puzzles .canvas")

    def swipe_up(*fingers):
        """How far the page scrolls, and how far the picture does."""
        canvas.evaluate("canvas => canvas.scrollIntoView({ block: 'center' })")
        where = "canvas => [scrollY, canvas.firstChild.viewBox.baseVal.y]"
        before = canvas.evaluate(where)
        for y in range(500, 280, -20):
            points = [{"x": x, "y": y, "id": x} for x in fingers]
            screen.send("Input.dispatchTouchEvent", {"type": "touchMove" if y < 500 else "touchStart", "touchPoints": points})
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        return [new - old for new, old in zip(canvas.evaluate(where), before, strict=True)]

    expect(page.locator("#puzzles figcaption")).to_be_visible()
    scrolled, moved = swipe_up(120, 240)
    assert scrolled == 0 and moved > 100
    scrolled, moved = swipe_up(180)
    assert scrolled > 100 and moved < 50


@pytest.mark.parametrize("name", ["ferry", "skerry"])
def test_next_steps_through_a_win_for_as_long_as_the_play_keeps_to_it(visit, examples, name):
    page = visit("report", examples / f"{name}.nfg")
    win, step = page.locator("#wins .path").first, page.locator(".next")
    commands = [line.split("@")[0].strip() for line in win.get_attribute("data-transcript").splitlines()]
    commands = [command for command in commands if command]
    expect(step).to_be_hidden()
    win.get_by_role("button", name="Step through").click()
    page.locator(".choices").evaluate("details => details.open = true")
    page.locator(".choices button").filter(has_not_text=commands[0]).first.click()
    expect(step).to_be_hidden()
    page.get_by_role("button", name="Undo").click()
    step.focus()
    for turn, command in enumerate(commands):
        expect(page.locator(".log .typed")).to_have_text(commands[:turn])
        expect(page.locator(".stepper")).to_have_text(f"Next: {command}turn {turn + 1} of {len(commands)}")
        page.keyboard.press("Enter")
    expect(page.locator(".log .ending")).to_contain_text("You have won")
    expect(step).to_be_hidden()


@pytest.fixture
def marked_up(tmp_path):
    """A story with markup wherever it can have text, and with media inside its folder and outside."""
    folder, text = tmp_path / "<b>folder", json.dumps(MARKUP)
    folder.mkdir()
    (folder / "in.svg").write_text(PIXEL)
    (tmp_path / "secret.svg").write_text(PIXEL)
    (folder / "link.svg").symlink_to(tmp_path / "secret.svg")
    (folder / ".env").write_text("secret")
    (folder / "env.svg").symlink_to(folder / ".env")
    story = folder / "<i>story&.nfg"
    story.write_text(f"""// {MARKUP}
        room you in hall; room hall {text}; room pit {text}; object gem {text} in you {{ state {{ cut }} }}
        start {{ {text}; }}
        extend hall {{ (you, "<u>jump") {{ {text}; move you to pit; }} (you, win) {{ require gem.cut else {text}; +game.win; }} }}
        (you, "<s>cut") {{ require here == hall; +?gem.cut; }}
        graph plot {{ node one {text} {{
            storyboard {text} "in.svg" "../secret.svg" "link.svg" "env.svg" "<b>.png";
            when (gem.cut /* {MARKUP} */) {{ plot becomes two; }}
        }} node two; }}
        assert never (here == pit) {text};""")
    return story


def test_a_storys_text_stays_text(visit, marked_up):
    page = visit("report", marked_up)
    page.get_by_role("button", name="Replay it").first.click()
    for place in [".log", ".state", ".storyboard h4", ".storyboard article > p:last-child", "#source", "#rooms svg"]:
        expect(page.locator(place)).to_contain_text(MARKUP)
    say(page, "<img src=x onerror=alert(2)>")
    expect(page.locator("u, s, .log :not(p), h1 *, h3 b, svg b")).to_have_count(0)
    expect(page.locator("img")).to_have_count(1)
    assert page.locator("img").evaluate("image => image.naturalWidth") == 9
    expect(page.locator(".storyboard .aside")).to_have_count(4)

    game = visit("compile", marked_up, "--to", "html")
    say(game, "win", "<S>cut", "win")
    expect(game.locator(".log p")).to_contain_text([MARKUP, "win", MARKUP, "<S>cut", "You have won"])


@pytest.mark.parametrize("picture", ["map", "chart"])
def test_a_picture_of_its_own_keeps_text_as_text(nfg, marked_up, picture):
    def run(to):
        return subprocess.run(
            [nfg, "compile", marked_up, "--to", to, "--picture", picture], capture_output=True, check=True
        ).stdout

    by_graphviz = subprocess.run(["dot", "-Tsvg"], input=run("dot"), capture_output=True, check=True).stdout
    for svg in (etree.fromstring(run("svg")), etree.fromstring(by_graphviz)):
        assert {"map": MARKUP, "chart": "<s>cut"}[picture] in "".join(svg.itertext())
        assert not svg.findall(".//{*}img") and not svg.findall(".//{*}script")


def test_the_published_game_gives_nothing_away_and_keeps_its_place(visit, examples):
    page = visit("compile", examples / "skerry.nfg", "--to", "html")
    assert not any(word in page.content() for word in ["Thirty shillings", "thirty_shillings", "dead-end"])
    assert "Too late for the lamp" not in page.evaluate("JSON.stringify(embeddedStory())")
    say(page, "west", "talk to maud")
    page.reload()
    expect(page.locator(".log .typed")).to_have_text(["west", "talk to maud"])
    restart(page)
    expect(page.locator(".log .typed")).to_have_count(0)
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".log .typed")).to_have_count(2)


def test_the_published_game_opens_a_save_of_the_first_release(visit, examples):
    released = examples.parent / "tests/released"
    page = visit("compile", released / "hatch.nfg", "--to", "html")
    saved = (released / "hatch.page.txt").read_text()
    page.evaluate("saved => localStorage.setItem(`nfg ${location.pathname}`, saved)", saved)
    page.reload()
    expect(page.locator(".log .typed")).to_have_text(["take lamp", "kick hatch"])
    expect(page.locator(".log")).to_contain_text("Ouch.")
    say(page, "xyzzy")
    page.reload()
    expect(page.locator(".log .typed")).to_have_text(["take lamp", "kick hatch"])


def test_the_published_game_opens_a_save_with_earlier_plays(visit, examples):
    released = examples.parent / "tests/released"
    page = visit("compile", released / "hatch.nfg", "--to", "html")
    saved = (released.parent / "outside/hatch.page.json").read_text()
    page.evaluate("saved => localStorage.setItem(`nfg-page-save ${location.pathname}`, saved)", saved)
    page.reload()
    expect(page.locator(".log .typed")).to_have_text(["take lamp"])
    go_back_to(page, "2 turns")
    expect(page.locator(".log")).to_contain_text("Ouch.")


WALK = ["go north", "take salve", "go south", "go north"]
PAGES = pytest.mark.parametrize("command", [("compile", "--to", "html"), ("report",)], ids=["game", "report"])


@PAGES
@pytest.mark.parametrize("by_mouse", [True, False])
def test_what_is_typed_after_undo_is_a_command(visit, examples, command, by_mouse):
    page = visit(command[0], examples / "ferry.nfg", *command[1:])
    say(page, *WALK)
    undo = page.get_by_role("button", name="Undo")
    undo.click() if by_mouse else undo.press("Enter")
    page.keyboard.type("go north\n")
    expect(page.locator(".log .typed")).to_have_text(WALK)


@PAGES
def test_restart_asks_and_the_play_can_be_had_back_later(visit, examples, command):
    page = visit(command[0], examples / "ferry.nfg", *command[1:])
    say(page, *WALK)
    page.get_by_role("button", name="Restart").click()
    page.get_by_role("button", name="No, play on").click()
    expect(page.locator(".question")).to_be_hidden()
    expect(page.locator(".log .typed")).to_have_text(WALK)

    restart(page)
    page.keyboard.type("board ferry\n")
    if command[0] == "compile":
        page.reload()
    go_back_to(page, "4 turns")
    expect(page.locator(".log .typed")).to_have_text(WALK)
    go_back_to(page, "1 turn,")
    expect(page.locator(".log .typed")).to_have_text(["board ferry"])


def test_undo_cannot_eat_a_play_that_was_kept(visit, examples):
    page = visit("compile", examples / "ferry.nfg", "--to", "html")
    say(page, *WALK)
    restart(page)
    undo = page.get_by_role("button", name="Undo")
    for _ in range(1 + len(WALK)):
        undo.click()
    expect(undo).to_be_disabled()
    page.reload()
    go_back_to(page, "4 turns")
    expect(page.locator(".log .typed")).to_have_text(WALK)


def test_a_finding_does_not_throw_away_the_readers_play(visit, examples):
    page = visit("report", examples / "ferry.nfg")
    say(page, *WALK)
    page.get_by_role("button", name="Replay it").click()
    page.locator("#wins .replay").first.click()
    expect(page.locator(".earlier li")).to_have_count(1)
    go_back_to(page, "4 turns")
    expect(page.locator(".log .typed")).to_have_text(WALK)


@pytest.mark.parametrize("is_told", [True, False])
def test_an_older_tab_does_not_write_over_a_newer_save(visit, examples, is_told):
    newer = visit("compile", examples / "ferry.nfg", "--to", "html")
    older = newer.context.new_page()
    if not is_told:
        older.add_init_script("addEventListener('storage', (event) => event.stopImmediatePropagation())")
    older.goto(newer.url)
    say(newer, *WALK)
    older.wait_for_function("JSON.stringify(localStorage).split('go north').length === 3")
    if not is_told:
        say(older, "board ferry")
        expect(older.get_by_label("Command", exact=True)).to_have_value("board ferry")
    expect(older.locator(".log .typed")).to_have_text(WALK)
    expect(older.locator(".log .remark")).to_contain_text("another tab")
    newer.reload()
    expect(newer.locator(".log .typed")).to_have_text(WALK)


def test_a_story_published_again_says_so_and_keeps_the_play(visit, nfg, examples, tmp_path):
    first = (examples / "ferry.nfg").read_text()
    page = visit("compile", examples / "ferry.nfg", "--to", "html")
    say(page, *WALK)

    def publish(story):
        words = [nfg, "compile", "-", "--to", "html", "-o", tmp_path / "page0.html"]
        subprocess.run(words, input=story.encode(), check=True)
        page.reload()

    publish(first + "thread { }  object gull in village;")
    expect(page.locator(".log .typed")).to_have_text(WALK)
    expect(page.locator(".log .remark")).to_contain_text("may have changed")

    publish('(you, go, north) { "Another story."; }')
    expect(page.locator(".log .typed")).to_have_text(WALK[:1])
    expect(page.locator(".log .remark")).to_contain_text("stops before “take salve”")
    say(page, "go north")

    publish(first)
    go_back_to(page, "4 turns")
    expect(page.locator(".log .typed")).to_have_text(WALK)


def test_the_report_of_an_ink_story_has_its_replays_and_knots_and_keeps_text_as_text(visit, tmp_path):
    story = tmp_path / "story.ink"
    story.write_text(f"-> hall\n== hall\n* [Knock <img src=x onerror=alert(1)>] -> porch\n== porch\n-> hall // {MARKUP}\n")
    page = visit("report", story)
    expect(page.locator("#verdict")).to_contain_text("1: Knock <img src=x onerror=alert(1)>")
    expect(page.locator("#source")).to_contain_text(MARKUP)
    page.locator("#knots svg a", has_text="porch").first.click()
    expect(page.locator(":target")).to_contain_text("== porch")
