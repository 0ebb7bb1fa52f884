export type Paint = (text: string) => string;

const isStyled = process.stdout.isTTY && process.env.TERM !== "dumb";

function attribute(on: number, off: number): Paint {
  const [start, end] = [`\x1b[${on}m`, `\x1b[${off}m`];
  // An inner style may end with the same code, so this one starts again after it.
  return (text) => (isStyled && text ? `${start}${text.replaceAll(end, end + start)}${end}` : text);
}

/** Only the terminal's own palette is used, so the user's theme decides, light or dark. */
function colour(code: number): Paint {
  return process.env.NO_COLOR ? (text) => text : attribute(code, 39);
}

export const bold = attribute(1, 22);
export const dim = attribute(2, 22);
export const italic = attribute(3, 23);
export const underline = attribute(4, 24);
export const strikethrough = attribute(9, 29);
export const red = colour(31);
export const green = colour(32);
export const yellow = colour(33);
export const blue = colour(34);
export const magenta = colour(35);
export const accent = colour(36);
