import type { JSX } from "preact";
import type { Arguments } from "../../../../core/message.js";
import type { Schema } from "../../../../core/schema.js";
import { facts } from "../format.js";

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

  return (
    <form onSubmit={submit}>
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
        {name} <span class="note">{facts(kind, required && "required")}</span>
      </label>
      <Control schema={schema} id={`field-${index}`} name={String(index)} required={required} />
      {schema.description && <p class="note">{schema.description}</p>}
    </div>
  );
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
  if (schema.type === "number" || schema.type === "integer")
    return <input {...common} type="number" step={schema.type === "number" ? "any" : 1} placeholder={placeholder} />;
  return <textarea {...common} rows={1} placeholder={placeholder} spellcheck={false} />;
}
