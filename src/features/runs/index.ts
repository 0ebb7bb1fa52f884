export type * from "../../core/run.js";
export { createCodec } from "./codec.js";
export * from "./job.js";
export * from "./log.js";
export * from "./perform.js";
export * from "./recorder.js";
export * from "./runs.js";
export * from "./worker.js";
