// Fits a player's words to the story's commands, as src/model/parser does. It knows nothing of the page.
"use strict";
/* global OFFSCREEN, YOU */
/* exported Scene, split, wordsIn */

/** Without punctuation; but a full stop is the word "then", and a comma "and". @param {string} text */
function wordsIn(text) {
  const pieces = text
    .normalize("NFC")
    .toLowerCase()
    .replaceAll("’", "'")
    .split(/[\p{White_Space}_—-]/u);
  return pieces.flatMap((piece) => {
    const word = /[\p{Alphabetic}\p{N}](.*[\p{Alphabetic}\p{N}])?/su.exec(piece)?.[0];
    return [word ?? [], /[.;!?]$/.test(piece) ? "then" : [], piece.endsWith(",") ? "and" : []].flat();
  });
}

/** @param {string[]} words @param {string[]} marks */
function split(words, marks) {
  /** @type {string[][]} */
  const parts = [[]];
  words.forEach((word) => (marks.includes(word) ? parts.push([]) : parts.at(-1)?.push(word)));
  return parts;
}

/** @param {Groups} table @param {string} word */
function meanings(table, word) {
  return table.filter(({ words }) => words.includes(word)).map(({ name }) => name);
}

/** What the player has met, what is at hand, and which commands some words can mean. */
class Scene {
  static ANY_VERB = 9;

  /** @param {Game} game */
  constructor(game) {
    this.game = game;
    this.story = game.story;
    this.data = game.story.parser;
    /** @type {Form[]} */
    this.forms = this.data.forms.map((form) => ({
      ...form,
      clause: this.clause(wordsIn(form.command).filter((word) => word !== "and" && word !== "then")),
    }));
    this.rooms = this.story.things.filter((thing) => thing.is_room).length;
    /** The roots of the words printed. @type {Set<string>} */
    this.heard = new Set();
    /** Those printed in this room. @type {Set<string>} */
    this.heardHere = new Set();
    /** @type {Set<number>} */
    this.met = new Set();
    this.room = game.state[YOU];
    /** The direction that each word has been printed beside in this room. @type {Map<string, string>} */
    this.bearings = new Map();
    this.learn(game.opening.text);
  }

  /** @param {string[]} texts */
  learn(texts) {
    const { state } = this.game;
    if (this.room !== state[YOU]) [this.heardHere, this.bearings].forEach((known) => known.clear());
    this.room = state[YOU];
    for (const word of texts.flatMap(wordsIn)) [this.heard, this.heardHere].forEach((set) => set.add(this.root(word)));
    split(wordsIn(texts.join(" ")), ["then", "and"]).forEach((part, at, parts) => {
      const ways = part.filter((word) => this.direction(word) === word && word !== "in" && word !== "out");
      // In "a door, to the north", it is for what came before.
      const isBare = part.every((word) => word === ways[0] || this.data.fillers.includes(word) || this.link(word));
      if (ways.length === 1)
        (isBare ? (parts[at - 1] ?? []) : part).forEach((word) => this.bearings.set(this.root(word), ways[0]));
    });
    this.met.add(this.room);
    for (let thing = YOU + 1; thing < this.story.things.length; thing++) {
      if (state[thing] === YOU || (state[thing] === this.room && (this.room !== OFFSCREEN || thing >= this.rooms)))
        this.met.add(thing);
    }
  }

