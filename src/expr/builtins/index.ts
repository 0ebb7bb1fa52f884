import type { ExprFunction } from "../args.js";
import { COLLECTION_FUNCTIONS } from "./collections.js";
import { CONVERSION_FUNCTIONS } from "./conversions.js";
import { DATE_FUNCTIONS } from "./dates.js";
import { NUMBER_FUNCTIONS } from "./numbers.js";
import { STRING_FUNCTIONS } from "./strings.js";

/** The builtins that take plain values. Those that take a predicate are in predicates.ts. */
export const BUILTINS: Record<string, ExprFunction> = {
  ...COLLECTION_FUNCTIONS,
  ...CONVERSION_FUNCTIONS,
  ...DATE_FUNCTIONS,
  ...NUMBER_FUNCTIONS,
  ...STRING_FUNCTIONS,
};
