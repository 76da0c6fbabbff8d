// What a writer can ask for, from a button, a key or a gesture.

import { field, inquire, line, notify, open, picker } from "./dialogs.js";
import { button, find, h, prose } from "./dom.js";
import { bearing, layout, snapped } from "./geometry.js";
import { reveal } from "./sheet.js";
import { ask, askAside, select, store, titleOf, view } from "./store.js";

/** @import { Conflict, Finding, Point } from "./view" */

/** Each revision that only filled a slot of the one before, and so moved nothing that a later edit names by its path. @type {Map<number, number>} */
const filled = new Map();

/** @param {() => unknown} request */
async function change(request) {
  store.unsaved++;
  store.render();
  const send = (/** @type {number | null} */ insists) => ask(() => ({ change: { request: request(), insists } }));
  let answer = await send(null);
  while (answer.refusal?.conflicts && (await prefersMine(answer.refusal.conflicts[1])))
    answer = await send(answer.refusal.conflicts[0]);
  store.unsaved--;
  if (answer.done) Object.assign(store, { pointed: answer.done.offset ?? undefined, isPointedNew: true });
  store.render();
  if (answer.done?.key) reveal(answer.done.key);
  return answer;
}

/** @param {Conflict[]} conflicts */
const prefersMine = (conflicts) =>
  open("The same lines have been changed elsewhere", (/** @type {(value: boolean) => void} */ close) => [
    h("p", {}, "Nothing has been overwritten. Whichever you keep, the other changes to the file stay."),
    ...conflicts.map(({ file, mine, theirs }) =>
      h(
        "div.versions",
        {},
        field(`Now in ${file}`, h("pre", {}, theirs)),
        field("With your change", h("pre", {}, mine)),
      ),
    ),
    h(
      "footer",
      {},
      button("Keep the file's", () => close(false)),
      button("Use mine", () => close(true)),
    ),
  ]);

/** @param {Record<string, unknown>} what @param {number} [begunIn] The revision whose paths and spans it has, if it has any. */
export async function submit(what, begunIn) {
  let revision = 0;
  const answer = await change(() => {
    revision = begunIn ?? view().revision;
    while (!("span" in what) && filled.has(revision)) revision = filled.get(revision) ?? revision;
    return { edit: [revision, what] };
  });
  if (what.edit === "set" && answer.done?.revision === revision + 1) filled.set(revision, revision + 1);
  return answer;
}

/** Returns why it was not done, if it was not. @param {Record<string, unknown>} what */
const attempt = async (what) => (await submit(what)).refusal?.reason;

/** @param {string | undefined} reason */
const complain = (reason) => (notify(...(reason ? prose(reason) : [])), !reason);

/** Says why, if it is refused. @param {Record<string, unknown>} what @param {number} [revision] */
export const edit = async (what, revision) => complain((await submit(what, revision)).refusal?.reason);

export async function undo() {
  const { refusal } = await change(() => "undo");
  // The writer has kept what came of that change, so the next to undo is the one before it.
  if (refusal?.conflicts) await change(() => "forget");
  complain(refusal?.reason);
}

export const redo = async () => complain((await change(() => "redo")).refusal?.reason);
export const tidy = () => edit({ edit: "tidy", sheet: store.sheet });
export const deleteSelection = () => store.selection.length && edit({ edit: "delete", keys: store.selection });

const shapesOf = (/** @type {string} */ sheet) => Object.keys(view().sheets[sheet]?.shapes ?? {});
const titled = (/** @type {string[]} */ keys) => keys.map((key) => [key, titleOf(key)]);
const listed = (/** @type {string} */ list) => (view().choices.lists[list] ?? []).map((name) => [name, name]);

/** @param {Point} [at] In the world. With none, it is put where there is room. */
export function addShape(at) {
  if (store.sheet === "map")
    return inquire("A new room", "Add the room", [field("Name", line("name", "the Old Kitchen"))], ({ name }) =>
      attempt({ edit: "add_room", name, at }),
    );
  const { lanes } = layout();
  const lane =
    lanes.find(({ box, graph }) => (at ? at[0] < box.x + box.width : graphOf(store.selection[0]) === graph)) ??
    lanes.at(-1);
  if (!lane) return addGraph();
  const levels = lanes.map(({ level }) => [level, titleOf(level)]);
  const fields = [field("Name", line("name", "suspicious")), field("In", picker("within", levels, lane.level))];
  return inquire("A new node", "Add the node", fields, ({ name, within }) => {
    const isThere = at && within === lane.level && at[0] >= lane.box.x && at[0] <= lane.box.x + lane.box.width;
    return attempt({
      edit: "add_node",
      name,
      within,
      at: isThere ? snapped([at[0] - lane.origin[0], at[1] - lane.origin[1]]) : null,
    });
  });
}

export const addGraph = () =>
  inquire(
    "A new graph",
    "Add the graph",
    [field("For the plot, or the thing called", line("name", "plot"))],
    ({ name }) => attempt({ edit: "add_graph", name }),
  );

