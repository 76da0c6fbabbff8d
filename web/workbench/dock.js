// Under the sheet: the findings, and the player.

import { inspect, play } from "./commands.js";
import { button, find, h, marked, prose, show } from "./dom.js";
import { centres, follow, pan } from "./sheet.js";
import { ask, store, view } from "./store.js";

/** @import { Finding, View } from "./view" */

const MOST_FINDINGS = 100;
const MOST_LINES = 400;
let lastLog = "";

export function drawDock() {
  const played = store.play && view().play;
  if (find("main").classList.contains("playing") !== Boolean(played)) {
    const height = find("#sheet").clientHeight;
    find("main").classList.toggle("playing");
    if (store.sheet !== "graphs") pan(0, (find("#sheet").clientHeight - height) / 2);
  }
  show(find("#dock"), findings(), played && player(played));
  const log = String(played?.log ?? "");
  if (log !== lastLog && played) {
    find(".log").scrollTop = find(".log").scrollHeight;
    follow(played.lit.find((key) => centres.has(key)) ?? "");
  }
  lastLog = log;
}

function findings() {
  const { findings, proved, assumed, undecided } = view().verdict;
  const finding = (/** @type {Finding} */ own) =>
    h(
      `button.finding${marked({ error: own.is_an_error, warning: !own.is_an_error })}`,
      { onclick: () => inspect(own) },
      h("b", {}, ...prose(own.message)),
      ...own.notes.map((note) => h("span", {}, ...prose(note))),
      h("small", {}, `${own.file}, line ${own.line}`, own.replay && " · click to replay"),
    );
  const claims = (/** @type {string} */ title, /** @type {string[]} */ own) =>
    own.length &&
    h("div.claims", {}, h("h3", {}, title), h("ul", {}, ...own.map((claim) => h("li", {}, ...prose(claim)))));
  return h(
    "section.findings",
    { "aria-label": "Findings" },
    ...findings.slice(0, MOST_FINDINGS).map(finding),
    findings.length > MOST_FINDINGS && h("p", {}, `There are ${findings.length - MOST_FINDINGS} more.`),
    claims("Undecided", undecided),
    claims("Proved", proved),
    claims("Assumed", assumed),
  );
}

/** @param {NonNullable<View["play"]>} played */
function player({ log, choices, is_over }) {
  const own = /** @type {NonNullable<typeof store.play>} */ (store.play);
  const send = (/** @type {string} */ line) => (own.typed.push(line), ask());
  // A line of luck goes with the turn before it.
  const step = (/** @type {number} */ by) => {
    do own.shown += by;
    while (own.shown > 0 && own.script[own.shown]?.startsWith("@"));
    if (own.script[own.shown]?.startsWith("@")) own.shown++;
    return ask();
  };
  const onsubmit = (/** @type {SubmitEvent} */ event) => {
    const input = /** @type {HTMLInputElement} */ (find(".prompt input"));
    event.preventDefault();
    if (input.value.trim()) send(input.value);
    input.value = "";
  };
  const close = () => ((store.play = undefined), ask());
  return h(
    "section.player",
    { "aria-label": "Player" },
    h("div.log", { role: "log" }, ...log.slice(-MOST_LINES).map(([kind, text]) => h(`p.${kind}`, {}, text))),
    h("div.choices", {}, ...choices.map(([label, line]) => button(label, () => send(line)))),
    h(
      "form.prompt",
      { onsubmit },
      !view().is_read_only &&
        h("input", {
          "aria-label": "Command",
          placeholder: is_over ? "" : "Type a command",
          autocomplete: "off",
          "data-free": true,
        }),
      button("Back", () => (own.typed.pop() ? ask() : step(-1)), { disabled: !own.typed.length && !own.shown }),
      button("Next", () => step(1), { disabled: own.typed.length > 0 || own.shown >= own.script.length }),
      button("Restart", () => play()),
      button("×", close, { "aria-label": "Close the player" }),
    ),
  );
}
