import { flag, named, table, text } from "../fields.js";

export const lsp = table({
  enable: flag("Start language servers for the code tools, and report new diagnostics after an edit.", false),
  write_through: flag("With enable, add lsp_rename, lsp_actions and lsp_format.", false),
  commands: named(text("The command line of this language's server. With none, the usual ones are found on PATH.")),
});
