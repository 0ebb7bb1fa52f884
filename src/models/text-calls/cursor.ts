/** A place in a text that moves forward over what it matches. */
export class Cursor {
  constructor(
    readonly text: string,
    public at = 0,
  ) {}

  /** Matches a sticky pattern here, or a global one anywhere ahead, and moves past it. */
  take(pattern: RegExp): RegExpExecArray | undefined {
    pattern.lastIndex = this.at;
    const match = pattern.exec(this.text) ?? undefined;
    if (match) this.at = pattern.lastIndex;
    return match;
  }
}
