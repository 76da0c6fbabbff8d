// For `ink.rs`: how soon inkjs compiles a story, how fast it plays at random, and when that first meets each error.
import { readFileSync } from "node:fs";
import { runInNewContext } from "node:vm";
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

let [choices, playedUntil, seed] = [0, Infinity, 1];
const below = (sides) => (seed = (seed * 48271) % 2147483647) % sides;
function playAtRandom() {
  story.ResetState();
  story.state.storySeed = below(1 << 30);
  failure = null;
  for (let turn = 0; turn < LONGEST_PLAY; turn++) {
    try {
      while (story.canContinue) story.Continue();
    } catch (error) {
      failure ??= error.message;
      Object.assign(story, { _recursiveContinueCount: 0, _stateSnapshotAtLastNewline: null });
    }
    if (failure) errors[failure] ??= seconds();
    if (failure || !story.currentChoices.length) return;
    story.ChooseChoiceIndex(below(story.currentChoices.length));
    [choices, playedUntil] = [choices + 1, seconds()];
  }
}

// A turn may never end, and only this can break into it.
try {
  runInNewContext("for (;;) playAtRandom()", { playAtRandom }, { timeout: SECONDS * 1000 });
} catch (error) {
  if (error.code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
}
const pace = choices / (playedUntil - compiled);

const player = new Player(main);
const replayed = JSON.parse(readFileSync(plays, "utf8")).map((play) => (player.play(play), player.failure));
console.log(JSON.stringify({ compiled, pace, errors, replayed }));
