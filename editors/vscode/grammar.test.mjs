// Colours some text with the engine that VS Code uses.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

await oniguruma.loadWASM(readFileSync("node_modules/vscode-oniguruma/release/onig.wasm"));
const grammar = await new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async () => JSON.parse(readFileSync("nfg.tmLanguage.json", "utf8")),
}).loadGrammar("source.nfg");

function coloured(line, kind) {
  const tokens = grammar.tokenizeLine(line, null).tokens.filter((token) => token.scopes.at(-1).startsWith(kind));
  return tokens.map((token) => line.slice(token.startIndex, token.endIndex));
}

test("each part has its colour", () => {
  const line = '(you, use, $clé) { if (a.count) "no \\" // {$clé}"; stop; } // room';
  assert.deepEqual(coloured(line, "keyword"), ["if", "stop"]);
  assert.deepEqual(coloured(line, "variable"), ["you", "$clé", "count", "{$clé}"]);
  assert.deepEqual(coloured(line, "comment"), ["// room"]);
});

test("it knows every word of the grammar", () => {
  const words = [...readFileSync("../../grammar/nfg.lalrpop", "utf8").matchAll(/"([a-z]+)" => Token/g)];
  assert.ok(words.length > 0);
  for (const [, word] of words) assert.deepEqual(coloured(`${word} x`, "source"), [" x"], word);
});
