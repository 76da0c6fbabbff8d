// A game with a log, a prompt and its buttons. A story's text goes into the page only as `textContent`.
"use strict";
/* global Game */
/* exported Player, locate, make, embeddedStory */

/**
 * @template {Element} T
 * @param {ParentNode} root @param {string} selector @param {new () => T} type
 * @returns {T}
 */
function locate(root, selector, type) {
  const element = root.querySelector(selector);
  if (element instanceof type) return element;
  throw new Error(`the page has no ${selector}`);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 */
function make(tag, properties = {}) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  return element;
}

/** @returns {StoryData} */
function embeddedStory() {
  const bytes = Uint8Array.from(atob(locate(document, "#story", HTMLElement).innerHTML), (byte) => byte.charCodeAt(0));
  return JSON.parse(new TextDecoder().decode(bytes));
}

class Player {
  /** @param {HTMLElement} root @param {StoryData} story @param {{ onChange: () => void, isForWriters: boolean }} options */
  constructor(root, story, options) {
    this.story = story;
    this.options = options;
    this.log = locate(root, ".log", HTMLElement);
    this.input = locate(root, ".prompt input", HTMLInputElement);
    this.status = locate(root, ".status", HTMLElement);
    this.undoButton = locate(root, ".undo", HTMLButtonElement);
    this.game = new Game(story);
    /** The start, which has no command, and then each turn that was kept. @type {Step[]} */
    this.steps = [];
    /** The play that a restart or a replay has taken the place of, until the next turn. @type {Step[] | undefined} */
    this.replaced = undefined;

    locate(root, ".prompt", HTMLFormElement).addEventListener("submit", (event) => {
      event.preventDefault();
      if (this.input.value.trim()) this.type(this.input.value);
      this.input.value = "";
    });
    this.input.addEventListener("keydown", ({ key }) => {
      if (key === "ArrowUp" && !this.input.value) this.input.value = this.steps.at(-1)?.command ?? "";
    });
    this.undoButton.addEventListener("click", () => this.undo());
    locate(root, ".restart", HTMLElement).addEventListener("click", () => this.replace([]));
    locate(root, ".copy", HTMLElement).addEventListener("click", () => void this.copy());
  }

  /** @param {string} line @returns {Step} */
  static step(line) {
    const [command, letters = ""] = line.split("@");
    return {
      command: command.trim(),
      luck: [...letters.toLowerCase().replace(/[^yn]/g, "")].map((letter) => letter === "y"),
    };
  }

  /** @param {string} transcript one that `nfg` or this page has written */
  static steps(transcript) {
    const steps = transcript
      .split("\n")
      .filter(Boolean)
      .flatMap((line) => Array(Number(/@.*x(\d+)$/.exec(line)?.[1] ?? 1)).fill(Player.step(line)));
    return steps[0]?.command === "" ? steps : [{ command: "", luck: [] }, ...steps];
  }

  /** A long sentence is often written as several texts, to fit a terminal. Here it can flow. @param {string[]} texts */
  static paragraphs(texts) {
    const runsOn = (/** @type {string} */ text) => text.length > 60 && /[\p{Ll},;]$/u.test(text);
    return texts.reduce((/** @type {string[]} */ all, text, place) => {
      all.push(place > 0 && runsOn(texts[place - 1]) ? `${all.pop()} ${text}` : text);
      return all;
    }, []);
  }

  get transcript() {
    const letters = (/** @type {boolean[]} */ luck) => luck.map((isLucky) => (isLucky ? "y" : "n")).join("");
    const lines = this.steps.map(({ command, luck }) =>
      luck.length ? `${command} @ ${letters(luck)}`.trim() : command,
    );
    return lines
      .filter(Boolean)
      .map((line) => `${line}\n`)
      .join("");
  }

  /** Plays from the start. @param {Step[]} steps @param {string} remark what to say at the end */
  load([start, ...turns], remark = "") {
    this.game = new Game(this.story, start?.luck);
    this.steps = [{ command: "", luck: this.game.opening.luck }];
    this.log.replaceChildren();
    this.show(this.game.opening);
    turns.forEach((step) => this.take(step));
    if (remark) this.say(remark, "remark");
    this.refresh();
  }

  /** The same, in a way that can be undone. @param {Step[]} steps @param {string} [remark] */
  replace(steps, remark) {
    if (this.steps.length > 1) this.replaced = this.steps;
    this.load(steps, remark);
  }

  undo() {
    const steps = (this.steps.length === 1 && this.replaced) || this.steps.slice(0, -1);
    this.replaced = undefined;
    this.load(steps);
  }

  /** @param {string} line */
  type(line) {
    // A transcript gives these signs meanings of their own. Only a writer may choose the luck.
    const { command, luck } = Player.step(line.replace(/#|^\s*!+/g, ""));
    this.replaced = undefined;
    this.take({ command, luck: this.options.isForWriters ? luck : [] });
    this.refresh();
  }

  /** @param {Step} step */
  take(step) {
    const reply = this.game.play(step);
    this.say(step.command, "typed");
    if (reply.response === "accepted") this.steps.push({ command: step.command, luck: reply.luck });
    if (reply.response === "accepted" && !reply.text.length && !this.game.outcome) this.say("Done.", "refused");
    this.show(reply);
  }

  /** @param {Reply} reply */
  show({ response, text, brokenAsserts }) {
    Player.paragraphs(text).forEach((one) =>
      this.say(response === "fault" ? `Fault: ${one}. The turn is undone.` : one, response),
    );
    if (brokenAsserts && this.options.isForWriters) this.say("An assert is false here.", "remark");
    if (response === "accepted" && this.game.outcome) {
      const [turns, name] = [this.steps.length - 1, this.game.ending?.replaceAll("_", " ")];
      const verdict = this.game.outcome === 1 ? "You have won, in" : "You have lost, after";
      this.say(`${verdict} ${turns} turn${turns === 1 ? "" : "s"}.${name ? ` Ending: ${name}.` : ""}`, "ending");
    }
  }

  /** @param {string} textContent @param {string} className */
  say(textContent, className) {
    this.log.append(make("p", { textContent, className }));
  }

  refresh() {
    this.undoButton.disabled = this.steps.length === 1 && !this.replaced;
    this.status.textContent = "";
    this.options.onChange();
    this.log.scrollTop = this.steps.length > 1 || this.log.querySelector(".typed, .remark") ? this.log.scrollHeight : 0;
  }

  async copy() {
    try {
      await navigator.clipboard.writeText(this.transcript);
      this.status.textContent = "Copied.";
    } catch {
      const box = make("textarea", { value: this.transcript, readOnly: true, ariaLabel: "The transcript" });
      this.status.replaceChildren("Copy it from here: ", box);
      box.select();
    }
  }
}
