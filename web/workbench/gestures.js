// The mouse and the keys.

import * as commands from "./commands.js";
import { find } from "./dom.js";
import { GRID, snapped } from "./geometry.js";
import { centres, dragged, drawDragged, fit, follow, inTheWorld, pan, zoom } from "./sheet.js";
import { select, store, view } from "./store.js";

/** @import { Point } from "./view" */
/** @typedef {{ move: (event: PointerEvent) => void, drop?: (event: PointerEvent) => void }} Drag */

const sheet = find("#sheet");
/** A pointer that has moved no further has clicked. */
const STILL = 4;

/** @param {EventTarget | null} target @param {string} selector */
const keyOf = (target, selector) =>
  (target instanceof Element && target.closest(selector)?.getAttribute("data-key")) || undefined;

/** @param {MouseEvent} event */
const shapeUnder = (event) => keyOf(document.elementFromPoint(event.clientX, event.clientY), ".shape");

/** A line or a box from where a drag began. @param {MouseEvent} from @param {MouseEvent} to */
function stretch(from, to, isABox = false) {
  const { left, top } = sheet.getBoundingClientRect();
  const [[x1, y1], [x2, y2]] = [from, to].map((event) => [event.clientX - left, event.clientY - top]);
  find("#rubber").setAttribute("d", isABox ? `M${x1},${y1} H${x2} V${y2} H${x1} Z` : `M${x1},${y1} L${x2},${y2}`);
}

/** @param {string[]} keys @param {Point} by */
async function place(keys, by) {
  const moved = (/** @type {string} */ key) => [
    key,
    snapped([view().positions[key][0] + by[0], view().positions[key][1] + by[1]]),
  ];
  const positions = Object.fromEntries(keys.map(moved));
  // The next key may come before the answer.
  Object.assign(view().positions, positions);
  dragged.clear();
  store.render();
  await commands.edit({ edit: "place", positions });
}

/** @param {PointerEvent} first @returns {Drag} */
function dragFrom(first) {
  const [shape, chip] = [keyOf(first.target, ".shape"), keyOf(first.target, ".chip")];
  const canEdit = !view().is_read_only && first.button === 0;
  const rubber = (/** @type {PointerEvent} */ event) => stretch(first, event);
  if (canEdit && shape && (chip || /** @type {Element} */ (first.target).matches(".handle"))) {
    const drop = (/** @type {PointerEvent} */ event) => {
      const target = shapeUnder(event);
      if (!target || target === shape) return;
      if (chip) commands.edit({ edit: "put", thing: chip, room: target });
      else commands.link(shape, target);
    };
    return { move: rubber, drop };
  }
  const start = inTheWorld(first);
  /** @returns {Point} */
  const shift = (/** @type {PointerEvent} */ event) => [
    inTheWorld(event)[0] - start[0],
    inTheWorld(event)[1] - start[1],
  ];
  if (canEdit && shape) {
    const keys = store.selection.includes(shape) ? store.selection.filter((key) => centres.has(key)) : [shape];
    const before = new Map(centres);
    const move = (/** @type {PointerEvent} */ event) => {
      const [right, down] = shift(event);
      for (const [key, [x, y]] of before) if (keys.includes(key)) dragged.set(key, [x + right, y + down]);
      drawDragged();
    };
    return { move, drop: (event) => place(keys, shift(event)) };
  } else if (first.shiftKey) {
    const drop = (/** @type {PointerEvent} */ event) => {
      const isInside = (/** @type {Point} */ centre) =>
        centre.every((own, axis) => (own - start[axis]) * (own - inTheWorld(event)[axis]) <= 0);
      select([...centres].filter(([, centre]) => isInside(centre)).map(([key]) => key));
    };
    return { move: (event) => stretch(first, event, true), drop };
  }
  let last = first;
  const move = (/** @type {PointerEvent} */ event) => {
    pan(event.clientX - last.clientX, event.clientY - last.clientY);
    last = event;
  };
  return { move };
}

/** @param {string | undefined} key @param {boolean} adds */
function pick(key, adds) {
  const others = store.selection.filter((own) => own !== key);
  if (adds && key) select(others.length < store.selection.length ? others : [...others, key]);
  else select(key && view().subjects[key] ? [key] : []);
}

