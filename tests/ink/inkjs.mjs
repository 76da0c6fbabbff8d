// Repeats plays in inkjs with the luck that they had, and prints what each turn shows.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, resolve } from "node:path";

const require = createRequire(import.meta.url);
const { Compiler } = require("inkjs/compiler/Compiler");
const { CompilerOptions } = require("inkjs/compiler/CompilerOptions");
const { ControlCommand } = require("inkjs/engine/ControlCommand");
const { InkList } = require("inkjs/engine/InkList");
const { IntValue, ListValue } = require("inkjs/engine/Value");
const { Void } = require("inkjs/engine/Void");

const ERROR = 2;

export function compile(main) {
  const path = (name) => resolve(dirname(main), name.replaceAll("\\", "/"));
  const read = (name) => new TextDecoder().decode(readFileSync(path(name)));
  const files = { ResolveInkFilename: path, LoadInkFileContents: read };
  const compiler = new Compiler(read(basename(main)), new CompilerOptions(basename(main), [], false, null, files));
  try {
    const story = compiler.Compile();
    story.allowExternalFunctionFallbacks = true;
    const unbound = [...compiler.parsedStory.externals.keys()].filter((name) => !story.KnotContainerWithName(name));
    return { story, unbound };
  } catch (error) {
    throw new Error(`${main}: ${compiler.errors.join("\n")}`, { cause: error });
  }
}

export class Player {
  constructor(main) {
    const { story, unbound } = compile(main);
    this.story = story;
    for (const name of unbound) story.BindExternalFunction(name, () => this.draw(), true);
    story.onError = (message, kind) => kind === ERROR && (this.failure ??= message);
    const [perform, shuffle] = [
      story.PerformLogicAndFlowControl.bind(story),
      story.NextSequenceShuffleIndex.bind(story),
    ];
    story.NextSequenceShuffleIndex = () => (shuffle(), this.draw());
    story.PerformLogicAndFlowControl = (item) => this.perform(item, perform);
  }

  // inkjs looks ahead and rewinds, so the place in the luck is kept in a field that rewinds with it.
  draw() {
    return this.luck[this.story.state.previousRandom++] ?? 0;
  }

  perform(item, perform) {
    const { Random, ListRandom, SeedRandom } = ControlCommand.CommandType;
    const [{ state }, kind] = [this.story, item instanceof ControlCommand ? item.commandType : null];
    if (kind === SeedRandom) return (state.PopEvaluationStack(), state.PushEvaluationStack(new Void()), true);
    if (kind !== Random && kind !== ListRandom) return perform(item);
    const [place, operand] = [state.previousRandom, state.PeekEvaluationStack()];
    perform(item);
    state.previousRandom = place;
    if (kind === ListRandom && operand.value.Count === 0) return true;
    state.PopEvaluationStack();
    const drawn = this.draw();
    const one = kind === ListRandom && operand.value.orderedItems.find(({ Key }) => Key.fullName === drawn);
    state.PushEvaluationStack(one ? new ListValue(new InkList(one)) : new IntValue(drawn));
    return true;
  }

  turn() {
    const [{ story }, lines] = [this, []];
    try {
      while (story.canContinue) {
        const text = story.Continue();
        if (text || story.currentTags.length) lines.push([text.replace(/\n+$/, ""), story.currentTags]);
      }
    } catch (error) {
      this.failure ??= error.message;
      Object.assign(story, { _recursiveContinueCount: 0, _stateSnapshotAtLastNewline: null });
    }
    return this.failure ? "error" : { lines, choices: story.currentChoices.map(({ text, tags }) => [text, tags]) };
  }

  play({ choices, luck, begins }) {
    Object.assign(this, { luck, failure: null });
    this.story.ResetState();
    const turns = begins ? [this.turn()] : [];
    for (const choice of choices) {
      if (this.failure || choice >= this.story.currentChoices.length) break;
      this.story.ChooseChoiceIndex(choice);
      turns.push(this.turn());
    }
    return turns;
  }
}

if (process.argv[1] === import.meta.filename) {
  const shown = JSON.parse(readFileSync(process.argv[2], "utf8")).map(({ main, plays }) => {
    const player = new Player(main);
    return plays.map((play) => player.play(play));
  });
  console.log(JSON.stringify(shown));
}
