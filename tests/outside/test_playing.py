"""Playing the published game in one's own words, and by tapping alone."""

import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect
from test_pages import browser, copied, outcome, say, visit  # noqa: F401

EXAMPLES = Path(__file__).parents[2] / "examples"
PHONE = {"viewport": {"width": 390, "height": 760}, "has_touch": True, "is_mobile": True}


@pytest.fixture
def publish(visit):  # noqa: F811
    return lambda name, *flags, **settings: visit("compile", EXAMPLES / f"{name}.nfg", "--to", "html", *flags, **settings)


def test_a_transcript_has_what_the_words_were_taken_to_mean(publish):
    page = publish("cloak")
    expect(page.get_by_role("heading")).to_have_text("Cloak of Darkness")
    say(page, "Walk west.", "hang the velvet cloak on the brass hook", "e", "undo")
    assert copied(page).splitlines() == ["go west", "hang cloak on hook"]
    say(page, "restart")
    expect(page.get_by_role("button", name="Yes, begin again")).to_be_visible()


def test_the_arrow_keys_go_through_what_was_typed(publish):
    page = publish("cloak")
    say(page, "x cloak", "dance", "w")
    prompt = page.get_by_label("Command", exact=True)
    prompt.fill("ha")
    for key, line in zip(["Up"] * 4 + ["Down"] * 3, ["w", "dance", "x cloak", "x cloak", "dance", "w", "ha"]):
        page.keyboard.press(f"Arrow{key}")
        expect(prompt).to_have_value(line)


def test_light_or_dark_is_remembered(publish):
    page = publish("cloak", color_scheme="light")
    page.get_by_role("button", name="Switch between light and dark").click()
    page.reload()
    assert page.evaluate("getComputedStyle(document.documentElement).colorScheme") == "dark"


def test_the_buttons_tell_of_nothing_that_has_not_been_met(publish):
    page = publish("orrery", "--tap", **PHONE)
    assert page.locator(".nouns button").all_text_contents() == ["your aunt's letter"]
    assert page.locator(".ways button").all_text_contents()[:6] == ["N", "S", "E", "W", "U", "D"]
    assert not {"dial", "unscrew", "lift"} & set(page.locator(".verbs button").all_text_contents())


# For each action of a command: its verb and its nouns, by the page's own data.
PARTS = """command => {
  const parser = new Parser(new Game(embeddedStory()));
  const form = parser.forms.find((form) => form.command === command);
  if (parser.isAWay(form)) return [[".ways", form.clause.nouns[0].word]];
  if (!form.terms.length) return [[".ways", command]];
  return [[".verbs", form.clause.verb], ...form.terms.map((term) => [".nouns", term.label.replace(/^the /i, "")])];
}"""


@pytest.mark.parametrize("name", ["cloak", "orrery", "spring"])
def test_a_game_is_won_by_tapping_on_a_phone(publish, nfg, name):
    story, page = EXAMPLES / f"{name}.nfg", publish(name, "--tap", **PHONE)
    win = subprocess.run([nfg, "solve", story], capture_output=True, check=True, encoding="utf-8").stdout
    lines = [line for line in win.splitlines() if not line.startswith("#")]
    page.evaluate("() => { Math.random = () => (luck.shift() === 'y' ? 0 : 0.999) }")

    def button(row, label):
        return page.locator(row).get_by_role("button", name=label, exact=True)

    for line in lines:
        command, _, letters = line.partition("@")
        parts = page.evaluate(PARTS, command.strip())
        # The solver knows what a player finds out by looking.
        for noun in page.locator(".nouns button").all_text_contents():
            if not all(button(*part).count() for part in parts):
                button(".verbs", "examine").tap()
                button(".nouns", noun).tap()
        for number, part in enumerate(parts):
            # A second noun is tapped only if the story asks for it.
            if number > 1 and not page.locator(".log p").last.inner_text().endswith("?"):
                break
            page.evaluate("letters => (window.luck = [...letters])", letters.strip())
            button(*part).tap()
    expect(page.locator(".log .ending")).to_contain_text("You have won")
    assert outcome(nfg, story, copied(page)) == "win"
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
