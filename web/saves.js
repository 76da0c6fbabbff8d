// What the published game keeps in the browser. Every tab of the game shares it.
"use strict";
/* exported Saves */

class Saves {
  constructor() {
    this.key = `nfg-page-save ${location.pathname}`;
    /** The first release kept a bare transcript here, and a tab of it may still be open. It is only read. */
    this.plainKey = `nfg ${location.pathname}`;
    /** What was stored when this tab last looked. @type {(string | null)[]} */
    this.seen = [null, null];
  }

  /** A browser may refuse to store anything, and the game goes on without. */
  stored() {
    try {
      return [this.key, this.plainKey].map((key) => localStorage.getItem(key));
    } catch {
      return [null, null];
    }
  }

  /** Whether another tab has saved since. If the browser has been cleared, this tab's play is all that there is. */
  get hasChanged() {
    return this.stored().some((text, place) => text !== null && text !== this.seen[place]);
  }

  /** @returns {{ current?: Play, earlier: Play[] }} */
  read() {
    this.seen = this.stored();
    const [save, plain] = [Saves.parsed(this.seen[0]), this.seen[1]];
    if (plain === null || plain === save?.plain) return save ?? { earlier: [] };
    return { current: { transcript: plain, edition: "" }, earlier: save ? [...save.earlier, save.current] : [] };
  }

  /** @param {string | null} text @returns {Save | undefined} */
  static parsed(text) {
    try {
      const save = JSON.parse(text ?? "");
      const isWhole = [save.current, ...save.earlier].every((play) => typeof play.transcript === "string");
      return save.version === 1 && isWhole ? save : undefined;
    } catch {
      return undefined;
    }
  }

  /** @param {Play} current @param {Play[]} earlier @returns {boolean} whether the browser has kept it */
  write(current, earlier) {
    /** @type {Save} */
    const save = { format: "nfg-page-save", version: 1, current, earlier, plain: this.seen[1] };
    try {
      if (this.seen[0] && !Saves.parsed(this.seen[0])) localStorage.setItem(`${this.key} unread`, this.seen[0]);
      localStorage.setItem(this.key, JSON.stringify(save));
    } catch {
      return false;
    }
    this.seen[0] = JSON.stringify(save);
    return true;
  }
}
