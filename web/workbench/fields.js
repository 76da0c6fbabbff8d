// A field that is typed in. It is saved when it is left or at Enter, and what was typed is never dropped in silence.

import { submit } from "./commands.js";
import { notify, warn } from "./dialogs.js";
import { h, prose } from "./dom.js";
import { store } from "./store.js";

/** @typedef {{ field: HTMLInputElement, edit: Record<string, any>, revision: number, saved: string | undefined, isBusy?: boolean, wasRefused?: boolean }} Typing */

/** @param {Typing} typing */
async function save(typing) {
  const { field, edit } = typing;
  if (typing.isBusy) return;
  while (field.value !== typing.saved) {
    const sent = field.value;
    typing.isBusy = true;
    const { done, refusal } = await submit({ ...edit, [edit.span ? "text" : "value"]: sent }, typing.revision);
    typing.isBusy = false;
    if (refusal?.reason) {
      typing.wasRefused = true;
      return warn(...prose(refusal.reason), " You typed:", h("pre", {}, sent));
    } else if (typing.wasRefused) warn();
    notify();
    typing.saved = sent;
    if (typeof done?.revision === "number") {
      typing.revision = done.revision;
      if (edit.span) edit.span = [edit.span[0], edit.span[0] + new TextEncoder().encode(sent).length];
    }
    // More that is being typed waits for its own Enter. A field that has been given to another form has no more.
    if (store.typing !== typing || (document.activeElement === field && field.value !== sent)) return;
  }
  if (store.typing === typing) store.typing = undefined;
  store.render();
}

/** The handlers for a field. @param {Record<string, any>} edit All but the value. @param {number} revision */
export function typed(edit, revision) {
  const own = (/** @type {Event} */ event) => (store.typing?.field === event.target ? store.typing : undefined);
  const finish = (/** @type {Event} */ event) => {
    const typing = own(event);
    if (typing) save(typing);
  };
  return {
    oninput: (/** @type {Event} */ event) => {
      const field = /** @type {HTMLInputElement} */ (event.target);
      if (own(event)) return;
      store.typing = { field, edit: { ...edit }, revision, saved: undefined };
      store.render();
    },
    onblur: finish,
    onkeydown: (/** @type {KeyboardEvent} */ event) => {
      const isAnEnd = edit.span ? event.ctrlKey || event.metaKey : !event.shiftKey;
      if (event.key === "Escape") {
        store.typing = undefined;
        store.render();
      } else if (event.key === "Enter" && isAnEnd && !event.isComposing) {
        event.preventDefault();
        finish(event);
      }
    },
  };
}
