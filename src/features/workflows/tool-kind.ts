import { randomUUID } from "node:crypto";
import {
  type Asker,
  didYouMean,
  type Emit,
  fromJson,
  objectOf,
  PermissionError,
  SECOND,
  TOOL_CALL,
  type Turn,
} from "../../core/index.js";
import { askUser } from "../../dispatch/supervise.js";
import {
  ActionError,
  about,
  compileData,
  compileText,
  defineKind,
  type Kind,
  type Scope,
  TEXT,
} from "../../workflow/index.js";
import type { FeatureContext } from "../feature.js";
import { plainData } from "./recorded.js";

/** A workflow wants a fresh and whole result, and its own call is the one that undo watches. */
const SKIPPED = ["memo", "checkpoint", "cap"] as const;

export const toolKind = ({ dispatcher, registry }: FeatureContext): Kind =>
  defineKind({
    key: "tool",
    description: "Calls any tool, through the gate.",
    output:
      "`{ok, text, data, details}`. `text` is redacted and whole, and `data` is its JSON or nil. A failed call fails, unless the workflow reads `ok`.",
    schema: objectOf(["name"], {
      name: about(TEXT, "A built-in tool, or one of an extension or an MCP server."),
      with: about({ type: "object" }, "Its arguments."),
    }),
    isUnwatched({ name }) {
      const tool = registry.find(name)?.tool;
      return tool?.clearance === "read" && !tool.clearanceFor && tool.name !== TOOL_CALL;
    },
    compile(spec, field) {
      const [name, given] = [compileText(field.at("name")), compileData(field.at("with"))];
      // Workflows, extensions and MCP servers bring their tools later, so only a near miss is worth a word.
      const names = registry.all().map((tool) => tool.name);
      const guess = spec.name.includes("{{") || registry.find(spec.name) ? "" : didYouMean(spec.name, names);
      if (guess) field.at("name").report("warning", `There is no built-in tool ${spec.name}.${guess}`);

      return async (scope) => {
        const request = { id: randomUUID(), name: name(scope), arguments: plainData(given(scope) ?? {}) };
        // The inner call has a stall watch of its own.
        const pulse = setInterval(() => scope.call.progress({}), SECOND);
        const { ok, text, details, cause } = await dispatcher
          .call(request, turnWithin(scope), { skip: SKIPPED })
          .finally(() => clearInterval(pulse));
        if (cause instanceof PermissionError) throw cause;
        const output = { ok, text, data: details.value ?? fromJson(text) ?? null, details };
        if (ok) return output;
        throw new ActionError(text, { output, signs: ["ok"] });
      };
    },
  });

/** The inner call is the workflow's business, not the screen's. Its questions stop the action's clock. */
function turnWithin({ call, untimed = (work) => work() }: Scope): Turn {
  const { turn, signal } = call;
  const emit: Emit = (event) => event.type === "notice" && call.emit(event);
  const ask: Asker = (question, stop) => untimed(() => askUser({ ...question, id: call.id }, turn, stop));
  return { ...turn, signal, emit, ask: turn.ask && ask };
}
