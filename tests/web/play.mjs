// Reads plays as JSON, runs them on the page's interpreter, and prints what came of each turn.
import { readFileSync } from "node:fs";
import { runInNewContext } from "node:vm";

const Game = runInNewContext(`${readFileSync(new URL("../../web/interpreter.js", import.meta.url))}; Game`);

function run({ story, luck, steps }) {
  const game = new Game(story, luck);
  const seen = (reply) => ({ ...reply, text: reply.response === "fault" ? [] : reply.text, state: game.state });
  return [seen(game.opening), ...steps.map((step) => seen(game.play(step)))];
}

process.stdout.write(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map(run)));
