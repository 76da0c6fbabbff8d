// Draws the current sheet, and holds the camera.

import { enter } from "./commands.js";
import { button, find, h, hasChanged, marked, show } from "./dom.js";
import { bearing, head, layout, route, size, standIn } from "./geometry.js";
import { select, store, titleOf, view } from "./store.js";

/** @import { Line, Point } from "./view" */
/** @import { Lane } from "./geometry.js" */

/** The smallest scale at which names are easily read. */
export const LEGIBLE = 0.7;
const MOST_CHIPS = 4;
const LONGEST_LABEL = 30;

/** For each sheet, where the world's origin is on the screen, and the scale. @type {Record<string, { x: number, y: number, scale: number }>} */
const cameras = {};
const camera = () => (cameras[store.sheet] ??= { x: 0, y: 0, scale: 1 });

/** Each shape's centre as it was last drawn. @type {Map<string, Point>} */
export let centres = new Map();
/** The same, for lines to go round. @type {Point[]} */
let obstacles = [];
/** Those that are being dragged. @type {Map<string, Point>} */
export const dragged = new Map();
/** The worst finding at each key. @type {Map<string, string>} */
let marks = new Map();

export function drawSheet() {
  const { sheets, positions, subjects, verdict, play } = view();
  const { sheet, selection, entered } = store;
  if (
    !hasChanged("sheet", sheets, positions, subjects, verdict.findings, play?.lit, sheet, selection, entered, [
      ...dragged,
    ])
  )
    return;
  const [placed, before] = [layout(), centres];
  centres = new Map([...placed.centres].map(([key, centre]) => [key, dragged.get(key) ?? centre]));
  obstacles = [...centres.values()];
  const { lines } = view().sheets[store.sheet];
  marks = new Map();
  for (const { subject, room, is_an_error } of view().verdict.findings.toReversed()) {
    for (const key of [subject ?? "", (is_an_error && room) || ""]) {
      const isHidden = lines[key] && !ends(lines[key]);
      marks.set(standIn(isHidden ? lines[key].ends[0] : key, centres) ?? key, is_an_error ? "error" : "warning");
    }
  }
  find("#sheet").dataset.sheet = store.sheet;
  show(
    find("#world"),
    h("div", {}, ...placed.lanes.map(lane)),
    h("svg", {}, ...Object.keys(lines).map(line)),
    h("div", {}, ...[...centres.keys()].map(shape)),
  );
  // A story may have been written afresh, so that the camera looks at nothing.
  const isTheSame = [...centres.keys()].filter((key) => before.has(key)).length > Math.min(before.size - 1, 1);
  if (cameras[store.sheet] && (isTheSame || store.sheet !== "knots")) look();
  else if (centres.size) fit(LEGIBLE);
}

/** Moves the shapes that are being dragged, and draws only their lines again. */
export function drawDragged() {
  const { lines } = view().sheets[store.sheet];
  hasChanged("sheet");
  for (const [key, centre] of dragged) centres.set(key, centre);
  obstacles = [...centres.values()];
  for (const element of /** @type {NodeListOf<HTMLElement>} */ (find("#world").querySelectorAll(".shape, .line"))) {
    const key = element.dataset.key ?? "";
    if (dragged.has(key)) element.style.cssText = placing(key);
    else if (lines[key] && ends(lines[key])?.some((end) => dragged.has(end)))
      element.replaceChildren(...line(key).childNodes);
  }
}

/** @param {string} key */
const looks = (key) =>
  marked({
    selected: store.selection.includes(key),
    lit: view().play?.lit.includes(key),
    [marks.get(key) ?? ""]: true,
  });

/** @param {string} key */
function placing(key) {
  const [[x, y], [width, height]] = [centres.get(key) ?? [0, 0], size()];
  return `left: ${x - width / 2}px; top: ${y - height / 2}px; width: ${width}px; height: ${height}px;`;
}

