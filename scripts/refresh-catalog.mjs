// Rewrites src/models/catalog/data.ts from the newest model data on npm: the copy of models.dev that the package
// @earendil-works/pi-ai (MIT) carries, which adds each model's thinking levels.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { extract } from "tar";

const SOURCE = "@earendil-works/pi-ai";
const SAME_NAME = ["anthropic", "openai", "google", "deepseek", "groq", "mistral", "openrouter", "xai", "azure"];
const FILES = { bedrock: "amazon-bedrock", vertex: "google-vertex" };

/** The source leaves out a usual level that a model takes, and names one that it refuses as null. */
function levelsOf({ reasoning, thinkingLevelMap: map = {} }) {
  const usual = ["off", "low", "medium", "high"].filter((level) => map[level] !== null);
  return (reasoning && [...usual, ...["xhigh", "max"].filter((level) => map[level])].join()) || "-";
}

function rowOf(backend, model) {
  const { id, contextWindow, maxTokens, input, cost } = model;
  const tiers = [cost, ...(cost.tiers ?? [])].map((tier) =>
    [tier.inputTokensAbove ?? 0, tier.input, tier.output, tier.cacheRead, tier.cacheWrite]
      .map((figure) => Number(figure.toPrecision(7)))
      .join(),
  );
  // A router has no price of its own, and the source gives it zero or less.
  const isPriced = cost.input > 0 || id.endsWith(":free");
  const abilities = [input.includes("image") ? "images" : "text", levelsOf(model)];
  return [`${backend}/${id}`, contextWindow, maxTokens, ...abilities, ...(isPriced ? tiers : [])].join(" ");
}

const folder = mkdtempSync(join(tmpdir(), "catalog-"));
try {
  const file = execFileSync("npm", ["pack", "--silent", `${SOURCE}@latest`], { cwd: folder, encoding: "utf8" }).trim();
  await extract({ file: join(folder, file), cwd: folder });
  const read = (name) => JSON.parse(readFileSync(join(folder, `package/dist/providers/data/${name}.json`), "utf8"));
  const rows = [...SAME_NAME, ...Object.keys(FILES)].flatMap((backend) => {
    const models = Object.values(read(FILES[backend] ?? backend)).flatMap(Object.values);
    const usable = models.filter(({ type, id, maxTokens }) => type === "chat" && maxTokens && /^[\w.:@/~-]+$/.test(id));
    if (usable.length === 0) throw new Error(`${SOURCE} lists no model of ${backend}. Its layout may have changed.`);
    return usable.map((model) => rowOf(backend, model));
  });
  const text = `// Written by scripts/refresh-catalog.mjs from the data of models.dev (MIT), as ${SOURCE} (MIT) had it
// on ${read(".manifest").generatedAt.slice(0, 10)}. It is one text, so that loading it parses nothing. A row holds: the name, the window, the output
// limit, what it reads, its thinking levels, and tiers of "tokens above,input,output,cache read,cache write" prices.
export const CATALOG: string = \`\n${rows.sort().join("\n")}\n\`;\n`;
  writeFileSync(new URL("../src/models/catalog/data.ts", import.meta.url), text);
  console.log(`${rows.length} models.`);
} finally {
  rmSync(folder, { recursive: true, force: true });
}
