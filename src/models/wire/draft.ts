import type { CallRequest, ModelListener, ModelRequest, Usage } from "../../core/index.js";

/** A reply while it arrives. */
export class ReplyDraft {
  text = "";
  reasoning = "";
  calls: CallRequest[] = [];
  usage: Usage = { input_tokens: 0, output_tokens: 0, cached_tokens: 0 };
  /** Why the reply ended. A stream that closes before this is set was cut. */
  ending?: "complete" | "truncated" | "filtered";
  /** What the same model wants back with this reply. */
  replay?: object;

  constructor(
    readonly request: ModelRequest,
    readonly listener: ModelListener,
  ) {}

  say(text: string | null | undefined): void {
    if (!text) return;
    this.text += text;
    this.listener.emit({ type: "text", text });
  }

  think(text: string | null | undefined): void {
    if (!text) return;
    this.reasoning += text;
    this.listener.emit({ type: "reasoning", text });
  }
}
