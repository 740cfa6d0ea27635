// Starts `puce lsp` for .puce and .algo files.
const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const command = workspace.getConfiguration("puce").get("path");
  client = new LanguageClient(
    "puce",
    "Puce",
    { command, args: ["lsp"] },
    {
      documentSelector: ["puce", "puce-algo"].flatMap((language) => [
        { language, scheme: "file" },
        { language, scheme: "untitled" },
      ]),
      synchronize: { fileEvents: workspace.createFileSystemWatcher("**/*.{puce,toml}") },
    },
  );
  return client.start();
};

exports.deactivate = () => client?.stop();
