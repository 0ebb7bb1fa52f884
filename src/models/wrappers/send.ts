import type { Model } from "../../core/model.js";

/** Each wrapper takes one of these and gives a better one. */
export type Send = Model["send"];
