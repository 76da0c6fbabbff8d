"""The published game and the workbench, in headless Firefox. Playwright drives only a build of its own, so this uses Selenium."""

import subprocess

import pytest
from conftest import ROOT
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

PROGRAMS = ROOT / "target/firefox/bin"


@pytest.fixture
def firefox():
    assert (PROGRAMS / "geckodriver").exists(), "this test needs Firefox and geckodriver, which `.ci/run` installs"
    options = webdriver.FirefoxOptions()
    options.binary_location = str(PROGRAMS / "FirefoxApp/firefox")
    options.add_argument("--headless")
    # With both programs given, Selenium downloads nothing.
    service = webdriver.FirefoxService(str(PROGRAMS / "geckodriver"))
    with webdriver.Firefox(options, service) as browser:
        yield browser


def test_the_published_game_plays_undoes_keeps_its_place_and_is_won(firefox, nfg, examples, tmp_path):
    def say(*commands):
        for command in commands:
            firefox.switch_to.active_element.send_keys(command, Keys.ENTER)

    def texts(selector):
        return [element.text for element in firefox.find_elements(By.CSS_SELECTOR, selector)]

    page = tmp_path / "cloak.html"
    subprocess.run([nfg, "compile", examples / "cloak.nfg", "--to", "html", "-o", page], check=True)
    firefox.get(page.as_uri())
    assert "November rain" in texts(".log")[0]

    say("west", "hang cloak", "take cloak")
    assert "damp cloak" in texts(".log p")[-1]
    firefox.find_element(By.CSS_SELECTOR, ".undo").click()
    say("east")
    assert texts(".log .typed") == ["west", "hang cloak", "east"]

    firefox.refresh()
    assert texts(".log .typed") == ["west", "hang cloak", "east"]
    say("south", "read message")
    assert texts(".log .ending") == ["You have won, in 5 turns. Ending: legible."]


def test_the_workbench_draws_a_way_and_saves_a_field(firefox, serve, folder):
    def find(selector):
        return WebDriverWait(firefox, 30).until(lambda _: firefox.find_element(By.CSS_SELECTOR, selector))

    story = folder / "story.nfg"
    story.write_text("room you in hall;\nroom hall;\nroom yard { (you, rest) { +game.win; } }\n")
    firefox.set_window_size(1400, 900)
    firefox.get(serve()[1])
    find(".verdict.error")
    find('.shape[aria-label="hall"]').click()
    webdriver.ActionChains(firefox).drag_and_drop(find(".selected .handle"), find('.shape[aria-label="yard"]')).perform()
    find("dialog[open] .primary").click()
    find(".verdict.sound")
    find('.shape[aria-label="yard"]').click()
    find('#panel [aria-label="shown as"]').send_keys("the Yard", Keys.ENTER)
    find('.shape[aria-label="the Yard"]')
    assert 'room yard "the Yard"' in story.read_text() and "use two_way(hall, south, yard, north);" in story.read_text()
