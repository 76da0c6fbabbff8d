// Plays what a player types, as src/model/play/typing.rs does. It knows nothing of the page.
"use strict";
/* global OFFSCREEN, Scene, split, wordsIn */
/* exported Parser */

/** @param {string} word */
const isAll = (word) => word === "all" || word === "everything";

/** @template T @param {T[]} items @param {(item: T, before: T | undefined) => boolean} begins */
function runs(items, begins) {
  /** @type {T[][]} */
  const all = [];
  items.forEach((item, at) => (at === 0 || begins(item, items[at - 1]) ? all.push([item]) : all.at(-1)?.push(item)));
  return all;
}

/** @param {Meaning} meaning */
const isAFailure = (meaning) => "says" in meaning && !meaning.pending;

/** Whether a letter is added, dropped, changed or swapped with the next. @param {string} one @param {string} other */
function isOneSlipFrom(one, other) {
  const [a, b] = [[...one], [...other]];
  while (a.length && a[0] === b[0]) [a, b].forEach((letters) => letters.shift());
  while (a.length && a.at(-1) === b.at(-1)) [a, b].forEach((letters) => letters.pop());
  return Math.max(a.length, b.length) === 1 || (a.length === 2 && String(a) === String(b.reverse()));
}

class Parser extends Scene {
  /** @type {Pending | undefined} */
  pending;
  /** @type {string[]} */
  last = [];
  /** The last few things typed, in which to look for what "it" is. @type {string[][]} */
  said = [];

  /** "undo" or "restart", if a line asks for that and the story has no such command. @param {string} line */
  request(line) {
    const words = wordsIn(line)
      .join(" ")
      .replace(/( then)+$/, "");
    return ["undo", "restart"].find(
      (request) => request === words && (this.game.outcome || this.action(line) === undefined),
    );
  }

  /** @param {string} line @param {boolean[]} luck which is used up @returns {Answer[]} */
  answer(line, luck = []) {
    const [{ pending }, words] = [this, wordsIn(line)];
    this.pending = undefined;
    if (!this.game.outcome && this.action(line) !== undefined) return this.playAsWritten(line, words, luck);
    while (words.at(-1) === "then") words.pop();
    if (String(words) === "help") return this.carryOut({ says: this.data.help }, luck);
    if (this.game.outcome) return this.carryOut({ says: "The story has ended." }, luck);
    const meaning = pending && words.length > 0 && this.goOn(pending, words);
    if (meaning) return this.carryOut(meaning, luck);
    const answers = [];
    for (const clause of this.clauses(words)) {
      const next = this.carryOut(this.meaning(clause), luck);
      answers.push(...next);
      if (this.game.outcome || !next.some(({ reply }) => reply.response === "accepted")) break;
    }
    return answers.length ? answers : this.carryOut({ says: this.data.help }, luck);
  }

  /** If it is refused, the same words may yet mean something nearer to hand. @param {string} line @param {string[]} words @param {boolean[]} luck */
  playAsWritten(line, words, luck) {
    const reply = this.game.play({ command: line, luck });
    luck.splice(0, reply.luck.length);
    this.last = [line];
    if (reply.response === "refused") {
      const meaning = this.meaning(words);
      const isBetter = (/** @type {number | undefined} */ action) =>
        action !== undefined && action !== this.action(line) && this.refusal(action) === undefined;
      if ("commands" in meaning && meaning.commands.every((command) => isBetter(this.action(command))))
        return this.carryOut(meaning, luck);
      if (this.wouldGiveAway(line)) return [{ reply: { ...reply, text: [this.explain(words)] } }];
    } else this.said = [words, ...this.said].slice(0, 8);
    if (reply.response !== "fault") this.learn(reply.text);
    return [{ command: line, reply }];
  }

  /** @param {Meaning} meaning @param {boolean[]} luck @returns {Answer[]} */
  carryOut(meaning, luck) {
    if ("says" in meaning) {
      this.pending = meaning.pending;
      return [{ reply: { response: "unknown", text: [meaning.says], luck: [], brokenAsserts: 0 } }];
    }
    this.last = meaning.commands;
    return meaning.commands.flatMap((command) => {
      if (this.game.outcome) return [];
      const reply = this.game.play({ command, luck });
      luck.splice(0, reply.luck.length);
      if (reply.response === "accepted" || reply.response === "refused") this.learn(reply.text);
      return [{ command, reply }];
    });
  }

  /** Splits a line at "then", and at "and", after which the verb may be left out. @param {string[]} words */
  clauses(words) {
    return split(words, ["then"]).flatMap((sentence) => {
      /** @type {string[]} */
      let verb = [];
      return split(sentence, sentence.some(isAll) ? [] : ["and"])
        .filter((part) => part.length)
        .map((part) => {
          const clause = this.clause(part);
          const isANoun = !clause.nouns.length && this.subject([...verb, ...part]) !== undefined;
          if (verb.length && (!this.isAVerb(clause) || isANoun)) return [...verb, ...part];
          verb = wordsIn(clause.verb);
          return part;
        });
    });
  }

