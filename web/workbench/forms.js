// The panel: each item as the sentence that its phrase has, with a control in each slot.

import { deleteSelection, edit, enter, link, playFromHere, upload } from "./commands.js";
import { choose } from "./dialogs.js";
import { button, find, h, marked, show } from "./dom.js";
import { typed } from "./fields.js";
import { reveal } from "./sheet.js";
import { select, store, titleOf, view } from "./store.js";

/** @import { Item, Offer, Panel, Slot } from "./view" */

/** What a button says that adds to a list. @type {Record<string, string>} */
const ADDING = {
  Results: "result",
  Conditions: "condition",
  Alternatives: "alternative",
  Commands: "wording",
  States: "state",
  Counters: "counter",
  Timelines: "timeline",
  Choices: "choice",
  Values: "value",
  Set: "member",
  Starts: "graph",
};
/** A longer list is filled in only while its control has the focus. */
const SHORT_LIST = 30;

/** The items that show every line, and those that show their text, by their paths. */
const [unfolded, asText] = [new Set(), new Set()];
/** @type {number | undefined} */
let scrolledTo;
/** The revision that the forms are of. It is an older one while they wait for a field to be saved. */
let drawn = 0;

/** @param {Record<string, unknown>} what */
const change = (what) => edit(what, drawn);

export function drawPanel() {
  // Until a change is saved, the field that made it is ahead of the server.
  if (store.typing?.field.isConnected || store.unsaved) return;
  const [panel, { selection, answer }] = [view().panel, store];
  if (selection.length > 1)
    show(
      find("#panel"),
      h("h2", {}, `${selection.length} selected`),
      !view().is_read_only && button("Delete them", deleteSelection),
    );
  else if (!view().subjects[selection[0]]) show(find("#panel"), ...help());
  else if (panel && answer?.selected === selection[0]) {
    const hadFocus = find("#panel").contains(document.activeElement);
    drawn = view().revision;
    show(find("#panel"), ...forms(panel, selection[0]));
    if (hadFocus && document.activeElement === document.body) find("#panel").focus();
  }
  const pointed = [...find("#panel").querySelectorAll(".pointed")].at(-1);
  if (pointed && scrolledTo !== store.pointed) point(pointed);
  if (pointed || store.pointed === undefined) scrolledTo = store.pointed;
}

/** @param {Element} item */
function point(item) {
  item.scrollIntoView({ block: "nearest" });
  const field =
    item.querySelector("textarea, input:not([type=checkbox]), select, .add") ??
    item.parentElement?.querySelector(":scope > .add");
  if (field instanceof HTMLTextAreaElement && field.matches(".source")) {
    field.focus();
    const bytes = new TextEncoder().encode(field.value).slice(0, (store.pointed ?? 0) - Number(field.dataset.start));
    const before = new TextDecoder().decode(bytes);
    field.setSelectionRange(before.length, before.length);
    field.scrollTop =
      (field.scrollHeight * before.split("\n").length) / field.value.split("\n").length - field.clientHeight / 2;
  } else if (field instanceof HTMLElement && store.isPointedNew) {
    field.focus();
    if (field instanceof HTMLTextAreaElement || field instanceof HTMLInputElement) field.select();
  }
}

function help() {
  const tips = view().is_read_only
    ? [
        "This ink story is shown as it is saved. Change it in its own editor.",
        "Select a knot to read it, or to play from it.",
      ]
    : [
        "Double-click the sheet to add a room or a node.",
        "Drag the dot on one to another, to join them.",
        "Select anything to fill in its forms.",
        "Hold Shift to select several.",
      ];
  const keys = [
    ["Tab, Enter", "go to a shape, and select it"],
    ["N, T, J", "new shape, new thing, join"],
    ["Arrows", "move the selection, or the sheet"],
    ["F, E, P", "go to the forms, enter a node, play from here"],
    ["+, −, 0", "zoom in, out, to fit"],
    ["/", "search"],
  ];
  return [
    h("h2", {}, "Nothing is selected"),
    h("ul.tips", {}, ...tips.map((tip) => h("li", {}, tip))),
    h("dl.keys", {}, ...keys.flatMap(([key, meaning]) => [h("dt", {}, key), h("dd", {}, meaning)])),
  ];
}

