// What a feature writes a kind with.

export * from "./code/command.js";
export * from "./definitions.js";
export * from "./engine/errors.js";
export * from "./engine/fields.js";
export { LONGEST_RETRY_AFTER } from "./engine/on-error.js";
export * from "./engine/scope.js";
export { idempotencyKeyOf } from "./engine/steps.js";
export * from "./engine/template.js";
export * from "./engine/url.js";
export * from "./format/field.js";
export { named } from "./format/graph.js";
export * from "./format/schemas.js";
export * from "./kinds/kind.js";
