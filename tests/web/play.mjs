// Reads plays as JSON, runs them on the page's interpreter and parser, and prints what came of each line.
import { readFileSync } from "node:fs";
import { runInNewContext } from "node:vm";

const scripts = ["interpreter", "words", "parser"].map((name) =>
  readFileSync(new URL(`../../web/${name}.js`, import.meta.url)),
);
const [Game, Parser] = runInNewContext(`${scripts.join("\n")}; [Game, Parser]`, { TextEncoder });

function run({ story, luck, steps }) {
  const game = new Game(story, luck);
  const parser = new Parser(game);
  const seen = (replies) => {
    const response =
      ["fault", "accepted"].find((own) => replies.some((reply) => reply.response === own)) ?? replies.at(-1).response;
    const all = (field) => replies.flatMap((reply) => reply[field]);
    const brokenAsserts = all("brokenAsserts").reduce((a, b) => a + b);
    return {
      response,
      text: response === "fault" ? [] : all("text"),
      luck: all("luck"),
      brokenAsserts,
      state: game.state,
    };
  };
  return [
    seen([game.opening]),
    ...steps.map(({ command, luck }) => seen(parser.answer(command, luck).map(({ reply }) => reply))),
  ];
}

process.stdout.write(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map(run)));