/** @param {Panel} panel @param {string} key */
function forms({ title, items, related, sets, offers, roles }, key) {
  const [isAShape, canEdit] = [Object.values(view().sheets).some(({ shapes }) => shapes[key]), !view().is_read_only];
  const [isASection, contents] = [/^(section|file) /.test(key), view().sheets.map?.shapes[key]?.contents ?? []];
  const tick = (/** @type {NonNullable<Panel["sets"]>[number]} */ own) =>
    h(
      "label",
      {},
      h("input", {
        type: "checkbox",
        checked: own.is_in || Boolean(own.through),
        disabled: !own.is_in && Boolean(own.through),
        onchange: () => change({ edit: "enrol", thing: roles?.thing, set: own.set, is_in: !own.is_in }),
      }),
      ` ${own.set}`,
      own.through && h("small", {}, ` (with ${own.through})`),
    );
  return [
    h("h2", {}, title),
    h(
      "div.actions",
      {},
      isAShape && button("Play from here", playFromHere),
      isAShape && canEdit && button("Join…", () => link(key)),
      key.startsWith("node ") && button("Enter", () => enter(key)),
      !isASection && canEdit && button("Delete", deleteSelection),
    ),
    h(
      "div.items",
      {},
      ...items.map((own, index) => item(own, { canRemove: isASection || index > 0 })),
      offers && adder([], offers, "", items),
    ),
    contents.length && h("section", {}, h("h3", {}, "In it at first"), h("div.actions", {}, ...contents.map(shortcut))),
    sets?.length && h("section", {}, h("h3", {}, "Listed in"), h("div.ticks", {}, ...sets.map(tick))),
    (related?.length || roles?.offers.length || roles?.takes_commands) &&
      h(
        "section",
        {},
        h("h3", {}, "Also about it"),
        h("div.items", {}, ...(related ?? []).map((own) => item(own, { canRemove: true })), roles && roleAdder(roles)),
      ),
  ];
}

/** @param {NonNullable<Panel["roles"]>} roles */
function roleAdder({ thing, offers, takes_commands }) {
  const command = { phrase: "", title: "A command for it" };
  const add = async () => {
    const offer = await choose("What else is it?", takes_commands ? [command, ...offers] : offers);
    if (offer)
      change(
        offer === command
          ? { edit: "add_command", thing }
          : { edit: "add", list: [], phrase: offer.phrase, value: thing },
      );
  };
  return button(takes_commands ? "+ A command or a role" : "+ A role", add, { class: "add" });
}

/** @param {string} key */
const shortcut = (key) => button(titleOf(key), () => select([key]).then(() => reveal(key)));

/** @param {Item} own @param {{ canRemove?: boolean, canRaise?: boolean }} allowed @returns {HTMLElement} */
function item(own, { canRemove, canRaise }) {
  const { span, path, slots, wording, comment, node } = own;
  if (node) return h("div.item.brief", {}, h("div.sentence", {}, "Node", shortcut(node)));
  const holds = (/** @type {number | undefined} */ offset) =>
    offset !== undefined && span[0] <= offset && offset < span[1];
  const isInnermost = (/** @type {number | undefined} */ offset) =>
    holds(offset) &&
    (offset === span[0] ||
      !slots?.some((slot) =>
        slot.items.some((inner) => inner.span[0] <= (offset ?? 0) && (offset ?? 0) < inner.span[1]),
      ));
  const id = String(path);
  const toggle = (/** @type {Set<string>} */ set) => () => (set.delete(id) || set.add(id), store.render());
  const tool = (/** @type {string} */ sign, /** @type {string} */ label, /** @type {() => unknown} */ action) =>
    button(sign, action, { "aria-label": label, title: label });
  const isAForm = path && slots && wording && !asText.has(id);
  const finding = view().verdict.findings.find(({ offset }) => isInnermost(offset) && own.phrase !== "command");
  const isBrief =
    isAForm && !slots.some((slot) => slot.kind === "list" && slot.list !== "Conditions") && path.length > 1;
  return h(
    `div.item${marked({ brief: isBrief, pointed: isInnermost(store.pointed), error: finding?.is_an_error, warning: finding && !finding.is_an_error })}`,
    { "data-phrase": own.phrase },
    comment && h("p.comment", {}, comment),
    ...(isAForm ? sentences(wording, slots, path, unfolded.has(id)) : [source(own)]),
    path &&
      h(
        "div.item-tools",
        {},
        wording?.includes("~") && tool("⋯", "More settings", toggle(unfolded)),
        canRaise && tool("↑", "Move up", () => change({ edit: "raise", item: path })),
        slots && tool("‹›", asText.has(id) ? "Show as a form" : "Show as text", toggle(asText)),
        canRemove && tool("×", "Remove", () => change({ edit: "remove", item: path })),
      ),
  );
}

