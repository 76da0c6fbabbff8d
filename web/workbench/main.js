// Puts the page together, and draws it again whenever anything changes.

import * as commands from "./commands.js";
import { field, line, notify } from "./dialogs.js";
import { drawDock } from "./dock.js";
import { button, find, h, prose, show } from "./dom.js";
import { drawPanel } from "./forms.js";
import "./gestures.js";
import { drawOutline } from "./outline.js";
import { LEGIBLE, drawSheet, fit, zoom } from "./sheet.js";
import { ask, listen, store, view } from "./store.js";

function drawWelcome() {
  const send = async (/** @type {unknown} */ order) => {
    const reason = (await ask(() => order)).refusal?.reason;
    notify(...(reason ? prose(reason) : []));
  };
  const onsubmit = (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    send({ begin: Object.fromEntries(new FormData(/** @type {HTMLFormElement} */ (event.target))) });
  };
  const { main, stories } = store.answer ?? {};
  if (find("#welcome").childElementCount) return;
  show(
    find("#welcome"),
    h("h1", {}, "Begin a story"),
    h(
      "p",
      {},
      `Draw its rooms and its plot, and see at each step whether a player could get stuck. It will be kept in ${main}.`,
    ),
    h(
      "form",
      { onsubmit },
      field("Title", line("title", "The Salt Road")),
      field("The first room", line("room", "the Harbour")),
      h("button.primary", { type: "submit" }, "Begin"),
    ),
    stories?.length &&
      h(
        "section",
        {},
        h("h3", {}, "Or open"),
        h("div.actions", {}, ...stories.map((name) => button(name, () => send({ open: name })))),
      ),
  );
  find("#welcome input").focus();
}

function drawBar() {
  const { title, verdict, trouble, is_read_only, can_undo, can_redo } = view();
  const isUnsaved = store.unsaved > 0 || store.typing;
  const problem = store.isCutOff ? "The workbench has been closed" : trouble;
  document.title = `${title} · nfg workbench`;
  show(
    find("#bar"),
    h("h1", {}, title),
    h(`p.verdict.${problem ? "warning" : verdict.tone}`, { role: "status" }, problem ?? verdict.headline),
    h("p.saving", {}, is_read_only ? "Read-only" : isUnsaved ? "Not saved yet" : "Saved"),
    !is_read_only && button("Undo", commands.undo, { disabled: !can_undo }),
    !is_read_only && button("Redo", commands.redo, { disabled: !can_redo }),
    button("Play", () => commands.play(), { class: "primary" }),
    !is_read_only && button("Publish the game", () => commands.publish({ publish_game: { can_tap: true } })),
    button("Write the report", () => commands.publish("publish_report")),
  );
}

function drawTools() {
  const tab = (/** @type {string} */ name) =>
    button(name[0].toUpperCase() + name.slice(1), () => ((store.sheet = name), store.render()), {
      "aria-pressed": String(name === store.sheet),
    });
  const adding = {
    map: [button("+ Room", () => commands.addShape()), button("+ Thing", commands.addThing)],
    graphs: [button("+ Graph", commands.addGraph), button("+ Node", () => commands.addShape())],
  }[store.sheet];
  show(
    find("#tools"),
    h("div.tabs", {}, ...Object.keys(view().sheets).map(tab)),
    h(
      "div.adding",
      {},
      ...(adding ?? []),
      adding && button("Tidy", () => commands.tidy().then(() => fit(store.sheet === "map" ? LEGIBLE : 0))),
    ),
    button("−", () => zoom(0.8), { "aria-label": "Zoom out" }),
    button("+", () => zoom(1.25), { "aria-label": "Zoom in" }),
    button("Fit", () => fit()),
  );
}

store.render = () => {
  [find("#welcome").hidden, find("#bench").hidden] = [Boolean(view()) || !store.answer, !view()];
  if (!view()) return store.answer && drawWelcome();
  store.sheet ||= Object.keys(view().sheets)[0];
  for (const draw of [drawBar, drawTools, drawOutline, drawSheet, drawDock, drawPanel]) draw();
};

addEventListener("beforeunload", (event) => (store.unsaved > 0 || store.typing) && event.preventDefault());
listen();