/** @param {string} key */
function shape(key) {
  const { shapes, lines } = view().sheets[store.sheet];
  const { contents, is_start, arrivals = [] } = shapes[key];
  const chip = (/** @type {string} */ own) =>
    h(
      `span.chip${looks(own)}${marked({ you: own === "thing you" })}`,
      { "data-key": own, title: titleOf(own) },
      titleOf(own).replace(/^(an?|the|some) /i, ""),
    );
  const inner = Object.keys(store.sheet === "graphs" ? shapes : {}).filter((own) => shapes[own].within === key);
  const outward = Object.values(store.sheet === "graphs" ? lines : {}).filter(
    (own) => own.ends[0] === key && !standIn(own.ends[1], centres),
  );
  const attributes = { "data-key": key, style: placing(key), tabindex: 0, role: "group", "aria-label": titleOf(key) };
  return h(
    `div.shape${looks(key)}${marked({ start: is_start, deep: inner.length })}`,
    attributes,
    h("b", { title: titleOf(key) }, titleOf(key)),
    h(
      "div.chips",
      {},
      ...contents.slice(0, MOST_CHIPS).map(chip),
      contents.length > MOST_CHIPS && h("span.more", {}, `+${contents.length - MOST_CHIPS}`),
      inner.length && button(`${inner.length} inside ›`, () => enter(key), { "aria-label": `Enter ${titleOf(key)}` }),
      ...arrivals
        .slice(0, 1)
        .map((own) => h("span.more", { title: arrivals.join("\n") }, `↳ ${own}${arrivals.length > 1 ? ", …" : ""}`)),
      ...outward.map((own) => h("span.more", {}, `→ ${titleOf(own.ends[1])}`)),
    ),
    marks.has(key) && h("i.mark", { role: "img", "aria-label": marks.get(key) }, "!"),
    !view().is_read_only && h("i.handle", { title: "Drag to another to join them" }),
  );
}

/** The two shapes in sight that it joins, if there are two. @param {Line} own */
function ends(own) {
  const [from, to] = own.ends.map((end) => standIn(end, centres));
  return from && to && from !== to ? [from, to] : undefined;
}

/** @param {string} key */
function line(key) {
  const { lines } = view().sheets[store.sheet];
  const { labels, is_dashed } = lines[key];
  const keys = ends(lines[key]);
  if (!keys) return h("g", { "data-key": key, class: "line" });
  const [from, to] = keys.map((end) => centres.get(end) ?? /** @type {Point} */ ([0, 0]));
  const isOpposed =
    store.sheet !== "map" &&
    Object.values(lines).some((other) => other.ends[0] === lines[key].ends[1] && other.ends[1] === lines[key].ends[0]);
  const { start, pull, end, at, path } = route(from, to, isOpposed ? 70 : 0, obstacles);
  const isOneWay = !labels[1].length;
  const label = (/** @type {string[]} */ own, /** @type {number} */ side) => {
    // A way that goes as it is drawn needs no words.
    const isPlain = store.sheet === "map" && own.includes(side ? bearing(to, from) : bearing(from, to));
    const words = isPlain ? "" : `${own[0] ?? ""}${own.length > 1 ? ", …" : ""}`;
    const [x, y] = at(isOneWay ? (isOpposed ? 0.35 : 0.5) : [0.24, 0.76][side]);
    return words && h("text", { x, y }, words.length > LONGEST_LABEL ? `${words.slice(0, LONGEST_LABEL - 1)}…` : words);
  };
  return h(
    `g.line${looks(key)}${marked({ dashed: is_dashed })}`,
    { "data-key": key },
    h("path.reach", { d: path }),
    h("path.stroke", { d: path }),
    isOneWay && h("path.head", { d: head(end, pull[0] === end[0] && pull[1] === end[1] ? start : pull) }),
    ...labels.map(label),
  );
}

/** @param {Lane} own */
function lane({ graph, level, box }) {
  const { shapes } = view().sheets.graphs;
  const trail = [level];
  while (shapes[trail[0]]) trail.unshift(shapes[trail[0]].within);
  const crumb = (/** @type {string} */ key) => button(titleOf(key), () => (enter(key), select([key])));
  const style = `left: ${box.x}px; top: ${box.y}px; width: ${box.width}px; height: ${box.height}px;`;
  return h(`div.lane${looks(graph)}`, { style, "data-lane": graph }, h("div.trail", {}, ...trail.map(crumb)));
}

