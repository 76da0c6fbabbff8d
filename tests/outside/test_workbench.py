"""The workbench in headless Chromium, as a writer uses it."""

import base64
import json
import re
import shutil
import subprocess

import pytest
from playwright.sync_api import expect
from test_pages import MARKUP, browser, say  # noqa: F401

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
expect.set_options(timeout=15_000)


class Writer:
    """The mouse, the dialogs and the forms."""

    def __init__(self, page):
        self.page, self.panel, self.dialog = page, page.locator("#panel"), page.locator("dialog")
        self.verdict = page.locator(".verdict")

    def saved(self):
        expect(self.dialog).to_be_hidden()
        expect(self.page.locator(".saving")).to_have_text("Saved")

    def click(self, name, within=None):
        (within or self.page).get_by_role("button", name=name, exact=True).last.click()

    def shape(self, name):
        return self.page.locator("#sheet").get_by_role("group", name=name, exact=True)

    def select(self, name):
        self.shape(name).locator("b").click()
        expect(self.panel.locator("h2")).to_have_text(name)

    def answer(self, verb, **fields):
        for name, value in fields.items():
            control = self.dialog.locator(f"[name={name}]")
            if control.evaluate("control => control.tagName") == "SELECT":
                control.select_option(label=value)
            else:
                control.fill(value)
        self.click(verb, self.dialog)
        self.saved()

    def centre(self, locator):
        box = locator.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=4)
        self.page.mouse.up()

    def add_beside(self, old, right, down, verb, name):
        x, y = self.centre(self.shape(old))
        self.page.mouse.dblclick(x + right, y + down)
        self.answer(verb, name=name)

    def draw(self, start, end):
        self.shape(start).hover()
        self.drag(self.centre(self.shape(start).locator(".handle")), self.centre(self.shape(end)))

    def form(self, phrase):
        return self.panel.locator(f'[data-phrase="{phrase}"]').last

    def add(self, within, adder, offer, *values):
        """Adds an item, and fills its first slots."""
        self.click(f"+ {adder}", within)
        self.click(offer, self.dialog)
        self.saved()
        item = self.panel.locator(".pointed").last
        for number, value in enumerate(values):
            path = item.locator("[data-path]").nth(number).get_attribute("data-path")
            item = self.panel.locator(f'.item:has(> .sentence [data-path="{path}"])').last
            self.fill(self.panel.locator(f'[data-path="{path}"]'), value)

    def fill(self, control, value):
        if control.evaluate("control => control.tagName") == "SELECT":
            control.focus()
            control.select_option(value)
        else:
            control.fill(value)
            control.press("Enter")
        self.saved()

    def begin(self, title, room):
        self.page.get_by_label("Title").fill(title)
        self.page.get_by_label("The first room").fill(room)
        self.click("Begin")
        expect(self.verdict).to_have_text("1 error")


@pytest.fixture
def visit(browser):  # noqa: F811
    """Nothing may go wrong in the page, and it may ask no other server for anything."""
    troubles, context = [], browser.new_context(viewport={"width": 1500, "height": 950})

    def visit(address):
        page = context.new_page()
        page.set_default_timeout(15_000)
        page.on("console", lambda message: "ERR_" in message.text or troubles.append(message.text))
        page.on("pageerror", troubles.append)
        page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url.startswith((address, "data:")) or troubles.append(request.url))
        page.goto(address)
        return Writer(page)

    yield visit
    context.close()
    assert troubles == []


@pytest.fixture
def example(serve, visit, folder, examples):
    def example(name):
        shutil.copy(examples / name, folder)
        return visit(serve(name)[1])

    return example


def publish_and_win(writer, nfg, folder, *commands):
    writer.click("Write the report")
    expect(writer.page.locator("#notice")).to_contain_text("story-report.html is in")
    assert "No errors and no warnings" in (folder / "story-report.html").read_text()
    writer.click("Publish the game")
    expect(writer.page.locator("#notice")).to_contain_text("story.html is in")
    with writer.page.context.expect_page() as opened:
        writer.page.get_by_role("link", name="Open it").click()
    say(opened.value, *commands)
    expect(opened.value.locator(".log .ending")).to_contain_text("You have won")
    subprocess.run([nfg, "check", "--deny", "warnings", "story.nfg"], cwd=folder, check=True)
    subprocess.run([nfg, "fmt", "--check", "story.nfg"], cwd=folder, check=True)


