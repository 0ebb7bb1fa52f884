import type { JSX } from "preact";
import type { Arguments } from "../../../../core/message.js";
import type { Schema } from "../../../../core/schema.js";
import { facts } from "../format.js";

type Limits = Partial<Record<"minimum" | "maximum" | "minLength" | "maxLength" | "minItems" | "maxItems", number>>;

interface Props {
  parameters: Schema;
  isRunning: boolean;
  onRun(args: Arguments): void;
  onCancel(): void;
}

/** Fields are sent as typed, and empty ones left out. The pipeline converts and checks them by the same schema. */
export function RunForm({ parameters, isRunning, onRun, onCancel }: Props): JSX.Element {
  const { properties = {}, required = [] } = parameters;
  const isRequired = (name: string): boolean => required.includes(name);
  const fields = Object.entries(properties).sort(([a], [b]) => Number(isRequired(b)) - Number(isRequired(a)));

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    if (isRunning) return;
    const filled = [...new FormData(event.target as HTMLFormElement)].filter(([, text]) => text !== "");
    const args = filled.map(([field, text]) => {
      const [name, schema] = fields[Number(field)] ?? [];
      return [name, schema?.enum?.find((choice) => String(choice) === text) ?? text];
    });
    onRun(Object.fromEntries(args));
  }

  /** A text has room for several lines, which Shift+Enter begins. */
  function submitOnEnter(event: KeyboardEvent): void {
    const { key, shiftKey, isComposing, target } = event;
    if (key !== "Enter" || shiftKey || isComposing || !(target instanceof HTMLTextAreaElement)) return;
    event.preventDefault();
    target.form?.requestSubmit();
  }

  return (
    <form onSubmit={submit} onKeyDown={submitOnEnter}>
      {fields.map(([name, schema], index) => (
        <Field key={name} index={index} name={name} schema={schema} required={isRequired(name)} />
      ))}
      <div class="buttons">
        <button type="submit" class="primary" aria-disabled={isRunning}>
          Run
        </button>
        {isRunning && (
          <button type="button" onClick={onCancel}>
            Cancel
          </button>
        )}
      </div>
    </form>
  );
}

/** A control is named by its number, since a name such as `elements` would hide the form's own member. */
function Field(props: { index: number; name: string; schema: Schema; required: boolean }): JSX.Element {
  const { index, name, schema, required } = props;
  const isJson = schema.type === "array" || schema.type === "object";
  const kind = isJson ? `${schema.type} as JSON` : schema.type?.toString();
  return (
    <div class="field">
      <label for={`field-${index}`}>
        {name} <span class="note">{facts(kind, limitsOf(schema), required && "required")}</span>
      </label>
      <Control schema={schema} id={`field-${index}`} name={String(index)} required={required} />
      {schema.description && <p class="note">{schema.description}</p>}
    </div>
  );
}

function limitsOf(schema: Schema): string | undefined {
  const { minimum, maximum, minLength, maxLength, minItems, maxItems } = schema as Limits;
  const [least, most] = [minimum ?? minLength ?? minItems, maximum ?? maxLength ?? maxItems];
  const unit =
    (minLength ?? maxLength) !== undefined ? " characters" : (minItems ?? maxItems) !== undefined ? " items" : "";
  if (least === undefined) return most === undefined ? undefined : `at most ${most}${unit}`;
  return `${most === undefined ? `at least ${least}` : `${least} to ${most}`}${unit}`;
}

function Control({ schema, ...common }: { schema: Schema; id: string; name: string; required: boolean }): JSX.Element {
  const fallback = schema.default;
  const placeholder = typeof fallback === "string" ? fallback : JSON.stringify(fallback);
  const choices = schema.enum ?? (schema.type === "boolean" ? [true, false] : undefined);
  if (choices) {
    return (
      <select {...common}>
        <option value="">{placeholder && `Default: ${placeholder}`}</option>
        {choices.map(String).map((choice) => (
          <option key={choice} value={choice}>
            {choice}
          </option>
        ))}
      </select>
    );
  }
  const { minimum, maximum } = schema as Limits;
  if (schema.type === "number" || schema.type === "integer")
    return (
      <input
        {...common}
        type="number"
        min={minimum}
        max={maximum}
        step={schema.type === "number" ? "any" : 1}
        placeholder={placeholder}
      />
    );
  return <textarea {...common} rows={1} placeholder={placeholder} spellcheck={false} />;
}
