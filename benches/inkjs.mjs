// For `ink.rs`: how soon inkjs compiles a story, how fast it plays at random, and when that first meets each error.
import { readFileSync } from "node:fs";
import { compile, Player } from "../tests/ink/inkjs.mjs";

const [SECONDS, LONGEST_PLAY, ERROR] = [4, 1000, 2];
const [main, plays] = process.argv.slice(2);
const began = performance.now();
const seconds = () => (performance.now() - began) / 1000;

const { story, unbound } = compile(main);
const [compiled, errors] = [seconds(), {}];
for (const name of unbound) story.BindExternalFunction(name, () => 0, true);
let failure = null;
story.onError = (message, kind) => kind === ERROR && (failure ??= message);

let [choices, seed] = [0, 1];
const below = (sides) => (seed = (seed * 48271) % 2147483647) % sides;
while (seconds() < compiled + SECONDS) {
  story.ResetState();
  story.state.storySeed = below(1 << 30);
  failure = null;
  for (let turn = 0; turn < LONGEST_PLAY && seconds() < compiled + SECONDS; turn++) {
    try {
      while (story.canContinue) story.Continue();
    } catch (error) {
      failure ??= error.message;
      Object.assign(story, { _recursiveContinueCount: 0, _stateSnapshotAtLastNewline: null });
    }
    if (failure) errors[failure] ??= seconds();
    if (failure || !story.currentChoices.length) break;
    story.ChooseChoiceIndex(below(story.currentChoices.length));
    choices++;
  }
}
const pace = choices / (seconds() - compiled);

const player = new Player(main);
const replayed = JSON.parse(readFileSync(plays, "utf8")).map((play) => (player.play(play), player.failure));
console.log(JSON.stringify({ compiled, pace, errors, replayed }));