sheet.addEventListener("pointerdown", (first) => {
  if (/** @type {Element} */ (first.target).closest("button") || first.button > 1) return;
  const [drag, over] = [dragFrom(first), new AbortController()];
  let hasMoved = false;
  const move = (/** @type {PointerEvent} */ event) => {
    hasMoved ||= Math.hypot(event.clientX - first.clientX, event.clientY - first.clientY) > STILL;
    if (hasMoved) drag.move(event);
  };
  const end = (/** @type {PointerEvent} */ event) => {
    over.abort();
    find("#rubber").removeAttribute("d");
    if (event.type === "pointercancel") dragged.clear();
    else if (hasMoved) drag.drop?.(event);
    else pick(keyOf(first.target, "[data-key]"), first.shiftKey || first.ctrlKey || first.metaKey);
  };
  addEventListener("pointermove", move, { signal: over.signal });
  addEventListener("pointerup", end, { signal: over.signal });
  addEventListener("pointercancel", end, { signal: over.signal });
});

sheet.addEventListener("dblclick", (event) => {
  const key = keyOf(event.target, "[data-key]");
  if (key?.startsWith("node ")) commands.enter(key);
  else if (!key && !view().is_read_only && !(event.target instanceof HTMLButtonElement))
    commands.addShape(snapped(inTheWorld(event)));
});

sheet.addEventListener(
  "wheel",
  (event) => {
    event.preventDefault();
    // A pinch on a touch pad comes with Ctrl.
    if (event.ctrlKey || event.metaKey)
      zoom(Math.exp((-Math.sign(event.deltaY) * Math.min(Math.abs(event.deltaY), 20)) / 100), event);
    else pan(-event.deltaX, -event.deltaY);
  },
  { passive: false },
);

sheet.addEventListener("focusin", (event) => {
  if (/** @type {Element} */ (event.target).matches(".shape:focus-visible"))
    follow(keyOf(event.target, ".shape") ?? "");
});

/** @param {number} right @param {number} down */
function nudge(right, down) {
  const keys = store.selection.filter((key) => centres.has(key) && !view().is_read_only);
  if (keys.length) place(keys, [right * GRID, down * GRID]);
  else pan(-right * 3 * GRID, -down * 3 * GRID);
}

/** Those that work anywhere outside a field. @type {Record<string, () => unknown>} */
const KEYS = {
  "Ctrl+z": commands.undo,
  "Ctrl+Z": commands.redo,
  "Ctrl+y": commands.redo,
  "/": () => find("#search").focus(),
};

/** @type {Record<string, (event: KeyboardEvent) => unknown>} */
const SHEET_KEYS = {
  Enter: (event) => pick(keyOf(event.target, ".shape"), event.shiftKey),
  Escape: () => select([]),
  "Ctrl+a": () => select([...centres.keys()]),
  ArrowLeft: () => nudge(-1, 0),
  ArrowRight: () => nudge(1, 0),
  ArrowUp: () => nudge(0, -1),
  ArrowDown: () => nudge(0, 1),
  Delete: commands.deleteSelection,
  Backspace: commands.deleteSelection,
  n: () => view().is_read_only || commands.addShape(),
  t: () => view().is_read_only || commands.addThing(),
  j: () => view().is_read_only || commands.link(store.selection[0]),
  e: () => store.selection[0]?.startsWith("node ") && commands.enter(store.selection[0]),
  f: () => find("#panel").focus(),
  p: commands.playFromHere,
  "+": () => zoom(1.25),
  "=": () => zoom(1.25),
  "-": () => zoom(0.8),
  0: () => fit(),
};

addEventListener("keydown", (event) => {
  const target = /** @type {Element} */ (event.target);
  const isInAField =
    target.matches("input:not([type=checkbox]), textarea") && (Boolean(store.typing) || !target.closest("#panel"));
  const name = `${event.ctrlKey || event.metaKey ? "Ctrl+" : ""}${event.key}`;
  const anywhere = !target.matches("input, textarea") || name.startsWith("Ctrl+") ? KEYS[name] : undefined;
  const isOnTheSheet = sheet.contains(target) && !target.matches("button");
  const isInTheOutline = target.closest("#outline") && /^(Delete|[a-z])$/.test(name);
  const action = anywhere ?? (isOnTheSheet || isInTheOutline ? SHEET_KEYS[name] : undefined);
  if (!action || !view() || isInAField || event.altKey || target.closest("dialog")) return;
  event.preventDefault();
  action(event);
});
