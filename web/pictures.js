// Pans and zooms a picture, by mouse, touch and keyboard.
"use strict";
/* global locate, make */
/* exported Viewer */

class Viewer {
  /** @param {HTMLElement} figure */
  constructor(figure) {
    this.canvas = locate(figure, ".canvas", HTMLElement);
    this.svg = locate(figure, ".canvas svg", SVGSVGElement);
    const { width, height } = this.svg.viewBox.baseVal;
    this.whole = { width, height };
    /** The point in the middle of the view, and the pixels to a unit. */
    this.view = { x: width / 2, y: height / 2, scale: 1 };
    this.shapes = [...this.svg.querySelectorAll(".shape")].filter((shape) => shape instanceof SVGGraphicsElement);
    this.isUntouched = true;

    new ResizeObserver(() => (this.isUntouched ? this.begin() : this.draw())).observe(figure);
    this.listenToButtons(figure);
    this.listenToPointers();
    this.listenToKeys();
  }

  /** @param {SVGGraphicsElement} shape */
  static centre(shape) {
    const { x, y, width, height } = locate(shape, ".body", SVGRectElement);
    return { x: x.baseVal.value + width.baseVal.value / 2, y: y.baseVal.value + height.baseVal.value / 2 };
  }

  get fittingScale() {
    return Math.min(1.1, this.canvas.clientWidth / this.whole.width, this.canvas.clientHeight / this.whole.height);
  }

  /** Shows it all if that can be read, and otherwise where it begins. */
  begin() {
    /** A caption is then 11 pixels high. */
    const readable = 0.96;
    const scale = Math.min(1.1, Math.max(readable, this.canvas.clientWidth / this.whole.width));
    this.canvas.style.height = `${Math.max(120, this.whole.height * scale)}px`;
    this.view = { ...Viewer.centre(this.shapes[0]), scale: Math.max(readable, this.fittingScale) };
    this.draw();
  }

  /** @param {Partial<Viewer["view"]>} change */
  look(change) {
    this.isUntouched = false;
    this.view = { ...this.view, ...change };
    this.draw();
  }

  /** @param {SVGGraphicsElement} [found] */
  pointOut(found) {
    this.shapes.forEach((shape) => shape.classList.toggle("found", shape === found));
    if (found) this.look({ ...Viewer.centre(found), scale: Math.max(1, this.view.scale) });
  }

  /** @param {number} right @param {number} down in pixels */
  pan(right, down) {
    const { x, y, scale } = this.view;
    this.look({ x: x + right / scale, y: y + down / scale });
  }

  /** Keeps one point of the window still, if it is given. @param {number} factor @param {{ clientX: number, clientY: number }} [at] */
  zoom(factor, at) {
    const [{ x, y, scale }, box] = [this.view, this.canvas.getBoundingClientRect()];
    const next = Math.min(4, Math.max(this.fittingScale, scale * factor));
    const [right, down] = at ? [at.clientX - box.x - box.width / 2, at.clientY - box.y - box.height / 2] : [0, 0];
    this.look({ scale: next, x: x + right / scale - right / next, y: y + down / scale - down / next });
  }

  draw() {
    const [width, height] = [this.canvas.clientWidth, this.canvas.clientHeight].map(
      (pixels) => pixels / this.view.scale,
    );
    const held = (/** @type {number} */ middle, /** @type {number} */ seen, /** @type {number} */ all) =>
      seen >= all ? all / 2 : Math.min(all - seen / 2, Math.max(seen / 2, middle));
    if (!(width > 0 && height > 0)) return;
    const [x, y] = [held(this.view.x, width, this.whole.width), held(this.view.y, height, this.whole.height)];
    this.view = { ...this.view, x, y };
    this.svg.setAttribute("viewBox", `${x - width / 2} ${y - height / 2} ${width} ${height}`);
    this.canvas.classList.toggle("all-in-view", width + 1 >= this.whole.width && height + 1 >= this.whole.height);
  }

