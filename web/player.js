// A game with a log, a prompt and its buttons. A story's text goes into the page only as `textContent`.
"use strict";
/* global Game, Parser */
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
  /** @param {HTMLElement} root @param {StoryData} story @param {PlayerOptions} options */
  constructor(root, story, options) {
    this.story = story;
    this.options = options;
    this.log = locate(root, ".log", HTMLElement);
    this.input = locate(root, ".prompt input", HTMLInputElement);
    this.status = locate(root, ".status", HTMLElement);
    this.undoButton = locate(root, ".undo", HTMLButtonElement);
    this.question = locate(root, ".question", HTMLElement);
    this.shelf = locate(root, ".earlier", HTMLDetailsElement);
    this.game = new Game(story);
    this.parser = new Parser(this.game);
    /** The lines that have been typed, and which of them the prompt shows. @type {string[]} */
    this.history = [];
    this.recalled = 0;
    this.draft = "";
    /** The start, which has no command, and then each turn that was kept. @type {Step[]} */
    this.steps = [];
    /** Whether the reader has had a hand in it, so that it must not be thrown away. */
    this.isOwn = false;
    /** The plays that others have taken the place of, the latest last. @type {Play[]} */
    this.earlier = [];

    locate(root, ".prompt", HTMLFormElement).addEventListener("submit", (event) => {
      event.preventDefault();
      const line = this.input.value.trim();
      if (line && line !== this.history.at(-1)) this.history.push(line);
      this.recalled = 0;
      if (!line || this.type(line)) this.input.value = "";
    });
    this.input.addEventListener("keydown", (event) => {
      if (event.key !== "ArrowUp" && event.key !== "ArrowDown") return;
      event.preventDefault();
      this.recall(event.key === "ArrowUp" ? 1 : -1);
    });
    const onClick = (/** @type {string} */ selector, /** @type {() => void} */ action) =>
      locate(root, selector, HTMLElement).addEventListener("click", action);
    onClick(".undo", () => this.undo());
    onClick(".restart", () => this.askToRestart());
    onClick(".yes", () => this.replace([]));
    onClick(".no", () => (this.question.hidden = true));
    onClick(".copy", () => void this.copy());
    this.sendTypingToThePrompt(root);
  }

  /** Goes back through what has been typed, or forward to what was being typed. @param {number} step */
  recall(step) {
    if (!this.history.length) this.history = this.steps.slice(1).map(({ command }) => command);
    if (!this.recalled) this.draft = this.input.value;
    this.recalled = Math.min(this.history.length, Math.max(0, this.recalled + step));
    this.input.value = this.recalled ? this.history[this.history.length - this.recalled] : this.draft;
  }

  /** A space or Enter that was meant for a command must never press a button. @param {HTMLElement} root */
  sendTypingToThePrompt(root) {
    root.addEventListener("click", (event) => {
      if (!(event.target instanceof HTMLButtonElement) || event.target.form) return;
      const staysOnIt = event.detail === 0 && event.target.checkVisibility() && !event.target.disabled;
      const hasMovedOn =
        event.detail === 0 && ![event.target, document.body].some((one) => one === document.activeElement);
      if (staysOnIt || hasMovedOn) return;
      // On a phone, the prompt would bring up a keyboard over what there is to read.
      (matchMedia("(pointer: coarse)").matches ? this.log : this.input).focus({ preventScroll: true });
    });
    root.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
      if (/^\S$/u.test(key) && !ctrlKey && !metaKey) this.input.focus({ preventScroll: true });
    });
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

  /** @returns {Play} */
  get play() {
    return { transcript: this.transcript, edition: this.options.edition };
  }

  /** Plays from the start. @param {Step[]} steps */
  load([start, ...turns]) {
    this.game = new Game(this.story, start?.luck);
    this.parser = new Parser(this.game);
    this.steps = [{ command: "", luck: this.game.opening.luck }];
    this.log.replaceChildren();
    this.show(this.game.opening);
    for (const step of turns) {
      const reply = this.game.play(step);
      this.parser.learn(reply.text);
      this.say(step.command, "typed");
      this.take({ command: step.command, reply }, true);
    }
  }

  /** Takes up a play that was put by, and says so if the story is no longer the same. @param {Play} play */
  resume(play) {
    const steps = Player.steps(play.transcript);
    const trial = new Game(this.story, steps[0].luck);
    const playsAsBefore = (/** @type {Step} */ step) => {
      const { response, luck } = trial.play(step);
      return response === "accepted" && luck.length === step.luck.length;
    };
    const turn = steps.findIndex((step, turn) => turn > 0 && !playsAsBefore(step));
    this.isOwn = true;
    this.load(turn < 0 ? steps : steps.slice(0, turn));
    if (turn > 0) {
      this.shelve(play);
      const kept = "All of it is kept, under “Earlier plays”.";
      this.say(`The story has changed, and your play stops before “${steps[turn].command}”. ${kept}`, "remark");
    } else if (play.edition !== this.options.edition && steps.length > 1) {
      this.say("The story may have changed since you played. Your turns have been played again in it.", "remark");
    }
  }

  /** It takes the place of any that it only goes on from. @param {Play} play */
  shelve(play) {
    if (Player.steps(play.transcript).length === 1) return;
    this.earlier = [...this.earlier.filter((other) => !play.transcript.startsWith(other.transcript)), play];
  }

  /** Does what the reader asks, unless the play on show is out of date. @param {() => void} action */
  change(action) {
    if (this.options.catchUp?.()) return false;
    this.status.textContent = "";
    action();
    this.refresh();
    this.options.save?.();
    return true;
  }

  /** Shows another play, and keeps the reader's own. @param {Step[]} steps @param {string} [remark] */
  replace(steps, remark) {
    this.change(() => {
      if (this.isOwn) this.shelve(this.play);
      this.load(steps);
      this.isOwn = false;
      if (remark) this.say(remark, "remark");
    });
  }

  /** @param {Play} play one of the earlier ones */
  goBackTo(play) {
    this.change(() => {
      if (this.isOwn) this.shelve(this.play);
      this.resume(play);
    });
  }

  askToRestart() {
    if (!this.isOwn || this.steps.length === 1) return this.replace([]);
    this.question.hidden = false;
    locate(this.question, ".no", HTMLElement).focus();
  }

  undo() {
    const latest = this.earlier.at(-1);
    if (this.steps.length > 1) this.change(() => this.load(this.steps.slice(0, -1)));
    else if (latest && !this.isOwn) this.goBackTo(latest);
  }

  /** @param {string} line @returns {boolean} whether it was played */
  type(line) {
    // A transcript gives these signs meanings of their own. Only a writer may choose the luck.
    const { command, luck } = Player.step(line.replace(/#|^\s*!+/g, ""));
    const request = this.parser.request(command);
    if (request === "restart") this.askToRestart();
    if (request === "undo" && this.undoButton.disabled) this.status.textContent = "There is nothing to undo.";
    else if (request === "undo") this.undo();
    if (request) return true;
    return this.change(() => {
      this.isOwn = true;
      this.say(command, "typed");
      const answers = this.parser.answer(command, this.options.isForWriters ? luck : []);
      answers.forEach((answer, place) => this.take(answer, place + 1 === answers.length));
    });
  }

  /** @param {Answer} answer @param {boolean} isLast of those for one line */
  take({ command = "", reply }, isLast) {
    if (reply.response === "accepted") this.steps.push({ command, luck: reply.luck });
    if (reply.response === "accepted" && !reply.text.length && !this.game.outcome) this.say("Done.", "refused");
    this.show(reply, isLast);
  }

  /** @param {Reply} reply */
  show({ response, text, brokenAsserts }, isLast = true) {
    Player.paragraphs(text).forEach((one) =>
      this.say(response === "fault" ? `Fault: ${one}. The turn is undone.` : one, response),
    );
    if (brokenAsserts && this.options.isForWriters) this.say("An assert is false here.", "remark");
    if (response === "accepted" && this.game.outcome && isLast) {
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
    const entry = (/** @type {Play} */ play) => {
      const turns = Player.steps(play.transcript).slice(1);
      const textContent = `${turns.length} turn${turns.length === 1 ? "" : "s"}, up to “${turns.at(-1)?.command}”`;
      const item = make("li");
      item.append(make("button", { type: "button", textContent, onclick: () => this.goBackTo(play) }));
      return item;
    };
    locate(this.shelf, "ul", HTMLElement).replaceChildren(...this.earlier.map(entry).reverse());
    this.shelf.hidden = !this.earlier.length;
    this.question.hidden = true;
    this.undoButton.disabled = this.steps.length === 1 && (this.isOwn || !this.earlier.length);
    this.options.onChange?.();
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
