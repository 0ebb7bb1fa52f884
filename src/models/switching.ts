import type { Model } from "../core/index.js";

/** A model that hands its requests to one of several, and has the traits of the one that is in use. */
export function switchingModel(current: () => Model, { send, close }: Pick<Model, "send" | "close">): Model {
  return {
    get backend() {
      return current().backend;
    },
    get name() {
      return current().name;
    },
    get contextTokens() {
      return current().contextTokens;
    },
    get isSmall() {
      return current().isSmall;
    },
    send,
    close,
  } satisfies Record<keyof Model, unknown>;
}