def test_a_story_is_built_from_nothing_and_its_dead_end_is_seen_replayed_and_mended(serve, visit, nfg, folder):
    writer = visit(serve()[1])
    page, panel = writer.page, writer.panel
    writer.begin("The Ferry", "the Quay")
    writer.add_beside("the Quay", -260, 0, "Add the room", "the Cottage")
    writer.add_beside("the Quay", 260, 0, "Add the room", "the Island")
    writer.draw("the Quay", "the Cottage")
    writer.answer("Join")
    writer.draw("the Quay", "the Island")
    writer.answer("Join", passage="One way")
    writer.select("the Cottage")
    writer.click("+ Thing")
    writer.answer("Add the thing", name="a pot of salve")

    writer.select("the Island")
    writer.add(writer.form("room"), "Add", "When the player types", "heal hermit")
    writer.add(writer.form("action"), "result", "Win the game")
    writer.add(writer.form("action"), "result", "Only if …")
    writer.add(writer.form("require"), "condition", "the player has …", "pot_of_salve")

    expect(writer.verdict).to_have_text("1 error")
    expect(page.locator(".line.error")).to_have_attribute("data-key", "way island quay")
    page.locator(".finding.error", has_text="`go east` can leave".replace("`", "")).click()
    expect(page.locator(".log .typed")).to_have_text(["go east"])
    expect(page.locator(".shape.lit b")).to_have_text("the Island")
    writer.click("Back")
    expect(page.locator(".shape.lit b")).to_have_text("the Quay")

    writer.click("Delete", panel)
    writer.saved()
    writer.draw("the Quay", "the Island")
    writer.answer("Join")
    expect(writer.verdict).to_have_text("Proved sound")
    expect(page.locator("#sheet .error")).to_have_count(0)
    publish_and_win(writer, nfg, folder, "w", "take salve", "e", "e", "heal hermit")


def test_a_plot_with_two_characters_and_a_timeline_is_built_broken_and_mended(serve, visit, nfg, folder):
    writer = visit(serve()[1])
    page = writer.page
    writer.begin("The Tide", "the Inn")
    writer.click("Graphs")
    for graph, second in [("plot", "flood"), ("keeper", "awake"), ("ferryman", "gone")]:
        writer.click("+ Graph")
        writer.answer("Add the graph", name=graph)
        writer.fill(writer.form("node").get_by_label("Node"), {"plot": "ebb", "keeper": "asleep"}.get(graph, "waiting"))
        writer.click("+ Node")
        writer.answer("Add the node", name=second)
    writer.click("Fit")
    writer.draw("ebb", "flood")
    writer.answer("Draw the arrow", cause="some turns have passed", turns="2")
    writer.draw("asleep", "awake")
    writer.answer("Draw the arrow", command="wake keeper")
    writer.draw("waiting", "gone")
    writer.answer("Draw the arrow", command="dismiss ferryman")
    writer.select("waiting")
    writer.add(writer.form("node"), "Add", "When the player types", "wait")
    writer.add(writer.form("node"), "Add", "When the player types", "cross")
    writer.add(writer.form("node action"), "result", "Win the game")
    writer.add(writer.form("node action"), "result", "Only if …")
    writer.add(writer.form("require"), "condition", "the graph … is at …", "plot", "flood")
    writer.add(writer.form("require"), "condition", "the graph … is at …", "keeper", "awake")

    expect(writer.verdict).to_have_text("1 error")
    expect(page.locator(".line.error")).to_have_attribute("data-key", "arrow ferryman waiting ferryman gone")
    page.locator(".finding.error").click()
    expect(page.locator(".shape.lit b")).to_have_text(["ebb", "asleep", "gone"])

    writer.click("Close the player")
    writer.draw("gone", "waiting")
    writer.answer("Draw the arrow", cause="something becomes true")
    writer.add(writer.form("node when"), "condition", "the graph … is at …", "keeper", "awake")
    expect(writer.verdict).to_have_text("Proved sound")
    writer.select("flood")
    writer.click("Play from here")
    expect(writer.shape("flood")).to_have_class(re.compile("lit"))
    publish_and_win(writer, nfg, folder, "wake keeper", "wait", "cross")


