// Buttons for a verb and a noun. Which go together, and which ways are open, is left for the player to find out.
"use strict";
/* global YOU, locate, make */
/* exported Tapping */

class Tapping {
  /** @param {Element} panel @param {Player} player */
  constructor(panel, player) {
    this.panel = panel;
    this.player = player;
    /** What has been tapped so far. @type {{ verb?: string, noun?: string }} */
    this.chosen = {};
  }

  show() {
    const { parser } = this.player;
    const isInView = (/** @type {Term} */ term) => Tapping.isInView(term, parser);
    const forms = parser.game.outcome ? [] : parser.knownForms().filter((form) => !parser.isAWay(form));
    const first = forms.filter(
      (form) => parser.story.actions[parser.action(form.command) ?? 0].spellings[0] === form.command,
    );
    const isAtHand = (/** @type {Form} */ form, /** @type {Term} */ term) =>
      isInView(term) &&
      (term.thing === undefined ||
        parser.isNear(term.thing) ||
        parser.isLocal(parser.action(form.command) ?? 0) ||
        (parser.game.state[term.thing] === 0 && term.heads.some((head) => parser.heardHere.has(head))));
    const open = first.filter((form) => form.terms.every(isInView));
    const shown = open.filter((form) => form.terms.every((term) => isAtHand(form, term)));
    const near = parser
      .names()
      .filter((name) => isInView(name) && parser.isNear(name.thing ?? 0) && name.thing !== parser.game.state[YOU]);
    const nouns = [...near, ...shown.flatMap((form) => form.terms)].map((term) => term.label.replace(/^the /i, ""));
    const verbs = shown.filter((form) => form.terms.length).map((form) => form.clause.verb);
    const ways = parser.forms.filter((form) => parser.isAWay(form)).map((form) => form.clause.nouns[0].word);
    const compass = parser.data.directions.filter(({ name }) => ways.includes(name) && !parser.game.outcome);

    const fill = (/** @type {string} */ row, /** @type {HTMLElement[]} */ buttons) =>
      locate(this.panel, row, HTMLElement).replaceChildren(...buttons);
    const sorted = (/** @type {string[]} */ words) => [...new Set(words)].sort((a, b) => a.localeCompare(b));
    const focused = this.panel.contains(document.activeElement) && document.activeElement?.textContent;
    fill(".ways", [
      ...compass.map(({ name, words }) =>
        this.button(words[1].length <= 2 ? words[1].toUpperCase() : name, () => this.send(`go ${name}`), name),
      ),
      ...sorted(shown.filter((form) => !form.terms.length).map((form) => form.command)).map((command) =>
        this.button(command, () => this.send(command)),
      ),
    ]);
    fill(
      ".verbs",
      sorted(verbs).map((verb) => this.button(verb, () => this.choose({ verb }))),
    );
    fill(
      ".nouns",
      sorted(parser.game.outcome ? [] : nouns).map((noun) => this.button(noun, () => this.choose({ noun }))),
    );
    [...this.panel.querySelectorAll("button")].find((button) => button.textContent === focused)?.focus();
  }

  /** To be in the same room is not enough, since it may be hidden there. @param {Term} term @param {Parser} parser */
  static isInView(term, parser) {
    if (term.thing === undefined) return parser.hasMet(term);
    return parser.game.state[term.thing] === YOU || term.heads.some((head) => parser.hasHeard(head));
  }

  /** @param {string} textContent @param {() => void} onclick */
  button(textContent, onclick, ariaLabel = textContent) {
    const ariaPressed = Object.values(this.chosen).includes(textContent) ? "true" : null;
    return make("button", { type: "button", textContent, ariaLabel, ariaPressed, onclick });
  }

  /** A verb and a noun, in either order; or a noun alone, if the story has asked for one. @param {Tapping["chosen"]} part */
  choose(part) {
    const isTakenBack = part.verb ? part.verb === this.chosen.verb : part.noun === this.chosen.noun;
    const { verb, noun } = (this.chosen = isTakenBack ? {} : { ...this.chosen, ...part });
    if (noun && (verb || this.player.parser.pending)) this.send(verb ? `${verb} ${noun}` : noun);
    else this.show();
  }

  /** @param {string} line */
  send(line) {
    this.chosen = {};
    this.player.type(line);
  }
}
