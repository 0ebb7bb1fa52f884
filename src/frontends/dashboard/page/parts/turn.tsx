import type { JSX } from "preact";
import { plural, summarise } from "../../../../core/text.js";
import type { CallTrace, Ruling } from "../../../../core/trace.js";
import type { AsideView, CallView, ReplyView, TurnView } from "../../views.js";
import { facts, formatTime, formatUsage } from "../format.js";
import { Alert, Badge } from "./bits.js";

const ASIDES = { steering: "You added", summary: "Compacted into" };
/** The arguments that say most about a call, best first. */
const TELLING = ["command", "query", "url", "task", "file_path", "pattern", "path", "key"];

const CLASSES: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" };

interface Paged {
  /** Asks for more of the steps that were left out. */
  onEarlier(): void;
}

export function Turn({ turn, onEarlier }: { turn: TurnView } & Paged): JSX.Element {
  const { prompt, at, duration, model, state, error, usage, steps, skipped = 0 } = turn;
  const isCalling = steps.some((step) => step.kind === "reply" && step.calls.some((call) => call.state === "running"));
  return (
    <article class="turn">
      <header>
        <h2>{prompt}</h2>
        {state && <Badge state={state} />}
        <p class="note">{facts(formatTime(at), model, duration, usage && formatUsage(usage))}</p>
      </header>
      {skipped > 0 && (
        <button type="button" onClick={onEarlier}>
          Show earlier steps ({skipped})
        </button>
      )}
      <ol class="thread">
        {steps.map((step, index) =>
          step.kind === "reply" ? (
            <Reply key={skipped + index} reply={step} onEarlier={onEarlier} />
          ) : (
            <Aside key={skipped + index} aside={step} />
          ),
        )}
        {state === "running" && !isCalling && (
          <li class="note" data-state="running">
            The model is answering…
          </li>
        )}
      </ol>
      <Alert text={error} />
    </article>
  );
}

function Reply({ reply, onEarlier }: { reply: ReplyView } & Paged): JSX.Element {
  const { text, reasoning, usage, duration, calls } = reply;
  return (
    <>
      {(text || reasoning || usage) && (
        <li class="reply">
          <div>
            {reasoning && <Folded label="Reasoning" text={reasoning} />}
            <p class={text.trim() ? "said" : "note"}>{text.trim() || "Model"}</p>
          </div>
          <span class="note">{facts(usage && formatUsage(usage), duration)}</span>
        </li>
      )}
      {calls.map((call) => (
        <Call key={call.id} call={call} onEarlier={onEarlier} />
      ))}
    </>
  );
}

function Aside({ aside: { kind, text } }: { aside: AsideView }): JSX.Element {
  return (
    <li class="reply">
      <Folded label={`${ASIDES[kind]}: ${summarise(text, 80)}`} text={text} />
    </li>
  );
}

function Folded({ label, text }: { label: string; text: string }): JSX.Element {
  return (
    <details class="folded">
      <summary>{label}</summary>
      <pre>{text}</pre>
    </details>
  );
}

function Call({ call, onEarlier }: { call: CallView } & Paged): JSX.Element {
  const { name, state, rulings = [], duration, result, diffs = [], changed, subagent } = call;
  const texts = [...TELLING.map((key) => call.arguments[key]), ...Object.values(call.arguments)];
  const gist = texts.find((value) => typeof value === "string") ?? "";
  const deciding = rulings.find(({ allowed }) => !allowed) ?? rulings.find(({ answer }) => answer) ?? rulings[0];
  return (
    <li class="call" data-state={state}>
      <details>
        <summary>
          <b>{name}</b>
          <code>{summarise(gist, 200)}</code>
          {state !== "done" && deciding?.allowed !== false && <Badge state={state} />}
          {deciding && <Badge state={verdictOf(deciding)} />}
          <span class="note">{facts(duration)}</span>
        </summary>
        <dl>
          {rulings.length > 0 && <Field name="Gate" text={rulings.map(explain).join("\n")} />}
          {Object.entries(call.arguments).map(([key, value]) => (
            <Field key={key} name={key} text={typeof value === "string" ? value : JSON.stringify(value, null, 2)} />
          ))}
          {result !== undefined && <Field name="Result" text={result} />}
        </dl>
      </details>
      {diffs.map((diff) => (
        <Diff key={diff.path} {...diff} />
      ))}
      {changed && (
        <p class="note">
          Changed {plural(changed.count, "file")}: <code>{changed.first.join(", ")}</code>
          {changed.count > changed.first.length && " …"}
        </p>
      )}
      {subagent && <Turn turn={subagent} onEarlier={onEarlier} />}
    </li>
  );
}

function Field({ name, text }: { name: string; text: string }): JSX.Element {
  return (
    <div>
      <dt>{name}</dt>
      <dd>
        <pre>{text}</pre>
      </dd>
    </div>
  );
}

function verdictOf({ allowed, answer }: Ruling): string {
  if (answer === undefined) return allowed ? "allowed" : "denied";
  return allowed ? "approved" : "refused";
}

function explain({ allowed, reason, answer }: Ruling): string {
  if (answer !== undefined) return `Asked, because ${reason}. The answer: ${answer}`;
  return `${allowed ? "Allowed" : "Denied"}, because ${reason}.`;
}

function Diff({ path, diff, added, removed }: NonNullable<CallTrace["diffs"]>[number]): JSX.Element {
  return (
    <figure class="diff">
      <figcaption>
        <code>{path}</code> <span class="added">+{added}</span> <span class="removed">−{removed}</span>
      </figcaption>
      <pre>
        {diff.split("\n").map((line, index) => (
          <span key={index} class={CLASSES[line.charAt(0)]}>{`${line}\n`}</span>
        ))}
      </pre>
    </figure>
  );
}
