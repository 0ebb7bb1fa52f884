import { table, text } from "../fields.js";

export const store = table({
  url: text("A `postgres://` URL for memory, KV and workflow sessions. Empty means SQLite in the home folder.", ""),
  project: text("This project's name in that database. The default is its `origin` remote, else its path."),
});