function look() {
  const { x, y, scale } = camera();
  find("#world").style.transform = `translate(${x}px, ${y}px) scale(${scale})`;
}

/** @param {number} right @param {number} down */
export function pan(right, down) {
  camera().x += right;
  camera().y += down;
  look();
}

/** @param {{ clientX: number, clientY: number }} [event] With none, the middle of the sheet. @returns {Point} */
export function inTheWorld(event) {
  const [{ left, top, width, height }, { x, y, scale }] = [find("#sheet").getBoundingClientRect(), camera()];
  const [across, down] = event ? [event.clientX - left, event.clientY - top] : [width / 2, height / 2];
  return [(across - x) / scale, (down - y) / scale];
}

/** @param {number} factor @param {MouseEvent} [around] */
export function zoom(factor, around) {
  const [fixed, old] = [inTheWorld(around), camera().scale];
  camera().scale = Math.min(Math.max(old * factor, 0.05), 2);
  pan(fixed[0] * (old - camera().scale), fixed[1] * (old - camera().scale));
}

/** Shows the whole sheet; or if that would be smaller than `least`, the part around its start. */
export function fit(least = 0) {
  const { width, height } = find("#sheet").getBoundingClientRect();
  const boxes = layout().lanes.flatMap(({ box }) => [
    [box.x + size()[0] / 2, 30],
    [box.x + box.width - size()[0] / 2, 30],
  ]);
  const [xs, ys] = [0, 1].map((axis) => [...centres.values(), ...boxes].map((point) => point[axis]));
  if (!xs.length) return;
  const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  const whole = Math.min(1, width / (right - left + size()[0] + 50), height / (bottom - top + size()[1] + 50));
  const scale = Math.max(whole, least);
  const first = centres.get(
    [...centres.keys()].find((key) => view().sheets[store.sheet].shapes[key].is_start) ?? "",
  ) ?? [left, top];
  // As near to the middle as leaves the start in sight.
  const middle = (/** @type {number} */ wanted, /** @type {number} */ axis) => {
    const slack = Math.max([width, height][axis] / 2 / scale - size()[axis] / 2 - 30, 0);
    return whole >= least ? wanted : Math.min(Math.max(wanted, first[axis] - slack), first[axis] + slack);
  };
  const [x, y] = [(left + right) / 2, (top + bottom) / 2].map(middle);
  Object.assign(camera(), { scale, x: width / 2 - x * scale, y: height / 2 - y * scale });
  if (store.sheet === "graphs") Object.assign(camera(), { x: 16, y: 16 });
  look();
}

/** Brings something into sight, on whichever sheet and level it is. False if it is on none. @param {string} key */
export function reveal(key) {
  for (const [name, { shapes, lines }] of Object.entries(view().sheets)) {
    const holder = Object.keys(shapes).find((own) => shapes[own].contents.includes(key) || shapes[own].within === key);
    const own = shapes[key] ? key : (lines[key]?.ends[0] ?? holder);
    if (!own) continue;
    store.sheet = name;
    if (shapes[own].within) enter(shapes[own].within);
    else store.render();
    follow(own);
    return true;
  }
  return false;
}

/** Pans to a shape if it is out of sight. @param {string} key */
export function follow(key) {
  const [centre, middle, { scale }] = [centres.get(key), inTheWorld(), camera()];
  const { width, height } = find("#sheet").getBoundingClientRect();
  const excess = (/** @type {number} */ axis) => {
    const distance = (middle[axis] - (centre ?? middle)[axis]) * scale;
    const slack = ([width, height][axis] - size()[axis] * scale) / 2;
    return Math.abs(distance) > slack ? distance - Math.sign(distance) * Math.max(slack - 90, 0) : 0;
  };
  pan(excess(0), excess(1));
}
