import type { Model, ModelListener } from "../../core/model.js";

/** Each wrapper takes one of these and gives a better one. */
export type Send = Model["send"];

/** A listener whose text goes to `onText` instead. */
export function interceptText(listener: ModelListener, onText: (text: string) => void): ModelListener {
  return {
    signal: listener.signal,
    emit: (event) => (event.type === "text" ? onText(event.text) : listener.emit(event)),
  };
}
