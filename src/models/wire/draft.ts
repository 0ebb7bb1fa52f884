import type { CallRequest, ModelListener, ModelRequest, Usage } from "../../core/index.js";

/** A reply while it arrives. */
export class ReplyDraft {
  text = "";
  reasoning = "";
  calls: CallRequest[] = [];
  usage: Usage = { input_tokens: 0, output_tokens: 0, cached_tokens: 0 };
  cacheWrites = 0;
  /** Why the reply ended. A stream that closes before this is set was cut. */
  ending?: "complete" | "truncated" | "filtered" | "failed";
  /** The backend's own words for an ending that is neither of the first two. */
  explanation?: string;
  /** Goes up whenever the reply gains anything. Keep-alives and empty deltas leave it. */
  progress = 0;
  /** What the same model wants back with this reply. */
  replay?: object;

  constructor(
    readonly request: ModelRequest,
    readonly listener: ModelListener,
  ) {}

  /** A reason that is not in `endings` is a failure: the reply may be half of one. */
  end(reason: string, endings: Record<string, ReplyDraft["ending"]>, detail?: string | null): void {
    this.ending = Object.hasOwn(endings, reason) ? endings[reason] : "failed";
    this.explanation = detail ? `${reason}: ${detail}` : reason;
    this.progress++;
  }

  say(text: string | null | undefined): void {
    if (!text) return;
    this.text += text;
    this.progress++;
    this.listener.emit({ type: "text", text });
  }

  think(text: string | null | undefined): void {
    if (!text) return;
    this.reasoning += text;
    this.progress++;
    this.listener.emit({ type: "reasoning", text });
  }
}