  /** @param {string[]} words @returns {Meaning} */
  meaning(words) {
    if (["again", "g"].includes(words.join(" ")))
      return this.last.length ? { commands: this.last } : { says: "There is nothing to repeat." };
    const it = this.said.map((own) => this.subject(own)).find((thing) => thing !== undefined);
    const isAPronoun = (/** @type {string} */ word) => ["it", "them", "him", "her"].includes(word);
    // Only one can stand for the last thing named. Any other is taken for someone who is plain to see.
    const standing =
      words.find((word) => (word === "it" || word === "them") && !words.some(isAll)) ??
      words.find(
        (word) => (word === "him" || word === "her") && this.clause(words).nouns.every((noun) => isAPronoun(noun.word)),
      );
    if (standing && it === undefined) return { says: `Say what you mean by "${standing}".` };
    let plain = words.flatMap((word) =>
      word === standing ? wordsIn(this.story.things[it ?? 0].name) : isAPronoun(word) ? [] : word,
    );
    let meaning = this.understand(plain);
    if (isAFailure(meaning)) {
      const corrected = this.corrected(plain);
      const better = this.understand(corrected);
      if (!isAFailure(better)) [meaning, plain] = [better, corrected];
    }
    const line = plain.join(" ");
    this.said = [plain, ...this.said].slice(0, 8);
    const isAPattern = isAFailure(meaning) && this.action(line) !== undefined && !this.wouldGiveAway(line);
    return isAPattern ? { commands: [line] } : meaning;
  }

  /** @param {string[]} words @returns {Meaning} */
  understand(words) {
    if (words.some(isAll)) return this.each(words, words.findIndex(isAll));
    const typed = this.clause(words);
    const fits = this.fits(typed);
    const way = !fits.length && this.wayMeant(typed);
    const [best, ...others] = way ? this.fits(this.clause([way])) : fits;
    if (!best) return { says: this.explain(words) };
    const isPlainToSee = (/** @type {Term} */ term) =>
      term.thing !== undefined && this.isNear(term.thing) && this.hasMet(term);
    const needsNoAsking =
      best.missing === 1 &&
      !others.length &&
      typed.senses.includes("give") &&
      typed.nouns.length > 0 &&
      best.form.terms.every(isPlainToSee);
    if (best.missing && !needsNoAsking) {
      const link = best.form.clause.links.slice(-1).filter((own) => typed.nouns.length && !typed.links.includes(own));
      const [soFar, asking] = [[...words, ...link], typed.senses[0] === "go" ? "Where" : "What"];
      return { says: `${asking} do you want to ${this.restated(this.clause(soFar), soFar)}?`, pending: { soFar } };
    }
    const tied = [best, ...others.filter((fit) => String(fit.rank) === String(best.rank))];
    /** @type {{ command: string, term: Term }[]} */
    const options = [];
    for (const { form } of tied.filter((fit) => fit === best || fit.action !== best.action)) {
      const term = form.terms.find(
        ({ label }) => !tied.every((fit) => fit.form.terms.some((other) => other.label === label)),
      );
      if (term && this.hasMet(term) && options.every((option) => option.term.label !== term.label))
        options.push({ command: form.command, term });
    }
    if (options.length < 2 || (best.refusal !== undefined && tied.every((fit) => fit.refusal === best.refusal))) {
      return { commands: [options[0]?.command ?? best.form.command] };
    }
    const labels = options.map(({ term }) => term.label);
    return { says: `Which do you mean, ${labels.slice(0, -1).join(", ")} or ${labels.at(-1)}?`, pending: { options } };
  }

  /** @param {string[]} words */
  corrected(words) {
    const verbs = [...this.data.senses.flatMap((sense) => sense.words), ...this.forms.map((form) => form.clause.verb)];
    const nouns = this.names().flatMap((name) => name.words);
    return words.map((word, place) => {
      const [known, root] = place
        ? [new Set(nouns), this.root(word)]
        : [new Set(verbs.map((verb) => verb.split(" ")[0])), word];
      const isSuspect = [...word].length >= 5 && !known.has(root) && !this.hasHeard(root) && !this.link(word);
      const near = [...known].filter((own) => isSuspect && isOneSlipFrom(own, root));
      return near.length === 1 ? near[0] : word;
    });
  }

