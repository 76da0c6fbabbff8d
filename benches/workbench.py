"""How quickly the workbench answers, in Chromium: `python benches/workbench.py target/release/nfg`.

It needs what `tests/outside` does, and prints a table for `docs/measurements.md`.
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

EXAMPLES = Path(__file__).parents[1] / "examples"
TRIES = 15

# From the key to the frame after the sheet has the new name.
TIME_AN_EDIT = """name => new Promise((resolve) => {
  const field = document.querySelector('#panel [aria-label="shown as"]');
  field.value = name;
  field.dispatchEvent(new Event("input"));
  requestAnimationFrame(() => setTimeout(() => {
    const began = performance.now();
    field.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
    const look = () => document.querySelector(`.shape[aria-label="${name}"]`)
      ? setTimeout(() => resolve(performance.now() - began))
      : requestAnimationFrame(look);
    look();
  }));
})"""

# The times between frames, with a move of the pointer in each.
TIME_A_DRAG = """async () => {
  const shape = document.querySelector(".shape.selected");
  const { x, y } = shape.getBoundingClientRect();
  const send = (type, step) =>
    shape.dispatchEvent(new PointerEvent(type, { clientX: x + 2 * step, clientY: y + step, bubbles: true }));
  const frames = [];
  send("pointerdown", 0);
  for (let step = 3; step < 123; step++) {
    send("pointermove", step);
    frames.push(await new Promise(requestAnimationFrame));
  }
  send("pointerup", 0);
  return frames.slice(1).map((frame, index) => frame - frames[index]);
}"""


def town(rooms: int) -> str:
    """Streets of ten rooms, with a thing in every third."""
    things = range(0, rooms, 3)
    lines = ["room you in r0;", f"extend r{rooms - 1} {{ (you, rest) {{ +game.win; }} }}"]
    lines += [f'room r{room} "Room {room}" {{ "It is the room numbered {room}."; }}' for room in range(rooms)]
    lines += [f'object o{room} "a token {room}" in r{room};' for room in things]
    lines += [f"use two_way(r{room}, east, r{room + 1}, west);" for room in range(rooms - 1) if room % 10 < 9]
    lines += [f"use two_way(r{room}, south, r{room + 10}, north);" for room in range(0, rooms - 10, 5)]
    lines += [f"portable = {{ {', '.join(f'o{room}' for room in things)} }};", "people = { };"]
    lines += ["use surroundings(portable, people, true);", "use take_and_drop(portable);"]
    return "\n".join(lines) + "\n"


def measure(page: Page, story: Path) -> list[str]:
    page.locator("#outline section", has_text="Rooms").get_by_role("button").nth(1).click()
    page.wait_for_selector('#panel [aria-label="shown as"]')
    edits = []
    for number in range(TRIES):
        edits.append(page.evaluate(TIME_AN_EDIT, f"Name {number}"))
        page.wait_for_timeout(150)
    saves = []
    for number in range(TRIES):
        began = time.monotonic()
        story.write_text(story.read_text().replace(f"Name {TRIES - 1 + number}", f"Name {TRIES + number}"))
        page.wait_for_function("name => document.querySelector(name)", arg=f'[aria-label="Name {TRIES + number}"]')
        saves.append(1000 * (time.monotonic() - began))
        page.wait_for_timeout(150)
    frames = page.evaluate(TIME_A_DRAG)
    rate = 1000 / statistics.mean(frames)
    return [f"{figure:.0f}" for figure in [statistics.median(edits), max(edits), statistics.median(saves), rate]]


def main(nfg: str) -> None:
    stories = {f"`{name}`": (EXAMPLES / name).read_text() for name in ["spring.nfg", "orrery.nfg"]}
    stories |= {f"{rooms:,} rooms": town(rooms) for rooms in [170, 1700]}
    print("| Story | An edit, ms | The slowest | A save elsewhere, ms | Dragging, frames a second |")
    print("|---|--:|--:|--:|--:|")
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for number, (name, text) in enumerate(stories.items()):
            story = Path(folder) / f"{number}.nfg"
            story.write_text(text)
            words = [nfg, "workbench", "--no-open", str(story)]
            with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
                try:
                    assert server.stdout
                    page = browser.new_page(viewport={"width": 1440, "height": 860})
                    page.goto(server.stdout.readline())
                    print(f"| {name} | {' | '.join(measure(page, story))} |", flush=True)
                    page.close()
                finally:
                    server.kill()


if __name__ == "__main__":
    main(sys.argv[1])
