// Where each shape and line of the current sheet goes, in the world that the camera looks at.

import { store, view } from "./store.js";

/** @import { Point } from "./view" */
/** @typedef {{ x: number, y: number, width: number, height: number }} Box */
/** @typedef {{ graph: string, level: string, origin: Point, box: Box }} Lane */

export const GRID = 20;
const SIZES = /** @type {Record<string, Point>} */ ({ map: [180, 88], graphs: [196, 68], knots: [190, 44] });
const LANE = { margin: 150, top: 90, gap: 16, least: 240 };
const COMPASS = ["east", "southeast", "south", "southwest", "west", "northwest", "north", "northeast"];

/** @param {Point} point @returns {Point} */
export const snapped = ([x, y]) => [Math.round(x / GRID) * GRID, Math.round(y / GRID) * GRID];

export const size = () => SIZES[store.sheet];

/** Shapes are further apart across the page than down it. @param {Point} from @param {Point} to */
export function bearing(from, to) {
  const eighths = Math.round(Math.atan2((to[1] - from[1]) * 1.6, to[0] - from[0]) / (Math.PI / 4));
  return COMPASS[(eighths + 8) % 8];
}

/** The centre of each shape that is in sight, and the graphs side by side. */
export function layout() {
  const { positions, sheets, subjects } = view();
  const { shapes } = sheets[store.sheet];
  const within = (/** @type {string} */ level) => Object.keys(shapes).filter((key) => shapes[key].within === level);
  /** @type {Map<string, Point>} */
  const centres = new Map(within("").map((key) => [key, positions[key]]));
  /** @type {Lane[]} */
  const lanes = [];
  let left = 0;
  for (const graph of Object.keys(subjects).filter((key) => store.sheet === "graphs" && key.startsWith("graph "))) {
    const level = shapes[store.entered[graph]] ? store.entered[graph] : graph;
    const keys = within(level);
    const [xs, ys] = [0, 1].map((axis) => [0, ...keys.map((key) => positions[key][axis])]);
    /** @type {Point} */
    const origin = [left + LANE.margin - Math.min(...xs), LANE.top - Math.min(...ys)];
    const [width, height] = [
      Math.max(...xs) + origin[0] - left + LANE.margin,
      Math.max(...ys) + origin[1] + LANE.least,
    ];
    for (const key of keys) centres.set(key, [origin[0] + positions[key][0], origin[1] + positions[key][1]]);
    lanes.push({ graph, level, origin, box: { x: left, y: 0, width, height } });
    left += width + LANE.gap;
  }
  const tallest = Math.max(...lanes.map(({ box }) => box.height));
  for (const { box } of lanes) box.height = tallest;
  return { centres, lanes };
}

/** The shape in sight that a node is, or is within. @param {string} key @param {Map<string, Point>} centres */
export function standIn(key, centres) {
  const { shapes } = view().sheets[store.sheet];
  while (shapes[key] && !centres.has(key)) key = shapes[key].within;
  return centres.has(key) ? key : undefined;
}

/** @param {Point} a @param {Point} b @param {number} part @returns {Point} */
const between = (a, b, part) => [a[0] + (b[0] - a[0]) * part, a[1] + (b[1] - a[1]) * part];

/** @param {Point} point @param {Point} centre */
const isOver = (point, centre) =>
  Math.abs(point[0] - centre[0]) < size()[0] / 2 + 4 && Math.abs(point[1] - centre[1]) < size()[1] / 2 + 4;

/** Where a line from a shape's centre leaves it. @param {Point} centre @param {Point} towards */
function edge(centre, towards) {
  const reach = Math.max(...[0, 1].map((axis) => Math.abs(towards[axis] - centre[axis]) / (size()[axis] / 2 + 3)));
  return between(centre, towards, 1 / Math.max(reach, 1));
}

/** A line between two shapes, bent by at least `least`, and by as much more as takes it round the others. @param {Point} from @param {Point} to @param {number} least @param {Point[]} centres */
export function route(from, to, least, centres) {
  const length = Math.hypot(to[0] - from[0], to[1] - from[1]) || 1;
  const middle = between(from, to, 0.5);
  const isNear = (/** @type {Point} */ own) =>
    Math.max(Math.abs(own[0] - middle[0]), Math.abs(own[1] - middle[1])) < length / 2 + 200;
  const near = centres.filter((own) => own !== from && own !== to && isNear(own));
  const bent = (/** @type {number} */ by) => {
    /** @type {Point} */
    const pull = [middle[0] + ((to[1] - from[1]) / length) * by, middle[1] - ((to[0] - from[0]) / length) * by];
    const [start, end] = [edge(from, pull), edge(to, pull)];
    const at = (/** @type {number} */ part) => between(between(start, pull, part), between(pull, end, part), part);
    const steps = Math.min(Math.ceil(length / 40), 40);
    const points = Array.from({ length: steps }, (_, step) => at((step + 0.5) / steps));
    const crossings = near.filter((centre) => points.some((point) => isOver(point, centre))).length;
    return { start, pull, end, at, crossings, path: `M${start} Q${pull} ${end}` };
  };
  let best = bent(least);
  // A line that is bent to keep clear of its opposite stays on its own side.
  for (const by of [120, -120, 220, -220, 320, -320].filter((own) => !least || own > 0)) {
    if (!best.crossings) break;
    const other = bent(least + by);
    if (other.crossings < best.crossings) best = other;
  }
  return best;
}

/** An arrowhead. @param {Point} tip @param {Point} behind */
export function head(tip, behind) {
  const angle = Math.atan2(behind[1] - tip[1], behind[0] - tip[0]);
  const barbs = [-0.4, 0.4].map((turn) => [tip[0] + 12 * Math.cos(angle + turn), tip[1] + 12 * Math.sin(angle + turn)]);
  return `M${tip} L${barbs[0]} L${barbs[1]} Z`;
}
