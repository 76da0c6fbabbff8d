// The list of everything in the story, and the search of it.

import { button, find, h, hasChanged, show } from "./dom.js";
import { reveal } from "./sheet.js";
import { askAside, select, store, view } from "./store.js";

const GROUPS = ["Story", "Rooms", "Things", "Graphs", "Knots", "Files"];
const search = /** @type {HTMLInputElement} */ (find("#search"));

/** What has the words that are sought in its text. @type {string[]} */
let mentioning = [];

/** @param {string} text */
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").replaceAll("_", " ").toLowerCase();

function found() {
  const words = plain(search.value).split(" ");
  const fits = (/** @type {string} */ text) => words.every((word) => plain(text).includes(word));
  const listed = Object.entries(view().subjects).filter(([, { group }]) => group);
  const named = listed.filter(([key, { title }]) => fits(`${key.slice(key.indexOf(" "))} ${title}`));
  return [...new Set([...named, ...listed.filter(([key]) => mentioning.includes(key))])];
}

/** @param {string} key */
const go = (key) => (select([key]), reveal(key));

export function drawOutline() {
  if (!hasChanged("outline", view().subjects, store.selection, search.value, mentioning)) return;
  const [entries, nodes] = [found(), view().sheets.graphs?.shapes ?? {}];
  /** @returns {number} */
  const depth = (/** @type {string} */ key) => (nodes[key] ? 1 + depth(nodes[key].within) : 0);
  const group = (/** @type {string} */ name) => {
    const own = entries.filter(([, subject]) => subject.group === name);
    const entry = (/** @type {(typeof own)[number]} */ [key, { title }]) =>
      button(title, () => go(key), {
        title,
        "data-key": key,
        "aria-current": store.selection.includes(key) && "true",
        style: `--depth: ${depth(key)};`,
      });
    return own.length && h("section", {}, h("h3", {}, name), ...own.map(entry));
  };
  show(find("#outline"), ...GROUPS.map(group), !entries.length && h("p", {}, "Nothing has those words."));
}

search.oninput = async () => {
  const words = search.value;
  mentioning = [];
  drawOutline();
  const { done } = await askAside({ search: words });
  if (words === search.value) mentioning = done?.found ?? [];
  drawOutline();
};
search.onkeydown = (/** @type {KeyboardEvent} */ event) => {
  const [first] = found();
  if (event.key === "Enter" && first) go(first[0]);
};
