// Starts `nfg lsp`, which does all the work.
const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

exports.activate = () => {
  const command = workspace.getConfiguration("nfg").get("path", "nfg");
  // Windows looks for a program in the current folder first, and the workspace may not be trusted.
  const server = { command, args: ["lsp"], options: { cwd: __dirname } };
  client = new LanguageClient("nfg", "nfg", server, {
    documentSelector: [
      ...["file", "untitled"].map((scheme) => ({ scheme, language: "nfg" })),
      { scheme: "file", pattern: "**/*.ink" },
    ],
    synchronize: { fileEvents: workspace.createFileSystemWatcher("**/*.{nfg,ink}") },
  });
  return client.start();
};

exports.deactivate = () => client?.stop();