/** @param {string} wording @param {Slot[]} slots @param {number[]} path @param {boolean} isUnfolded */
function sentences(wording, slots, path, isUnfolded) {
  let next = 0;
  return wording.split("|").map((line) => {
    const words = line
      .replace("~", "")
      .split("_")
      .map((word) => word.trim());
    const own = slots.slice(next, (next += words.length - 1));
    const first = next - own.length;
    if (line.startsWith("~") && !isUnfolded && !own.some((slot) => slot.value)) return false;
    const controls = own.map((slot, index) => control(slot, [...path, first + index], words[index] || slot.kind));
    return h("div.sentence", {}, ...words.flatMap((word, index) => [word && h("span", {}, word), controls[index]]));
  });
}

/** @param {Item} own */
function source({ span, text, file, line }) {
  const attributes = {
    value: text,
    rows: Math.min(text.split("\n").length, 28),
    spellcheck: "false",
    readonly: view().is_read_only,
  };
  const handlers = typed({ edit: "rewrite", span }, drawn);
  return h(
    "label.written",
    {},
    h("small", {}, `${file}, line ${line}`),
    h("textarea.source", { ...attributes, ...handlers, "data-start": span[0] }),
  );
}

/** @param {Slot} slot @param {number[]} path @param {string} label @returns {HTMLElement} */
function control(slot, path, label) {
  const { kind, value, list, items } = slot;
  const setting = (/** @type {string} */ value) => ({ edit: "set", slot: path, value });
  const common = { "aria-label": label, "data-path": String(path), value };
  switch (kind) {
    case "list": {
      const forms = items.map((own, index) =>
        item(own, { canRemove: true, canRaise: index > 0 && list === "Results" }),
      );
      return h("div.items", { "data-list": list }, ...forms, adder(path, view().menus[list ?? ""], list ?? "", items));
    }
    case "flag":
      return h("input", {
        "aria-label": label,
        type: "checkbox",
        checked: Boolean(value),
        onchange: () => change(setting(value ? "" : "yes")),
      });
    case "text":
      return h(`textarea${marked({ long: value.length > 50 })}`, {
        ...common,
        ...typed(setting(""), drawn),
        rows: 1 + Math.floor(value.length / 40),
      });
    case "choice":
      return dropdown(slot, common, setting);
    case "medium":
      return h("figure", {}, preview(value), dropdown(slot, common, setting));
    default:
      return h(`input.${kind}`, { ...common, ...typed(setting(""), drawn), spellcheck: "false", autocomplete: "off" });
  }
}

/** @param {Slot} slot @param {Record<string, string>} attributes @param {(value: string) => Record<string, unknown>} setting */
function dropdown({ list, value, is_optional }, attributes, setting) {
  const { lists, wordings } = view().choices;
  const all = lists[list ?? ""] ?? [];
  const isWhole =
    all.length <= SHORT_LIST || document.activeElement?.getAttribute("data-path") === attributes["data-path"];
  const values = new Set([...(is_optional ? [""] : []), ...(isWhole ? all : []), value]);
  const worded = (/** @type {string} */ own) => (Object.hasOwn(wordings, own) ? wordings[own] : own || "—");
  const options = [...values].map((own) => h("option", { value: own }, worded(own)));
  const onchange = (/** @type {Event} */ event) =>
    change(setting(/** @type {HTMLSelectElement} */ (event.target).value));
  return h("select", { ...attributes, onchange, onfocus: isWhole ? null : drawPanel }, ...options);
}

/** @param {string} path */
function preview(path) {
  const src = `media/${encodeURIComponent(path)}`;
  const tag = { image: "img", audio: "audio", video: "video" }[view().choices.media[path] ?? ""];
  return tag
    ? h(tag, { src, alt: path, controls: tag !== "img" })
    : h("small", {}, "There is no such file in the story's folder.");
}

/** @param {number[]} list @param {Offer[]} all @param {string} kind @param {Item[]} items */
function adder(list, all, kind, items) {
  const offers = all.filter(({ phrase, is_single }) => !is_single || !items.some((own) => own.phrase === phrase));
  const revision = drawn;
  const add = async () => {
    const offer = offers.length === 1 || kind === "Set" ? offers[0] : await choose("What shall be added?", offers);
    if (offer) edit({ edit: "add", list, phrase: offer.phrase }, revision);
  };
  const addMedium = async () => {
    const value = await pickMedium();
    if (value) edit({ edit: "add", list, phrase: "medium", value }, revision);
  };
  if (kind === "Media") return button("+ file", addMedium, { class: "add" });
  return offers.length && button(`+ ${ADDING[kind] ?? "Add"}`, add, { class: "add" });
}

async function pickMedium() {
  const elsewhere = { title: "A file from this computer…" };
  const known = (view().choices.lists.medium ?? []).map((title) => ({ title }));
  const offer = known.length ? await choose("Which file?", [elsewhere, ...known]) : elsewhere;
  return offer === elsewhere ? upload() : offer?.title;
}
