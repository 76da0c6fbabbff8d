// Plays the exported story data, as docs/story-data.md describes. It knows nothing of the page.
"use strict";
/* exported Game, OFFSCREEN, YOU */

const [OFFSCREEN, YOU] = [0, 1];

/** @param {number} value @param {Ranges} ranges */
function isAmong(value, ranges) {
  return ranges.some(([least, most]) => least <= value && value <= most);
}

/** @param {string} command */
function wordsOf(command) {
  return command.split(/[\p{White_Space}_]+/u).filter(Boolean);
}

/** JavaScript has no case folding, but this comes to the same for each letter. @param {string} word */
function folded(word) {
  const fold = (/** @type {string} */ letter) => (letter === "ı" ? letter : letter.toLowerCase().toUpperCase());
  return [...[...word].map(fold).join("")].map((letter) => letter.toLowerCase()).join("");
}

/** One turn, or the start. It works on a copy of the state. */
class Turn {
  /** @param {StoryData} story @param {number[]} state @param {boolean[]} luck @param {string} typed */
  constructor(story, state, luck = [], typed = "") {
    /** How often each cycle of texts has been shown. @type {number[]} */
    this.showings = [];
    /** Decides a chance that no luck is given for. @type {(times: number, outOf: number) => boolean} */
    this.draw = (times, outOf) => Math.random() * outOf < times;
    this.story = story;
    this.state = [...state];
    this.givenLuck = luck;
    this.typed = typed;
    /** @type {number[]} */
    this.queue = [];
    /** @type {Reply} */
    this.reply = { response: "accepted", text: [], luck: [], brokenAsserts: 0 };
  }

  /** @param {Statement[]} block @returns {boolean} whether the turn goes on */
  run(block) {
    return block.every((statement) => this.step(statement));
  }

  /** @param {Statement} statement @returns {boolean} */
  step(statement) {
    switch (statement.type) {
      case "say": {
        const [line, varies] = [
          this.fillIn(statement.text),
          statement.text.some(({ type }) => type === "cases" || type === "cycle"),
        ];
        if (line || !varies) this.reply.text.push(line);
        return true;
      }
      case "set":
        this.state[statement.variable] = this.value(statement.value);
        return true;
      case "require":
        return (
          this.holds(statement.condition) ||
          this.undo("refused", statement.text ? this.fillIn(statement.text) : "You can't do that.")
        );
      case "ensure":
        return this.holds(statement.condition) || this.undo("fault", statement.fault);
      case "assert":
        this.reply.brokenAsserts += Number(!this.holds(statement.condition));
        return true;
      case "if":
        return this.run(statement.arms.find((arm) => this.holds(arm.condition))?.body ?? statement.otherwise);
      case "chance": {
        const isLucky = this.givenLuck[this.reply.luck.length] ?? this.draw(statement.times, statement.out_of);
        this.reply.luck.push(isLucky);
        return this.run(isLucky ? statement.then : statement.otherwise);
      }
      case "call":
        return this.run(this.story.routines[statement.routine].body);
      case "wake":
        if (!this.queue.includes(statement.script)) this.queue.push(statement.script);
        return true;
      case "settle":
        for (let script; (script = this.queue.shift()) !== undefined;) {
          if (!this.run(this.story.routines[this.story.scripts[script].routine].body)) return false;
        }
        return true;
    }
  }

  /** @param {Reply["response"]} response @param {string} reason */
  undo(response, reason) {
    this.reply = { ...this.reply, response, text: [reason], brokenAsserts: 0 };
    return false;
  }

  /** @param {Condition} condition @returns {boolean} */
  holds(condition) {
    switch (condition.type) {
      case "is":
        return isAmong(this.state[condition.variable], condition.ranges);
      case "among":
        return isAmong(this.value(condition.value), condition.ranges);
      case "same":
        return (this.value(condition.left) === this.value(condition.right)) === condition.holds;
      case "within": {
        const outer = this.value(condition.right);
        let room = this.state[this.value(condition.left)];
        while (room !== outer && room !== OFFSCREEN) room = this.state[room];
        return (room === outer) === condition.holds;
      }
      case "all":
        return condition.parts.every((part) => this.holds(part));
      case "any":
        return condition.parts.some((part) => this.holds(part));
    }
  }

  /** @param {Expression} expression @returns {number} */
  value(expression) {
    const total = (/** @type {Expression[]} */ terms) => terms.reduce((sum, term) => sum + this.value(term), 0);
    switch (expression.type) {
      case "constant":
        return expression.value;
      case "read":
        return this.state[expression.variable];
      case "location":
        return this.state[this.value(expression.thing)];
      case "truth":
        return Number(this.holds(expression.condition));
      case "sum":
        return expression.constant + total(expression.plus) - total(expression.minus);
    }
  }

