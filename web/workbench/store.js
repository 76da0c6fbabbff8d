// What the page knows, and its talk with the server. Requests go one at a time, in order.

/** @import { Answer, View } from "./view" */

export const store = {
  /** @type {Answer | undefined} */
  answer: undefined,
  /** The panel is for the first, if it is the only one. @type {string[]} */
  selection: [],
  sheet: "",
  /** The node that each graph is shown from within. @type {Record<string, string>} */
  entered: {},
  /** An offset in the text, whose form is pointed out. @type {number | undefined} */
  pointed: undefined,
  /** Whether that form has just been added, and waits to be filled in. */
  isPointedNew: false,
  /** Of the script, only the first `shown` lines are played. @type {{ script: string[], shown: number, typed: string[], seed: number } | undefined} */
  play: undefined,
  /** The field that has been typed in and not saved, @type {import("./fields.js").Typing | undefined} */
  typing: undefined,
  unsaved: 0,
  isCutOff: false,
  render: () => {},
};

export const view = () => /** @type {View} */ (store.answer?.view);

/** @param {string} key */
export const titleOf = (key) => view().subjects[key]?.title ?? key;

const selected = () => (store.selection.length === 1 ? store.selection[0] : null);

/** @type {Promise<unknown>} */
let queue = Promise.resolve();

/** The order is made when its turn comes. @param {() => unknown} [order] @returns {Promise<Pick<Answer, "done" | "refusal">>} */
export function ask(order) {
  const answered = queue.then(() => send(order?.()));
  queue = answered;
  return answered;
}

/** @param {unknown} order */
async function post(order) {
  const play = store.play && {
    script: store.play.script.slice(0, store.play.shown),
    typed: store.play.typed,
    seed: store.play.seed,
  };
  const response = await fetch("ask", {
    method: "POST",
    body: JSON.stringify({ order, selected: selected(), play }),
  }).catch(() => {});
  /** @type {Answer | undefined} */
  const answer = response?.ok ? await response.json().catch(() => {}) : undefined;
  const reason =
    response?.status === 413 ? "That is too large." : "The workbench did not answer, so that may not have been saved.";
  return { answer, done: answer?.done ?? null, refusal: answer ? answer.refusal : { reason } };
}

/** @param {unknown} order */
async function send(order) {
  const asked = selected();
  const { answer, done, refusal } = await post(order);
  if (answer) {
    store.answer = answer;
    if (done?.key && asked === selected()) store.selection = [done.key];
    // What another editor has taken away may be back in a moment.
    if (order) store.selection = store.selection.filter((key) => answer.view?.subjects[key]);
    store.render();
  }
  return { done, refusal };
}

/** For what takes long, and changes nothing that other requests depend on. @param {unknown} order */
export const askAside = (order) => queue.then(() => post(order));

/** @param {string[]} keys @param {number} [pointed] */
export function select(keys, pointed) {
  Object.assign(store, { selection: keys, pointed, isPointedNew: false, typing: undefined });
  store.render();
  return ask();
}

/** Asks again whenever anything changes on the server. */
export async function listen() {
  for (;;) {
    const seen = store.answer?.changes;
    const count =
      seen === undefined
        ? NaN
        : await fetch(`changes/${seen}`)
            .then((response) => response.json())
            .catch(() => NaN);
    await queue;
    const isCutOff = count !== store.answer?.changes && Boolean((await ask()).refusal);
    if (isCutOff !== store.isCutOff) {
      store.isCutOff = isCutOff;
      store.render();
    }
    if (isCutOff) await new Promise((resolve) => setTimeout(resolve, 1000));
  }
}
