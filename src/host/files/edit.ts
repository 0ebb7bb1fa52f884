/** One file's part in a change. */
export interface Edit {
  path: string;
  /** From the present text, with LF endings, to the new one. Undefined on either side means no file. */
  change(text: string | undefined): string | undefined;
  /** The file need not have been read first, since the change does not depend on what is in it. */
  blind?: boolean;
  /** The change gives a whole new text, or only adds to the end. */
  span?: "whole" | "end";
  /** The file ends up here instead. */
  moveTo?: string;
}

/** One file's exact bytes, as a merge gives them. It is refused if the file no longer holds `before`. */
export interface Swap {
  path: string;
  before?: Buffer;
  after?: Buffer;
  mode?: number;
}
