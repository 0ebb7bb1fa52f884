import { statSync } from "node:fs";
import { basename } from "node:path";
import { type Call, info, objectOf, summarise } from "../../core/index.js";
import type { SearchScope as Place } from "../../host/files/search.js";
import type { Host } from "../../host/host.js";
import { about, COUNT, compileCount, compileText, defineKind, FLAG, TEXT } from "../../workflow/index.js";
import { describeSkipped, type RankedQuery } from "../retrieval/index.js";

const SNIPPET_LENGTH = 200;
const USUAL_EDITS = 2;
const NO_LIMIT = Number.MAX_SAFE_INTEGER;

interface Matches {
  results: object[];
  /** What was left out. */
  skipped?: string[];
}

export const searchLocal = defineKind({
  key: "searchLocal",
  isUnwatched: () => true,
  description: "Finds files by a glob, and by text that they hold in any letter case. With index, ranks them by words.",
  output:
    "`{results, count, path, json}`. Each file has `path`, `name`, `size` and `snippet`, and with `index` also `score` and `matchCount`.",
  schema: objectOf([], {
    path: about(TEXT, "The folder, whose ignore rules hold; the working folder by default."),
    query: about(TEXT, "Exact text, or with `index` words. `index` without it only updates the index."),
    glob: about(TEXT, "Only files that match."),
    limit: about(COUNT, "The most files."),
    index: about(FLAG, "Uses the ranked search."),
    fuzzy: about(FLAG, "Implies `index`, and also matches misspelt words."),
    maxDistance: about(
      COUNT,
      "For `fuzzy`: 2 edits by default. Words of 3 or 4 letters get one, and shorter ones none.",
    ),
  }),
  compile({ index, fuzzy }, field) {
    const folder = compileText(field.at("path"));
    const query = compileText(field.at("query"));
    const glob = compileText(field.at("glob"));
    const limit = compileCount(field.at("limit"));
    const maxDistance = compileCount(field.at("maxDistance"));

    return async (scope) => {
      const { host } = scope.run.services;
      const path = folder(scope) || ".";
      const edits = fuzzy ? maxDistance(scope) || USUAL_EDITS : 0;
      const request = { query: query(scope), path, glob: glob(scope), limit: limit(scope) || NO_LIMIT, edits };
      const { results, skipped } = await (index || fuzzy ? rank : match)(request, host, scope.call);
      const found = { results, count: results.length, path, ...(skipped?.[0] && { skipped }) };
      return { ...found, json: JSON.stringify(found) };
    };
  },
});

async function match({ query, path, glob, limit }: RankedQuery, host: Host, call: Call): Promise<Matches> {
  const results: object[] = [];
  const skipped: string[] = [];
  const onUnreadable = (name: string): void => void skipped.push(`${name} cannot be read.`);
  for await (const { file, text } of find(query, { path, glob, onUnreadable }, host, call)) {
    if (results.push(describe(file, text, host)) === limit) break;
  }
  return { results, skipped: describeSkipped(skipped) };
}

/** With no query, it only brings the index up to date. */
async function rank(request: RankedQuery, host: Host, call: Call): Promise<Matches> {
  const { searchRanked } = await import("../retrieval/index.js");
  const { hits, files, skipped } = await searchRanked({ ...request, perFile: true }, host, call);
  const notes = describeSkipped(skipped);
  for (const line of notes) call.emit(info(line));
  const found = hits.map(({ name, text, score, matches }) => ({
    ...describe(name, text, host),
    score,
    matchCount: matches,
  }));
  return { results: request.query ? found : [{ indexedFiles: files, totalDocs: files }], skipped: notes };
}

function describe(file: string, text: string, { paths, secrets }: Host): object {
  const { size } = statSync(paths.resolve(file));
  const snippet = summarise(secrets.redact(text), SNIPPET_LENGTH);
  return { path: paths.show(file), name: basename(file), size, isDir: false, snippet };
}

async function* find(
  query: string,
  place: Place,
  { search }: Host,
  call: Call,
): AsyncGenerator<{ file: string; text: string }> {
  const flags = ["--fixed-strings", "--ignore-case", "--max-count=1", "--sort=path"];
  if (query) yield* search.lines(query, { ...place, flags }, call);
  else for await (const file of search.files(place, call)) yield { file, text: "" };
}
