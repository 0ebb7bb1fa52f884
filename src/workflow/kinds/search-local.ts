import { statSync } from "node:fs";
import { basename } from "node:path";
import { summarise } from "../../core/text.js";
import type { Call } from "../../core/tool.js";
import type { Scope as Place } from "../../host/files/search.js";
import type { Host } from "../../host/host.js";
import { compileCount, compileText } from "../engine/fields.js";
import { COUNT, FLAG, TEXT } from "../format/schemas.js";
import { defineKind } from "./kind.js";

const SNIPPET_LENGTH = 200;

export const searchLocal = defineKind({
  key: "searchLocal",
  schema: {
    type: "object",
    description: "Finds files by a glob, and by text that they hold in any letter case.",
    properties: { path: TEXT, query: TEXT, glob: TEXT, limit: COUNT, index: FLAG, fuzzy: FLAG },
  },
  compile({ fuzzy }, field) {
    if (fuzzy) field.at("fuzzy").report("warning", "Handloom matches the exact text. Remove fuzzy.");
    const folder = compileText(field.at("path"));
    const query = compileText(field.at("query"));
    const glob = compileText(field.at("glob"));
    const limit = compileCount(field.at("limit"));

    return async (scope) => {
      const { host } = scope.run.services;
      const [path, most] = [folder(scope) || ".", limit(scope)];
      const results: unknown[] = [];
      for await (const { file, snippet } of find(query(scope), { path, glob: glob(scope) }, host, scope.call)) {
        const { size } = statSync(host.paths.resolve(file));
        if (results.push({ path: file, name: basename(file), size, isDir: false, snippet }) === most) break;
      }
      const found = { results, count: results.length, path };
      return { ...found, json: JSON.stringify(found) };
    };
  },
});

async function* find(
  query: string,
  place: Place,
  { search, paths, secrets }: Host,
  call: Call,
): AsyncGenerator<{ file: string; snippet: string }> {
  if (!query) {
    for await (const file of search.files(place, call)) yield { file: paths.show(file), snippet: "" };
    return;
  }
  const flags = ["--fixed-strings", "--ignore-case", "--max-count=1", "--sort=path"];
  for await (const { file, text } of search.lines(query, { ...place, flags }, call)) {
    yield { file, snippet: summarise(secrets.redact(text), SNIPPET_LENGTH) };
  }
}
