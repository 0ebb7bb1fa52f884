import { formatDuration, objectOf, ToolError } from "../../core/index.js";
import { RejectedError, TimeoutError } from "../engine/errors.js";
import { compileDuration, compileText } from "../engine/fields.js";
import { about, TEXT } from "../format/schemas.js";
import { defineKind } from "./kind.js";

export const approval = defineKind({
  key: "approval",
  isUnwatched: () => true,
  description: "Parks the run until a person approves or rejects it, or until its timeout.",
  output: "`{approved, note, at}`. A no fails with the `error.type` `rejected`, and a timeout with `timeout`.",
  schema: objectOf(["message"], { message: about(TEXT, "What the person is asked.") }),
  keepsTime: true,
  compile(_, field) {
    const message = compileText(field.at("message"));
    const timeout = compileDuration(field.at("timeout"));

    return async (scope) => {
      const durable = scope.run.journal?.durable;
      if (!durable) throw new ToolError("This run cannot wait for an approval. Start it with `handloom run --input`.");
      const ms = timeout(scope) || undefined;
      const decision = await durable.decide(scope.frame?.key ?? scope.id, { text: message(scope) }, ms);
      if (!decision) throw new TimeoutError(`Nobody approved it within ${formatDuration(ms ?? 0)}.`);
      const { isApproved, note = "", at } = decision;
      if (!isApproved) throw new RejectedError(`It was rejected. ${note}`.trim());
      return { approved: true, note, at: new Date(at).toISOString() };
    };
  },
});
