import type { SyntaxNode, Word } from "unbash";
import { isScriptVariable } from "./call.js";

const isNumber = (word: Pick<Word, "value"> | undefined): boolean => !word || /^\s*(-?\d+|\$[?#])$/.test(word.value);

/**
 * Whether a piece of syntax can run a command that is not written as one, or change what later commands mean.
 * Bash evaluates a variable's text wherever it wants a number, so `x='a[$(rm f)]'; echo $((x))` runs rm.
 */
export function hidesEffects(node: SyntaxNode): boolean {
  switch (node.type) {
    case "ArithmeticWord":
      return !isNumber(node);
    case "ArithmeticCommandExpansion":
    case "FileDescriptorVariable":
    case "Coproc":
      return true;
    case "Assignment":
      return !isNumber(node.index) || (node.value.type === "ArrayValue" && node.text.includes("["));
    case "ParameterExpansion": {
      const isPlainIndex = isNumber(node.index) || /^[@*]$/.test(node.index?.value ?? "");
      return node.prefix === "!" || !isPlainIndex || /^(:?=|@)$/.test(node.operation?.operator ?? "");
    }
    case "Slice":
      return !isNumber(node.offset) || !isNumber(node.length);
    case "Unknown":
      return true;
    case "TestUnary":
      return node.operator === "-v" || node.operator === "-R";
    case "TestBinary":
      return /^-(eq|ne|[lg][te])$/.test(node.operator) && !(isNumber(node.left) && isNumber(node.right));
    case "For":
    case "Select":
      return !isScriptVariable(node.name.value);
    case "CommandExpansion":
    case "ProcessSubstitution":
      return !node.script;
    default:
      return false;
  }
}