def test_shapes_are_moved_selected_and_deleted_by_mouse_and_keys_and_it_is_all_undone(example, folder):
    writer = example("skerry.nfg")
    page, original = writer.page, (folder / "skerry.nfg").read_bytes()
    writer.click("Fit")
    places = {name: writer.centre(writer.shape(name)) for name in ["quay", "inn", "tower"]}
    x, y = writer.centre(writer.shape("inn").locator("b"))
    writer.drag((x, y), (x, y + 70))
    writer.saved()
    assert writer.centre(writer.shape("inn"))[1] > places["inn"][1] + 50
    assert writer.centre(writer.shape("quay")) == places["quay"]
    assert "thing inn: " in (folder / "skerry.layout").read_text()
    assert (folder / "skerry.nfg").read_bytes() == original

    writer.drag(writer.centre(page.locator('.chip[data-key="thing maud"]')), places["tower"])
    expect(writer.shape("tower")).to_contain_text("Maud")
    page.keyboard.down("Shift")
    writer.drag((places["tower"][0] - 95, places["tower"][1] - 5), (places["tower"][0] + 5, places["tower"][1] + 5))
    writer.shape("inn").locator("b").click()
    page.keyboard.up("Shift")
    expect(writer.panel).to_contain_text("2 selected")
    page.keyboard.press("ArrowRight")
    writer.saved()
    assert writer.centre(writer.shape("tower"))[0] > places["tower"][0]
    page.keyboard.press("Delete")
    expect(writer.shape("inn")).to_have_count(0)
    expect(writer.verdict).to_contain_text("to mend first")
    for _ in range(4):
        page.keyboard.press("Control+z")
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    assert (folder / "skerry.nfg").read_bytes() == original
    assert {name: writer.centre(writer.shape(name)) for name in places} == places

    page.keyboard.press("/")
    page.keyboard.type("the reef\n")
    expect(page.locator(".trail").first).to_have_text("plotThe gale")
    expect(writer.shape("On the reef")).to_have_class(re.compile("selected"))


def test_a_storyboard_takes_a_picture_and_shows_it(example, folder, tmp_path):
    writer = example("skerry.nfg")
    (tmp_path / "reef.png").write_bytes(base64.b64decode(PIXEL))
    writer.click("On the reef", writer.page.locator("#outline"))
    with writer.page.expect_file_chooser() as chooser:
        writer.click("+ file")
    chooser.value.set_files(tmp_path / "reef.png")
    expect(writer.panel.locator("img")).to_have_js_property("naturalWidth", 1)
    assert 'forty people." "media/reef.png";' in (folder / "skerry.nfg").read_text()


def test_another_editors_change_appears_and_a_clash_is_the_writers_to_settle(serve, visit, folder):
    story = folder / "story.nfg"
    story.write_text('room you in hall;\nroom hall { "Old."; (you, win) { +game.win; } }\n')
    server, address = serve()
    writer, second = visit(address), visit(address)
    writer.select("hall")
    for choice, kept in [("Keep the file's", "Theirs 1."), ("Use mine", "Mine.")]:
        field = writer.panel.get_by_label("Description")
        field.fill("Mine.")
        expect(writer.page.locator(".saving")).to_have_text("Not saved yet")
        theirs = f"{len(choice) // 10}"
        story.write_text(re.sub('".*"', f'"Theirs {theirs}."', story.read_text()) + f"\nroom yard{theirs};\n")
        expect(writer.shape(f"yard{theirs}")).to_be_attached()
        field.press("Enter")
        expect(writer.dialog).to_contain_text("Theirs")
        assert "Mine" not in story.read_text()
        writer.answer(choice)
        expect(field).to_have_value(kept)
        assert kept in story.read_text() and f"yard{theirs}" in story.read_text()
    second.select("hall")
    expect(second.panel.get_by_label("Description")).to_have_value("Mine.")

    server.kill()
    expect(writer.verdict).to_have_text("The workbench has been closed")
    field.fill("Late.")
    field.press("Enter")
    expect(writer.page.locator("#warning")).to_contain_text("may not have been saved")
    expect(writer.page.locator(".saving")).to_have_text("Not saved yet")
    expect(field).to_have_value("Late.")
    field.press("Escape")