  /** @param {HTMLElement} figure */
  listenToButtons(figure) {
    locate(figure, ".in", HTMLElement).addEventListener("click", () => this.zoom(1.4));
    locate(figure, ".out", HTMLElement).addEventListener("click", () => this.zoom(1 / 1.4));
    locate(figure, ".fit", HTMLElement).addEventListener("click", () => this.look({ scale: this.fittingScale }));
    const finder = locate(figure, "select", HTMLSelectElement);
    const names = this.shapes.map((shape) => shape.querySelector("title")?.textContent?.split("\n")[0] ?? "");
    const options = names
      .map((text, place) => make("option", { text, value: String(place) }))
      .filter(({ text }) => text);
    finder.append(...options.sort((a, b) => a.text.localeCompare(b.text, undefined, { numeric: true })));
    finder.addEventListener("change", () =>
      this.pointOut(finder.value ? this.shapes[Number(finder.value)] : undefined),
    );
    for (const link of document.querySelectorAll(`a[href="#${figure.id}"][data-shape]`)) {
      const isMeant = (/** @type {SVGElement} */ shape) => shape.dataset.key === link.getAttribute("data-shape");
      link.addEventListener("click", () => this.pointOut(this.shapes.find(isMeant)));
    }
  }

  listenToPointers() {
    /** @type {Map<number, PointerEvent>} */
    const pointers = new Map();
    let travelled = 0;
    this.canvas.addEventListener("pointerdown", (event) => {
      pointers.set(event.pointerId, event);
      travelled = 0;
    });
    this.canvas.addEventListener("pointermove", (event) => {
      const [last, other] = [
        pointers.get(event.pointerId),
        [...pointers.values()].find((one) => one.pointerId !== event.pointerId),
      ];
      if (!last) return;
      const gap = (/** @type {PointerEvent} */ a, /** @type {PointerEvent} */ b) =>
        Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
      pointers.set(event.pointerId, event);
      travelled += gap(event, last);
      if (travelled > 4) this.canvas.setPointerCapture(event.pointerId);
      this.pan((last.clientX - event.clientX) / pointers.size, (last.clientY - event.clientY) / pointers.size);
      if (!other) return;
      const middle = { clientX: (event.clientX + other.clientX) / 2, clientY: (event.clientY + other.clientY) / 2 };
      this.zoom(gap(event, other) / (gap(last, other) || 1), middle);
    });
    // One finger up or down scrolls the page, so that no picture is a trap. Two are for the picture.
    const onTouch = (/** @type {TouchEvent} */ event) =>
      event.touches.length > 1 && event.cancelable && event.preventDefault();
    this.canvas.addEventListener("touchmove", onTouch, { passive: false });
    for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
      addEventListener(type, (event) => pointers.delete(event.pointerId));
    }
    // The end of a drag is no click on a link, and a link is not for dragging.
    this.canvas.addEventListener("click", (event) => event.detail && travelled > 4 && event.preventDefault());
    this.canvas.addEventListener("dragstart", (event) => event.preventDefault());
    const onWheel = (/** @type {WheelEvent} */ event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(Math.exp(Math.max(-0.3, Math.min(0.3, -event.deltaY / 100))), event);
    };
    this.canvas.addEventListener("wheel", onWheel, { passive: false });
  }

  listenToKeys() {
    /** @type {Record<string, () => void>} */
    const keys = {
      ArrowLeft: () => this.pan(-80, 0),
      ArrowRight: () => this.pan(80, 0),
      ArrowUp: () => this.pan(0, -80),
      ArrowDown: () => this.pan(0, 80),
      "+": () => this.zoom(1.4),
      "=": () => this.zoom(1.4),
      "-": () => this.zoom(1 / 1.4),
    };
    this.canvas.addEventListener("keydown", (event) => {
      if (!Object.hasOwn(keys, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      keys[event.key]();
    });
    for (const shape of this.shapes) {
      shape.addEventListener("keyup", ({ key }) => key === "Tab" && this.look(Viewer.centre(shape)));
    }
  }
}
