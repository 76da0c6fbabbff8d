// The one dialog, and the notice at the foot of the page.

import { button, find, h, prose, show } from "./dom.js";

/** @import { Child } from "./dom.js" */

const dialog = /** @type {HTMLDialogElement} */ (find("dialog"));

/** It ends with what `close` is given, or with nothing if it is cancelled. @template T @param {string} title @param {(close: (value: T) => void) => Child[]} contents @returns {Promise<T | undefined>} */
export function open(title, contents) {
  return new Promise((resolve) => {
    const close = (/** @type {T | undefined} */ value) => {
      dialog.close();
      resolve(value);
    };
    dialog.replaceChildren();
    show(dialog, h("h2", { id: "question" }, title), ...contents(close));
    dialog.setAttribute("aria-labelledby", "question");
    dialog.oncancel = () => resolve(undefined);
    if (!dialog.open) dialog.showModal();
  });
}

/** @param {string} label @param {HTMLElement} control */
export const field = (label, control) => h("label.field", {}, h("span", {}, label), control);

/** @param {string} name @param {string} [placeholder] */
export const line = (name, placeholder) => h("input", { name, placeholder, required: true, autocomplete: "off" });

/** @param {string} name @param {string[][]} choices Each a value and its label. @param {string} [first] */
export const picker = (name, choices, first) =>
  h("select", { name }, ...choices.map(([value, label]) => h("option", { value, selected: value === first }, label)));

/**
 * A form that stays open until `submit` has no objection. A part with `data-for="name=value"` is there only with that value.
 * @param {string} title @param {string} verb @param {Child[]} fields
 * @param {(values: Record<string, string>) => Promise<string | undefined>} submit
 */
export function inquire(title, verb, fields, submit) {
  return open(title, (/** @type {(value: boolean) => void} */ close) => {
    const objection = h("p.objection", { role: "alert" });
    const go = h("button.primary", { type: "submit" }, verb);
    const form = /** @type {HTMLFormElement} */ (
      h(
        "form",
        {},
        ...fields,
        objection,
        h(
          "footer",
          {},
          button("Cancel", () => close(false)),
          go,
        ),
      )
    );
    const values = () => /** @type {Record<string, string>} */ (Object.fromEntries(new FormData(form)));
    form.onchange = () => {
      for (const part of form.querySelectorAll("fieldset")) {
        const [name, value] = (part.dataset.for ?? "").split("=");
        part.hidden = part.disabled = values()[name] !== value;
      }
    };
    form.dispatchEvent(new Event("change"));
    form.onsubmit = async (event) => {
      event.preventDefault();
      go.toggleAttribute("disabled", true);
      const reason = await submit(values());
      go.toggleAttribute("disabled", false);
      if (reason) show(objection, ...prose(reason));
      else close(true);
    };
    return [form];
  });
}

/** @template {{ title: string }} T @param {string} title @param {T[]} offers @returns {Promise<T | undefined>} */
export const choose = (title, offers) =>
  open(title, (/** @type {(offer: T | undefined) => void} */ close) => [
    h("div.menu", {}, ...offers.map((offer) => button(offer.title, () => close(offer)))),
    h(
      "footer",
      {},
      button("Cancel", () => close(undefined)),
    ),
  ]);

/** With nothing to say, it goes away. @param {string} place @param {Child[]} message */
function say(place, message) {
  find(place).hidden = !message.length;
  show(
    find(place),
    h("span", {}, ...message),
    button("×", () => say(place, []), { "aria-label": "Dismiss" }),
  );
}

/** It lasts until the next. @param {Child[]} message */
export const notify = (...message) => say("#notice", message);

/** For typing that has not been saved. Other notices leave it there. @param {Child[]} message */
export const warn = (...message) => say("#warning", message);