  /** @param {string} word */
  root(word) {
    const stem = this.game.stems(`- ${word}`)[1].replace(/'s$/, "");
    const one = /[^s]s$/u.test(stem) && new TextEncoder().encode(stem).length > 3 ? stem.slice(0, -1) : stem;
    return one.endsWith("ie") ? `${one.slice(0, -2)}y` : one.replace(/(ch|sh|x|ss)e$/, "$1");
  }

  /** @param {string} word @returns {string | undefined} */
  direction(word) {
    return meanings(this.data.directions, word)[0];
  }

  /** @param {string} word @returns {string | undefined} */
  link(word) {
    return meanings(this.data.links, word)[0];
  }

  /** @param {string[]} all @returns {Clause} */
  clause(all) {
    const telling = all.filter((word) => !this.data.fillers.includes(word));
    const bare = telling.length ? telling : all;
    const [first = "", ...rest] = bare.length === 1 && this.direction(bare[0]) ? ["go", ...bare] : bare;
    const words = rest.map((word) => this.link(word) ?? word);
    const senses = (/** @type {string} */ verb) => meanings(this.data.senses, verb);
    const isAWay = senses(first).includes("go") && words.length === 1;
    const particle = isAWay ? undefined : [0, words.length - 1].find((at) => senses(`${first} ${words[at]}`).length);
    const verb = particle === undefined ? first : `${first} ${words.splice(particle, 1)[0]}`;
    /** @type {Clause} */
    const clause = { verb, senses: senses(verb), links: [], nouns: [] };
    for (const word of words) {
      const [way, link] = [clause.senses.includes("go") && this.direction(word), this.link(word)];
      if (way && (!link || isAWay)) clause.nouns.push({ word: way });
      else if (link) clause.links.push(link);
      else clause.nouns.push({ word, link: clause.links.at(-1) });
    }
    return clause;
  }

  /** @param {Form} form */
  isAWay({ clause: { senses, nouns } }) {
    return senses.includes("go") && nouns.length === 1 && this.direction(nouns[0].word) !== undefined;
  }

  /** @param {string} root */
  hasHeard(root) {
    return this.heard.has(root) || this.direction(root) !== undefined;
  }

  /** The way that some words point to, or if they are about leaving, the only way out. @param {Clause} typed */
  wayMeant({ senses, nouns }) {
    const byBearing = nouns.map(({ word }) => this.bearings.get(this.root(word))).find(Boolean);
    if (byBearing && (senses.includes("go") || senses.includes("climb"))) return byBearing;
    const isLeaving = senses.includes("leave") || (senses.includes("go") && nouns.some(({ word }) => word === "out"));
    const here = this.data.names[this.game.state[YOU]];
    if (!isLeaving || !nouns.every(({ word }) => word === "out" || here.words.includes(this.root(word))))
      return undefined;
    const leadsAway = (/** @type {number | undefined} */ action) =>
      action !== undefined && this.data.reaches[action].destination !== undefined && this.refusal(action) === undefined;
    const ways = new Set(
      this.forms
        .filter((form) => this.isAWay(form) && leadsAway(this.action(form.command)))
        .map((form) => this.direction(form.clause.nouns[0].word)),
    );
    return ways.size === 1 ? [...ways][0] : undefined;
  }

  /** @param {Term} term */
  hasMet({ thing, words, heads }) {
    if (thing === undefined) return words.every((word) => this.hasHeard(word));
    return this.met.has(thing) || heads.some((head) => this.hasHeard(head));
  }

  /** @param {number} thing */
  isNear(thing) {
    const { state } = this.game;
    let room = state[thing];
    while (room !== state[YOU] && room !== OFFSCREEN) room = state[room];
    return thing === state[YOU] || room === state[YOU];
  }

  /** Those that have been met, the nearest first. */
  names() {
    const met = this.data.names.slice(YOU + 1).filter((name) => this.hasMet(name));
    return [true, false].flatMap((isNear) => met.filter((name) => this.isNear(name.thing ?? 0) === isNear));
  }

  /** @param {string} command */
  action(command) {
    return this.game.read(command)?.action;
  }

  /** @param {number} action */
  isLocal(action) {
    const { room, node } = this.story.actions[action];
    return room !== undefined || node !== undefined;
  }

  /** Why it would be refused, with the likeliest luck. @param {number} action */
  refusal(action) {
    const { reply } = this.game.attempt(action, { draw: (times, outOf) => 2 * times >= outOf });
    return reply.response === "refused" ? reply.text[0] : undefined;
  }

  knownForms() {
    return this.forms.filter(
      (form) => form.terms.every((term) => this.hasMet(term)) && this.action(form.command) !== undefined,
    );
  }

  /** The best first. @param {Clause} typed */
  fits(typed) {
    const [roots, names] = [typed.nouns.map(({ word }) => this.root(word)), this.names()];
    const fits = this.forms.flatMap((form) => this.fit(typed, roots, names, form) ?? []);
    return fits.sort((a, b) => a.rank.map((own, at) => own - b.rank[at]).find(Boolean) ?? 0);
  }

  /** @param {Clause} typed @param {Clause} own */
  verbDistance(typed, own) {
    if (String(this.game.stems(typed.verb)) === String(this.game.stems(own.verb))) return 0;
    const shared = typed.senses.findIndex((sense) => own.senses.includes(sense));
    const isAGuess =
      typed.senses.includes("use") && typed.nouns.length > 0 && !typed.nouns[0].link && typed.links.length > 0;
    const isADeed = !["examine", "take", "drop", "go"].some((sense) => own.senses.includes(sense));
    if (shared >= 0) return shared + 1 + own.senses.indexOf(typed.senses[shared]);
    return isAGuess && isADeed ? Scene.ANY_VERB : undefined;
  }

  /** @param {Clause} typed @param {string[]} roots @param {Term[]} names @param {Form} form @returns {Fit | undefined} */
  fit(typed, roots, names, form) {
    const [{ clause: own, terms }, verb] = [form, this.verbDistance(typed, form.clause)];
    const clashes = (/** @type {string} */ a, /** @type {string} */ b) =>
      own.links.includes(a) && typed.links.includes(b) && !typed.links.includes(a);
    if (
      verb === undefined ||
      [
        ["in", "out"],
        ["on", "off"],
        ["up", "down"],
      ].some(([a, b]) => clashes(a, b) || clashes(b, a))
    )
      return undefined;
    const action = this.action(form.command);
    if (action === undefined) return undefined;
    const [reach, isAWay] = [this.data.reaches[action], own.senses.includes("go") && typed.senses.includes("go")];
    const destination = isAWay && reach.destination !== undefined ? this.data.names[reach.destination] : undefined;

    // Which term each word names: one that lacks a name, if the word cannot go on with the last.
    /** @type {number[]} */
    const named = [];
    const [places, hasAHead] = [[...terms.keys()], terms.map(() => false)];
    roots.forEach((root, place) => {
      const isTheWay = Boolean(destination && this.hasMet(destination) && destination.words.includes(root));
      const last = named
        .slice(-1)
        .filter((term) => term >= 0 && !hasAHead[term] && typed.nouns[place - 1].link === typed.nouns[place].link);
      const term = [...last, ...places.filter((term) => !named.includes(term)), ...places].find(
        (term) => isTheWay || terms[term].words.includes(root),
      );
      if (term !== undefined) hasAHead[term] ||= isTheWay || terms[term].heads.includes(root);
      named.push(term ?? -1);
    });
    const isNamed = (/** @type {number} */ term) =>
      named.includes(term) || (isAWay && typed.links.includes(String(terms[term].words)));
    const missing = places.filter((term) => !isNamed(term)).length;
    const spares = [...roots.keys()].filter((place) => named[place] < 0);
    const headless = places.filter((term) => named.includes(term) && !hasAHead[term]).length;
    const isOutOfOrder = named.filter((term) => term >= 0).some((term, at, all) => term < all[at - 1]);
    const isReversed =
      isOutOfOrder && !own.senses.includes("join") && own.links.some((link) => typed.links.includes(link));
    const canSpare = (/** @type {number} */ place) => {
      const [root, link] = [roots[place], verb === Scene.ANY_VERB ? undefined : typed.nouns[place].link];
      const things = names.filter((name) => name.heads.includes(root));
      const isApt = (/** @type {Term} */ { thing = 0 }) =>
        isAWay
          ? thing >= this.rooms || this.isNear(thing)
          : thing === this.game.state[YOU] ||
            (!own.senses.includes("look") && this.goesWith(thing, link, reach.involves));
      if (things.length) return things.some(isApt);
      const isARival = (/** @type {Term} */ name) =>
        name.words.includes(root) && roots.some((other, at) => named[at] >= 0 && name.heads.includes(other));
      if (!terms.length || (!link && (headless || names.some(isARival)))) return false;
      const isAnAdjective = named[place + 1] >= 0 && typed.nouns[place + 1].link === typed.nouns[place].link;
      return isAnAdjective || this.hasHeard(root) || names.some((name) => name.words.includes(root));
    };
    if (isReversed || (missing && (spares.length || verb === Scene.ANY_VERB)) || !spares.every(canSpare))
      return undefined;

    const refusal = this.refusal(action);
    const isAGuess = (/** @type {Term} */ term) =>
      refusal === undefined && (term.thing !== undefined || term.words.every((word) => roots.includes(word)));
    if (!terms.every((term, at) => !isNamed(at) || this.hasMet(term) || isAGuess(term))) return undefined;
    if (verb === Scene.ANY_VERB && (refusal !== undefined || !terms.length)) return undefined;
    const far = terms.filter(({ thing }) => !this.isLocal(action) && thing !== undefined && !this.isNear(thing)).length;
    const otherLinks = own.links.filter((link) => !typed.links.includes(link)).length;
    const rank = [
      missing,
      Number(verb > 1),
      Number(!missing && refusal !== undefined),
      far,
      spares.length,
      headless,
      verb,
      otherLinks,
    ];
    return { form, action, refusal, missing, rank };
  }

  /** As the key in "unlock door with key". @param {number} thing @param {string | undefined} link @param {number[]} involved */
  goesWith(thing, link, involved) {
    const isABystander = (/** @type {number} */ own) => this.isNear(own) && this.game.state[own] !== YOU;
    const isAPlace = thing < this.rooms && this.game.state[thing] === OFFSCREEN;
    const hasARival =
      (link === "to" || link === "with") && involved.some((other) => other >= this.rooms && isABystander(other));
    return (
      involved.includes(thing) ||
      (link !== undefined &&
        (isAPlace || (isABystander(thing) && !hasARival) || (!involved.length && this.isNear(thing))))
    );
  }
}