export function addThing() {
  const rooms = [...titled(shapesOf("map")), ["thing you", "the player's hands"], ["", "nowhere yet"]];
  const fields = [
    field("Name", line("name", "a brass lamp")),
    field("Begins in", picker("room", rooms, store.selection[0])),
    h("label", {}, h("input", { type: "checkbox", name: "portable", checked: true }), " It can be carried"),
  ];
  return inquire("A new thing", "Add the thing", fields, ({ name, room, portable }) =>
    attempt({ edit: "add_thing", name, room, is_portable: Boolean(portable) }),
  );
}

/** With no `to`, the writer picks it. @param {string} from @param {string} [to] */
export function link(from, to) {
  const others = shapesOf(store.sheet).filter((key) => key !== from);
  if (!others.length || !shapesOf(store.sheet).includes(from)) return notify("Select one of two or more shapes first.");
  const target = field("To", picker("to", titled(others), to));
  return store.sheet === "map" ? join(from, to ?? others[0], target) : connect(from, target);
}

/** @param {string} from @param {string} to @param {HTMLElement} target */
function join(from, to, target) {
  const passages = [
    ["both_ways", "Both ways"],
    ["one_way", "One way"],
    ["locked_door", "A locked door"],
  ];
  const fields = [
    field("Passage", picker("passage", passages)),
    field("Going", picker("direction", listed("direction"), bearing(view().positions[from], view().positions[to]))),
    target,
    h(
      "fieldset",
      { "data-for": "passage=locked_door" },
      field("Key", picker("key", [["", "a new key"], ...listed("thing")])),
    ),
  ];
  return inquire(`A way from ${titleOf(from)}`, "Join", fields, ({ to, passage, direction, key }) =>
    attempt({
      edit: "join",
      from,
      to,
      direction,
      passage: passage === "locked_door" ? { [passage]: key || null } : passage,
    }),
  );
}

/** @param {string} from @param {HTMLElement} target */
function connect(from, target) {
  const causes = [
    ["command", "the player types a command"],
    ["condition", "something becomes true"],
    ["turns", "some turns have passed"],
    ["entering", "it is entered"],
  ];
  const fields = [
    field("When", picker("cause", causes)),
    h("fieldset", { "data-for": "cause=command" }, field("Command", line("command", "wake keeper"))),
    h(
      "fieldset",
      { "data-for": "cause=turns" },
      field("Turns", h("input", { name: "turns", type: "number", min: 1, value: 5, required: true })),
    ),
    target,
  ];
  return inquire(`An arrow from ${titleOf(from)}`, "Draw the arrow", fields, ({ to, cause, ...more }) =>
    attempt({ edit: "connect", from, to, cause: cause in more ? { [cause]: more[cause] } : cause }),
  );
}

/** Shows a node's inner nodes in place of its graph's. @param {string} key */
export function enter(key) {
  store.entered[graphOf(key)] = key;
  store.render();
}

/** @param {string} key */
function graphOf(key) {
  const { shapes } = view().sheets.graphs;
  while (shapes[key]) key = shapes[key].within;
  return key;
}

/** @param {string[]} script */
export async function play(script = []) {
  store.play = { script, shown: script.length, typed: [], seed: Math.floor(Math.random() * 2 ** 32) };
  await ask();
  find(".prompt input")?.focus();
}

export async function playFromHere() {
  notify("Looking for a way there…");
  const { done, refusal } = await askAside({ route: store.selection[0] ?? "" });
  if (complain(refusal?.reason)) await play(done?.script);
}

/** @param {Finding} finding */
export async function inspect({ subject, offset, replay, room }) {
  if (replay) store.play = { script: replay, shown: replay.length, typed: [], seed: 0 };
  await select(subject ? [subject] : [], offset);
  if (!reveal(subject ?? "")) reveal(room ?? "");
}

/** @param {unknown} order */
export async function publish(order) {
  notify("Publishing…");
  const { done, refusal } = await askAside(order);
  const href = `published/${encodeURIComponent(done?.published ?? "")}`;
  if (complain(refusal?.reason))
    notify(
      `${done?.published} is in the story's folder. `,
      h("a", { href, target: "_blank", rel: "noopener" }, "Open it"),
    );
}

/** Copies a file of the writer's choosing into the story's folder. @returns {Promise<string | undefined>} */
export function upload() {
  const input = /** @type {HTMLInputElement} */ (h("input", { type: "file", accept: "image/*,audio/*,video/*" }));
  return new Promise((resolve) => {
    input.onchange = async () => {
      const body = input.files?.[0];
      const response = await fetch(`media/${encodeURIComponent(body?.name ?? "")}`, { method: "POST", body }).catch(
        () => {},
      );
      const { name, reason } = response?.ok
        ? await response.json()
        : { name: undefined, reason: "That file could not be added. The limit is 16 MB." };
      complain(reason);
      resolve(name);
    };
    input.click();
  });
}
