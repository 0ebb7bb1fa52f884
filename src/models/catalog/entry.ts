import type { ModelName, Thinking } from "../../core/index.js";
import type { Settings } from "../../settings/settings.js";
import { HOSTED_BACKENDS, isEmbedded } from "../backends.js";
import { CATALOG } from "./data.js";

/** Dollars for a million tokens, in a request with more than `above` tokens of input. */
export interface PriceTier {
  above: number;
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

/** What is known of a model. Whatever is absent is not known. */
export interface CatalogEntry {
  contextTokens: number;
  outputTokens?: number;
  readsImages?: boolean;
  /** Empty for a model that does not think. */
  levels?: Thinking[];
  /** Rising by `above`. */
  prices?: PriceTier[];
}

const UNKNOWN_WINDOW = 128_000;
const FREE: PriceTier = { above: 0, input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
/** Their models run nowhere else, so one behind a gateway has the same limits and the same list price. */
const MAKERS = ["anthropic", "openai", "google", "xai"];

/** The catalog's entry, with the user's `[models]` and `context_tokens` over it. */
export function entryFor(model: ModelName, settings: Settings): CatalogEntry {
  const listed = findEntry(model);
  const own = settings.models[`${model.backend}/${model.name}`];
  return {
    ...listed,
    contextTokens: chosenWindow(model, settings) ?? listed.contextTokens,
    outputTokens: own?.max_output_tokens || listed.outputTokens,
    prices: own ? overridePrices(listed.prices, own) : listed.prices,
  };
}

/** The window that the user has set, if any. */
export function chosenWindow({ backend, name }: ModelName, { agent, models }: Settings): number | undefined {
  return agent.context_tokens || models[`${backend}/${name}`]?.context_tokens || undefined;
}

/** A name as its maker writes it: `us.anthropic.claude-haiku-4-5-20251001-v1:0` is `claude-haiku-4-5`. */
export function makersName(name: string): string {
  const bare = name.toLowerCase().replace(/^.*\/|[-@](\d{8}|\d{4}-\d\d-\d\d)|-v\d+(:\d+)?$/g, "");
  const plain = bare.replace(/^([a-z-]+\.)?(anthropic|openai)\./, "");
  return plain.startsWith("claude-") ? plain.replaceAll(".", "-") : plain;
}

/** A backend's models, without their dated snapshots. */
export function namesInCatalog(backend: string): string[] {
  const rows = CATALOG.split("\n").filter((row) => row.startsWith(`${backend}/`));
  const names = rows.map((row) => row.slice(backend.length + 1, row.indexOf(" ")));
  return names.filter((name) => !/-(\d{8}|\d{4}-\d\d-\d\d)$/.test(name));
}

export function isOllamaCloud(name: string): boolean {
  return /[:-]cloud$/.test(name);
}

function findEntry({ backend, name }: ModelName): CatalogEntry {
  if (isEmbedded(backend) || (backend === "ollama" && !isOllamaCloud(name)))
    return { contextTokens: UNKNOWN_WINDOW, prices: [FREE] };
  const own = readRow(`${backend}/${name}`);
  if (own) return own;
  const plain = makersName(name);
  const maker = MAKERS.find((each) => HOSTED_BACKENDS[each]?.family?.test(plain));
  if (!maker) return { contextTokens: UNKNOWN_WINDOW };
  // A model that is newer than the catalog. Too large a window costs one overflow, which corrects it.
  const usual = readRow(`${maker}/${HOSTED_BACKENDS[maker]?.defaultModel}`);
  return readRow(`${maker}/${plain}`) ?? { contextTokens: usual?.contextTokens ?? UNKNOWN_WINDOW };
}

function readRow(id: string): CatalogEntry | undefined {
  const start = CATALOG.indexOf(`\n${id} `) + 1;
  if (start === 0) return undefined;
  const [, context, output, reads, levels = "-", ...tiers] = CATALOG.slice(start, CATALOG.indexOf("\n", start)).split(
    " ",
  );
  return {
    contextTokens: Number(context),
    outputTokens: Number(output),
    readsImages: reads === "images",
    levels: levels === "-" ? [] : (levels.split(",") as Thinking[]),
    prices: tiers.length > 0 ? tiers.map(readTier) : undefined,
  };
}

/** Where the cache has no price of its own, its tokens cost what any input does. */
function readTier(text: string): PriceTier {
  const [above = 0, input = 0, output = 0, cacheRead, cacheWrite] = text.split(",").map(Number);
  return { above, input, output, cacheRead: cacheRead || input, cacheWrite: cacheWrite || input };
}

function overridePrices(listed: PriceTier[] | undefined, own: Settings["models"][string]): PriceTier[] | undefined {
  const tiers = (listed ?? [undefined]).map((tier) => {
    const [input, output] = [own.input_price ?? tier?.input, own.output_price ?? tier?.output];
    if (input === undefined || output === undefined) return undefined;
    // The cache's prices keep their ratio to that of the input.
    const scaled = (price = 0): number => (tier?.input ? (price * input) / tier.input : input);
    const cacheRead = own.cached_price ?? scaled(tier?.cacheRead);
    return { above: tier?.above ?? 0, input, output, cacheRead, cacheWrite: scaled(tier?.cacheWrite) };
  });
  return tiers.every((tier) => tier !== undefined) ? tiers : undefined;
}
