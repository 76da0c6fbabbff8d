// Makes elements, and brings those on the page into line with them. Strings only ever become text.

/** @typedef {Node | string | false | null | undefined | 0} Child */

const HANDLERS = ["onclick", "onchange", "oninput", "onkeydown", "onfocus", "onblur", "onsubmit"];
const DRAWN = ["svg", "g", "path", "text"];

/** @param {string} name A tag and its classes: `p.note`. @param {Record<string, any>} [attributes] @param {Child[]} children */
export function h(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = /** @type {HTMLElement} */ (
    DRAWN.includes(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag)
  );
  element.classList.add(...classes.filter(Boolean));
  element.append(...present(children));
  if (tag === "button") element.setAttribute("type", "button");
  for (const [key, value] of Object.entries(attributes)) {
    if (key === "style") element.style.cssText = value;
    else if (key === "value" || key === "checked" || HANDLERS.includes(key)) Reflect.set(element, key, value);
    else if (value !== false && value !== undefined) element.setAttribute(key, value === true ? "" : value);
  }
  return element;
}

/** @param {Child[]} children */
const present = (children) => /** @type {(Node | string)[]} */ (children.filter(Boolean));

/** Elements are kept where they can be, so that focus, scrolling and a click in progress are too. @param {Element} parent @param {Child[]} children */
export function show(parent, ...children) {
  const wanted = present(children).map((child) => (typeof child === "string" ? new Text(child) : child));
  const old = [...parent.childNodes];
  wanted.forEach((fresh, index) => {
    const own = old[index];
    if (!own) parent.append(fresh);
    else if (own.nodeName !== fresh.nodeName) own.replaceWith(fresh);
    else if (own instanceof Element && own.hasAttribute("data-key") && own.isEqualNode(fresh)) return;
    else if (own instanceof Element) update(/** @type {HTMLElement} */ (own), /** @type {HTMLElement} */ (fresh));
    else if (own.nodeValue !== fresh.nodeValue) own.nodeValue = fresh.nodeValue;
  });
  old.slice(wanted.length).forEach((own) => own.remove());
}

/** @param {HTMLElement} own @param {HTMLElement} fresh */
function update(own, fresh) {
  const isAControl = own.matches("input, select, textarea") && !own.hasAttribute("data-free");
  const [value, checked] = isAControl ? ["value", "checked"].map((key) => Reflect.get(fresh, key)) : [];
  for (const name of own.getAttributeNames())
    if (!fresh.hasAttribute(name) && name !== "open") own.removeAttribute(name);
  for (const { name, value } of fresh.attributes) {
    if (own.getAttribute(name) === value) continue;
    if (name === "style") own.style.cssText = value;
    else own.setAttribute(name, value);
  }
  for (const key of HANDLERS)
    if (Reflect.get(own, key) || Reflect.get(fresh, key)) Reflect.set(own, key, Reflect.get(fresh, key));
  show(own, ...fresh.childNodes);
  if (isAControl && Reflect.get(own, "value") !== value) Reflect.set(own, "value", value);
  if (isAControl) Reflect.set(own, "checked", checked);
}

/** What each part of the page was last drawn from. @type {Map<string, string>} */
const drawnFrom = new Map();

/** Whether a part has to be drawn again. @param {string} part @param {unknown[]} facts */
export function hasChanged(part, ...facts) {
  const [old, now] = [drawnFrom.get(part), JSON.stringify(facts)];
  drawnFrom.set(part, now);
  return old !== now;
}

/** @param {string} selector */
export const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** @param {string} label @param {() => unknown} onclick @param {Record<string, any>} [attributes] */
export const button = (label, onclick, attributes = {}) => h("button", { onclick, ...attributes }, label);

/** A message, with what it has between backticks as code. @param {string} text */
export const prose = (text) => text.split("`").map((piece, index) => (index % 2 ? h("code", {}, piece) : piece));

/** Each name that is wanted, as a suffix for `h`. @param {Record<string, unknown>} classes */
export const marked = (classes) =>
  Object.keys(classes)
    .map((name) => (classes[name] ? `.${name}` : ""))
    .join("");
