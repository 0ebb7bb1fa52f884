import type { Feature } from "../feature.js";

export const email: Feature = () => ({ kinds: async () => [(await import("./kind.js")).emailKind] });
