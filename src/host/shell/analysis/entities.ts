const NAMED: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };
const ENTITY = /&(?:(amp|lt|gt|quot|apos)|#(\d{2,3})|#[xX]([\da-fA-F]{2}));/g;
const HERE_DOCUMENT = /<<(-?)[ \t]*((?:'[^'\n]*'|"[^"\n]*"|[^\s;&|<>()'"])+)/y;

/**
 * Some models escape a command as if it were HTML. An entity outside quotes, comments and here-documents shows
 * that, and then all of the command is decoded, once. Only what an HTML escaper writes counts as an entity, so
 * `make&copy;` stays shell.
 */
export function decodeEntities(command: string): string {
  if (command.search(ENTITY) < 0 || bareText(command).search(ENTITY) < 0) return command;
  return command.replace(ENTITY, (_, name?: string, decimal?: string, hex?: string) =>
    name ? (NAMED[name] ?? "") : String.fromCharCode(Number(decimal ?? `0x${hex}`)),
  );
}

/** The command without what is quoted. A parser cannot do this: to it, `&amp;&amp;` is an error and `&#39;` a comment. */
function bareText(command: string): string {
  const token = /\\.|\$'(?:\\.|[^'\\])*'?|'[^']*'?|(?<=^|\s)#[^\n]*|<<<|\$\(|./sy;
  const open: string[] = [];
  const endings: RegExpExecArray[] = [];
  let bare = "";
  for (let at = 0; at < command.length; ) {
    const isQuoted = open.at(-1) === '"';
    const hereDocument = isQuoted ? null : matchAt(HERE_DOCUMENT, command, at);
    const text = (hereDocument ?? matchAt(isQuoted ? /\\.|\$\(|./sy : token, command, at))?.[0] ?? " ";
    at += text.length;
    bare += text.length === 1 && !isQuoted ? text : " ";
    if (hereDocument) endings.push(hereDocument);
    else if (isQuoted ? text === '"' : text === ")") open.pop();
    else if (text === '"' || text === "$(" || (text === "(" && !isQuoted)) open.push(text);
    else if (text === "\n" && !isQuoted) for (const ending of endings.splice(0)) at = skipBody(command, at, ending);
  }
  return bare;
}

function skipBody(command: string, start: number, [, dash, word = ""]: RegExpExecArray): number {
  const delimiter = word.replace(/['"\\]/g, "");
  let at = start;
  while (at < command.length) {
    const line = matchAt(/[^\n]*/y, command, at)?.[0] ?? "";
    at += line.length + 1;
    if ((dash ? line.replace(/^\t+/, "") : line) === delimiter) break;
  }
  return at;
}

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}