  /** @param {TextPart[]} text @returns {string} */
  fillIn(text) {
    const show = (/** @type {TextPart} */ part) => {
      if (part.type === "plain") return part.value;
      if (part.type === "typed") return this.typed;
      if (part.type === "amount") return this.value(part.value);
      if (part.type === "cases") return this.fillIn(part.cases.find((one) => this.holds(one.condition))?.text ?? []);
      if (part.type === "cycle") {
        const shown = this.showings[part.cycle] ?? 0;
        this.showings[part.cycle] = shown + 1;
        return this.fillIn(part.variants[shown % part.variants.length].text);
      }
      return part.type === "label" ? part.labels[this.state[part.variable]] : this.state[part.variable];
    };
    return text.map(show).join("");
  }
}

class Game {
  /** Luck that is not given is left to chance. @param {StoryData} story @param {boolean[]} luck */
  constructor(story, luck = []) {
    this.story = story;
    this.synonyms = [story.verbs, story.nouns].map((table) => new Map(table.map(({ word, means }) => [word, means])));
    this.commands = new Map(story.commands.map(({ key, actions }) => [key, actions]));
    this.patterns = story.commands.map(({ key }) => key.split(" ")).filter((stems) => stems.includes("*"));
    const start = new Turn(
      story,
      story.variables.map((variable) => variable.initial),
      luck,
    );
    start.run(story.start);
    this.state = start.state;
    this.opening = start.reply;
    this.showings = start.showings;
  }

  /** 0 while the story goes on, 1 once it is won and 2 once it is lost. */
  get outcome() {
    return this.state[this.story.outcome];
  }

  get ending() {
    return this.story.endings.find((ending) => this.state[ending.variable])?.name;
  }

  /** @param {Step} step @returns {Reply} */
  play({ command, luck }) {
    const meant = this.outcome ? undefined : this.read(command);
    if (!meant) {
      const isKnown = this.commands.has(this.stems(command).join(" "));
      const reason = isKnown ? "You can't do that here." : "The story does not know that command.";
      return {
        response: "unknown",
        text: [this.outcome ? "The story has ended." : reason],
        luck: [],
        brokenAsserts: 0,
      };
    }
    const turn = this.attempt(meant.action, { givenLuck: luck, typed: meant.typed, showings: this.showings });
    if (turn.reply.response === "accepted") this.state = turn.state;
    return turn.reply;
  }

  /** One spelling of each command that would be accepted now. */
  choices() {
    const now = new Turn(this.story, this.state);
    const isOffered = (/** @type {Action} */ action, /** @type {number} */ id) =>
      !this.outcome && this.exists(id, now) && this.attempt(id).reply.response === "accepted";
    return this.story.actions.filter(isOffered).map((action) => action.spellings[0]);
  }

  /** @param {number} id @param {Partial<Turn>} manner */
  attempt(id, manner = {}) {
    const [action, turn] = [this.story.actions[id], Object.assign(new Turn(this.story, this.state), manner)];
    if (turn.run(action.body) && action.takes_time) turn.run(this.story.after_turn);
    return turn;
  }

  /** @param {string} command */
  stems(command) {
    return wordsOf(command).map((word, place) => {
      const stem = [...folded(word).normalize("NFC")].slice(0, this.story.letters).join("");
      return this.synonyms[Math.min(place, 1)].get(stem) ?? stem;
    });
  }

  /** @param {number} id @param {Turn} now */
  exists(id, now) {
    const { rooms, exists } = this.story.actions[id];
    return isAmong(this.state[YOU], rooms) && now.holds(exists);
  }

  /** @param {string[]} stems */
  meaning(stems) {
    const now = new Turn(this.story, this.state);
    let [meant, rivals] = [-1, this.commands.get(stems.join(" ")) ?? []];
    for (let next; (next = rivals.find((id) => this.exists(id, now))) !== undefined;) {
      [meant, rivals] = [next, this.story.actions[next].replacers];
    }
    return meant;
  }

  /** The action that a command means now, and the words that its `*` stands for. @param {string} command */
  read(command) {
    const stems = this.stems(command);
    if (this.meaning(stems) >= 0) return { action: this.meaning(stems), typed: "" };
    const fitting = this.patterns.flatMap((pattern) => {
      const [first, length] = [pattern.indexOf("*"), stems.length - pattern.length + 1];
      const fits =
        length > 0 && [...stems.slice(0, first), "*", ...stems.slice(first + length)].join(" ") === pattern.join(" ");
      const action = fits ? this.meaning(pattern) : -1;
      if (action < 0) return [];
      const { node, room } = this.story.actions[action];
      const rank = 4 * length + 2 * Number(node === undefined) + Number(room === undefined);
      return [
        {
          action,
          rank,
          typed: wordsOf(command)
            .slice(first, first + length)
            .join(" "),
        },
      ];
    });
    return fitting.sort((a, b) => a.rank - b.rank || a.action - b.action).at(0);
  }
}