  /** @param {Pending} pending @param {string[]} words @returns {Meaning | false} */
  goOn(pending, words) {
    if ("soFar" in pending) {
      const isANoun =
        words.length === 1 &&
        !this.direction(words[0]) &&
        this.names().some((name) => name.words.includes(this.root(words[0])));
      return (!this.isAVerb(this.clause(words)) || isANoun) && this.understand([...pending.soFar, ...words]);
    }
    const roots = words
      .filter((word) => !this.data.fillers.includes(word) && word !== "one")
      .map((word) => this.root(word));
    const options = pending.options.filter(({ term }) => roots.every((root) => term.words.includes(root)));
    return options.length === 1 && { commands: [options[0].command] };
  }

  /** @param {Clause} typed */
  isAVerb(typed) {
    return typed.senses.length > 0 || this.forms.some((form) => this.verbDistance(typed, form.clause) !== undefined);
  }

  /** @param {string} word */
  nameOf(word) {
    return this.names().find((name) => name.heads.includes(this.root(word)));
  }

  /** @param {string[]} words */
  subject(words) {
    return this.clause(words)
      .nouns.map(({ word }) => this.nameOf(word))
      .find(Boolean)?.thing;
  }

  /** @param {string} command */
  wouldGiveAway(command) {
    const [key, action] = [String(this.game.stems(command)), this.action(command)];
    const form = this.forms.find((own) => String(this.game.stems(own.command)) === key);
    return (
      Boolean(form?.terms.some((term) => term.thing !== undefined && !this.hasMet(term))) &&
      !(action !== undefined && (this.isLocal(action) || this.data.reaches[action]?.has_own_refusal))
    );
  }

  /** @param {string[]} words @param {number} all @returns {Meaning} */
  each(words, all) {
    const except = words.findIndex((word) => word === "except" || word === "but");
    const end = except > all ? except : words.length;
    const { verb, senses } = this.clause(words.slice(0, end));
    if (!["take", "drop", "put", "sell"].some((sense) => senses.includes(sense)))
      return { says: `You can only ${verb} one thing at a time.` };
    const others = words.slice(all + 1).map((word) => this.root(word));
    const commands = this.names().flatMap(({ thing = 0, heads }) => {
      if (!this.isNear(thing) || heads.some((head) => others.includes(head))) return [];
      const fits = this.fits(
        this.clause([...words.slice(0, all), ...wordsIn(this.story.things[thing].name), ...words.slice(all + 1, end)]),
      );
      return (
        fits.find(
          (fit) => !fit.missing && fit.refusal === undefined && fit.form.terms.some((term) => term.thing === thing),
        )?.form.command ?? []
      );
    });
    return commands.length ? { commands } : { says: `There is nothing to ${verb}.` };
  }

  /** @param {Clause} typed @param {string[]} words */
  restated({ verb, senses }, words) {
    return [(verb.length === 1 && senses.at(-1)) || words[0], ...words.slice(1)].join(" ");
  }

  /** Why no command fits. @param {string[]} all */
  explain(all) {
    const [typed, line] = [this.clause(all), all.join(" ")];
    const [{ verb, senses, nouns, links }, names] = [typed, this.names()];
    if (!this.isAVerb(typed)) {
      const name = !nouns.length && verb && this.nameOf(verb);
      return name ? `Say what to do with ${name.label}.` : `The story does not know the verb "${verb}".`;
    }
    const unknown = nouns.find(
      ({ word }) => !this.hasHeard(this.root(word)) && !names.some((name) => name.words.includes(this.root(word))),
    );
    if (unknown) return `You have not come across "${unknown.word}".`;
    if (senses.includes("go") && nouns.some(({ word }) => this.direction(word))) return "You can't go that way.";
    if (this.game.commands.has(this.game.stems(line).join(" ")) && !this.wouldGiveAway(line))
      return "You can't do that here.";
    const phrases = runs(nouns, (noun, before) => noun.link !== before?.link);
    let said = "";
    for (const phrase of phrases) {
      const roots = phrase.map(({ word }) => this.root(word));
      const name = names.find(
        ({ words, heads }) => roots.every((root) => words.includes(root)) && heads.includes(roots[roots.length - 1]),
      );
      if (name?.thing !== undefined && !this.isNear(name.thing) && this.game.state[name.thing] !== OFFSCREEN)
        return `You can't see ${name.label} here.`;
      said += `${phrase[0].link ? ` ${phrase[0].link}` : ""} ${name?.label ?? `the ${phrase.map(({ word }) => word).join(" ")}`}`;
    }
    if (!phrases.length) return senses.includes("examine") ? "You see nothing special." : `You can't ${verb} here.`;
    if (phrases.length === 1 && senses.includes("examine") && !links.length)
      return `You see nothing special about${said}.`;
    if (phrases.length === 1 && senses.includes("use")) return `Say how you want to use${said}.`;
    return `You can't ${this.restated(typed, [verb])}${said}.`;
  }
}
