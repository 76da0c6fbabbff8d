// For `ink.rs`: how soon inkjs compiles a story, how fast it plays at random, and when that first meets each error.
import { readFileSync } from "node:fs";
import { runInNewContext } from "node:vm";
import { compile, Player } from "../tests/ink/inkjs.mjs";

const [SECONDS, LONGEST_PLAY, ERROR] = [4, 1000, 2];
const [main, plays] = process.argv.slice(2);
const began = performance.now();
const seconds = () => (performance.now() - began) / 1000;

const { story, unbound } = compile(main);
const [compiled, met] = [seconds(), new Map()];
for (const name of unbound) story.BindExternalFunction(name, () => 0, true);
let failure = null;
story.onError = (message, kind) => kind === ERROR && (failure ??= message);

let [choices, playedUntil, seed] = [0, Infinity, 1];
const below = (sides) => (seed = (seed * 48271) % 2147483647) % sides;
function playAtRandom() {
  const firstSeed = seed;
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
    if (failure && !met.has(failure)) met.set(failure, { firstSeed, at: seconds() });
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

// inkjs words one fault in many ways, so each is played again, untimed, and known by the last thing that it ran.
let lastRun = null;
function follow(followed) {
  const step = followed.Step.bind(followed);
  followed.Step = () => {
    lastRun = followed.state.currentPointer.path?.toString() ?? lastRun;
    step();
  };
}

follow(story);
const errors = {};
for (const { firstSeed, at } of [...met.values()]) {
  seed = firstSeed;
  playAtRandom();
  errors[lastRun] ??= at;
}

const player = new Player(main);
follow(player.story);
const replayed = JSON.parse(readFileSync(plays, "utf8")).map((play) => (player.play(play), lastRun));
console.log(JSON.stringify({ compiled, pace, errors, replayed }));