def test_forms_that_wait_for_a_field_still_mean_what_they_show(serve, visit, folder):
    story = folder / "story.nfg"
    story.write_text('start {\n// top\n\n"one";\n\n"two";\n\n"three";\n}\nroom you { counter { n 0 9 } }\n// abc')
    writer = visit(serve()[1])
    page, outline = writer.page, writer.page.locator("#outline")
    writer.click("Opening and endings", outline)
    says = writer.panel.locator('[data-phrase="say"]')
    says.first.locator("textarea").fill("first")
    story.write_text(story.read_text().replace("{", '{\n"zero";\n', 1).replace("abc", "abc\nroom late;"))
    expect(writer.shape("late")).to_be_attached()
    says.nth(2).hover()
    writer.click("Remove", says.nth(2))
    writer.saved()
    assert re.findall('"(.*)"', story.read_text()) == ["zero", "first", "two"]

    writer.click("you", outline)
    low, high = (writer.panel.get_by_label(label, exact=True) for label in ["from", "to"])
    low.fill("1 1")
    writer.fill(high, "5")
    expect(page.locator("#warning pre")).to_have_text("1 1")

    # More is typed while the answer is on its way.
    writer.click("story.nfg", outline)
    text, held = writer.panel.locator("textarea.source"), []
    text.press("Control+End")
    page.keyboard.type(" // hello")
    page.route("**/ask", lambda route: held.append(route), times=1)
    with page.expect_request("**/ask"):
        page.keyboard.press("Control+Enter")
    page.keyboard.type("!")
    held[0].continue_()
    expect(writer.page.locator(".saving")).to_have_text("Not saved yet")
    text.blur()
    writer.saved()
    assert story.read_text().endswith("room late; // hello!")


def test_a_mistake_is_mended_as_text_in_place(serve, visit, folder):
    (folder / "story.nfg").write_text("room you in hall;\nroom hall {\n    (you, win) { +game.win; mvoe you; } // Hm.\n}\n")
    writer = visit(serve()[1])
    writer.page.locator(".finding").first.click()
    text = writer.panel.locator(".pointed textarea.source")
    expect(text).to_have_value("mvoe you;")
    text.fill('"Done.";')
    text.press("Control+Enter")
    expect(writer.verdict).to_have_text("Proved sound")
    assert '{ +game.win; "Done."; } // Hm.' in (folder / "story.nfg").read_text()


def test_ink_is_shown_replayed_and_followed_but_not_changed(example, folder):
    writer = example("lighthouse.ink")
    page = writer.page
    page.locator(".finding.error").first.click()
    expect(page.locator(".log .fault")).to_contain_text("runs out of content")
    expect(page.locator(".shape.lit.error")).to_have_count(1)
    expect(writer.panel.locator("textarea")).not_to_be_editable()
    expect(page.get_by_role("button", name="Undo")).to_have_count(0)
    writer.click("Back")
    expect(page.locator(".choices button").first).to_be_visible()
    writer.click("Close the player")
    (folder / "lighthouse.ink").write_text("-> door\n== door\n* [Knock] Nobody.\n-> END\n")
    expect(writer.verdict).to_have_text("Proved sound")
    writer.select("door")
    writer.click("Play from here")
    writer.click("Knock")
    expect(page.locator(".log .ending")).to_be_visible()


def test_a_storys_text_stays_text(serve, visit, folder):
    text = json.dumps(MARKUP)
    (folder / "story.nfg").write_text(
        f"title {text}; room you in hall; // {MARKUP}\nroom hall {text} {{ {text}; }} object o {text} in hall;"
        f"graph g {{ node n {text} {{ storyboard {text} \"<img src=x>.png\"; (you, \"<b>\") {{ g becomes m; }} }} node m; }}"
        f"start {{ {text}; }} assert always (false) {text};"
    )
    writer = visit(serve()[1])
    expect(writer.verdict).to_contain_text("error")
    writer.click("Play")
    expect(writer.page.locator(".log p").first).to_have_text(MARKUP)
    for entry in writer.page.locator("#outline button").all():
        entry.click()
        expect(writer.panel.locator("h2")).to_have_text(entry.text_content())
        expect(writer.page.locator("img, i:not([class]), body script:not([src])")).to_have_count(0)
