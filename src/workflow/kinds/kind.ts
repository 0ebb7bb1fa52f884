import type { XStatic } from "typebox/schema";
import type { ObjectSchema } from "../../core/index.js";
import type { Action, Scope } from "../definitions.js";
import type { Field } from "../format/field.js";

export interface Kind<Spec = unknown> {
  /** The key that holds the action in a resource. */
  key: string;
  description: string;
  /** For the workflow reference: what the action gives, or that for each of its operations. */
  output: string | Record<string, string>;
  /** It validates files and is published for editors. `timeout` is added to it. */
  schema: ObjectSchema & { additionalProperties?: boolean };
  /** The limit for an action that states none. `variable` is named without `HANDLOOM_`. */
  timeout?: { ms: number; variable?: string };
  /** It only evaluates its fields, so it needs no clock. */
  isInstant?: boolean;
  /** It changes no file, except through the file service, so undo need not watch the workspace for it. */
  isUnwatched?(spec: Spec): boolean;
  /** It gives `timeout` a meaning of its own. */
  keepsTime?: boolean;
  /** Slow work that is done once, such as installing packages, and so is outside the time limit. */
  prepare?(scope: Scope): Promise<Scope>;
  /** Called at load, with the same value twice: typed, and as a field to compile and to report faults at. */
  compile(spec: Spec, field: Field): Action;
}

/** Types a kind's fields from its schema. */
export function defineKind<const Schema extends Kind["schema"]>(
  kind: Kind<XStatic<Schema>> & { schema: Schema },
): Kind {
  return kind as Kind;
}
