// JavaScript whose blocks stay data: text inside a string, and a value anywhere else.
import { textOf } from "../../expr/values.js";
import { compileTemplate, type Evaluate, type Field } from "../../workflow/index.js";

/** Comments and strings. The last string may be unfinished, which the group then shows. */
const LITERALS = /\/\/.*|\/\*[\s\S]*?\*\/|(["'`])(?:\\[\s\S]|(?!\1)[^\\])*(?:\1|(?<open>$))/g;

export function compileScript(field: Field): Evaluate<string> {
  const { pieces, whole } = compileTemplate(field);
  return (scope) => {
    let script = "";
    for (const piece of pieces) {
      if (typeof piece === "string") script += piece;
      else if (piece.raw || whole) script += textOf(piece.evaluate(scope));
      else if (endsInString(script)) script += escapeAll(textOf(piece.evaluate(scope)));
      else {
        const value = piece.evaluate(scope);
        script += `JSON.parse("${escapeAll(piece.json ? textOf(value) : JSON.stringify(value ?? null))}")`;
      }
    }
    return script;
  };
}

function endsInString(script: string): boolean {
  return [...script.matchAll(LITERALS)].at(-1)?.groups?.open !== undefined;
}

/** No punctuation is left, so a value is at most a name, even where a regular expression misleads `endsInString`. */
function escapeAll(text: string): string {
  return text.replace(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
