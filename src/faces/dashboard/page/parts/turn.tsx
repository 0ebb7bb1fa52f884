import type { JSX } from "preact";
import { summarise } from "../../../../core/text.js";
import type { Ruling } from "../../../../core/trace.js";
import type { AsideView, CallView, ReplyView, TurnView } from "../../views.js";
import { facts, formatTime, formatUsage } from "../format.js";
import { Alert, Badge } from "./bits.js";
import { Diff } from "./diff.js";

const ASIDES = { steering: "You added", summary: "Compacted into" };
/** The arguments that say most about a call, best first. */
const TELLING = ["command", "query", "url", "task", "file_path", "pattern", "path", "key"];

export function Turn({ turn }: { turn: TurnView }): JSX.Element {
  const { prompt, at, duration, model, state, error, usage, steps } = turn;
  const isCalling = steps.some((step) => step.kind === "reply" && step.calls.some((call) => call.state === "running"));
  return (
    <article class="turn">
      <header>
        <h2>{prompt}</h2>
        {state && <Badge state={state} />}
        <p class="note">{facts(formatTime(at), model, duration, usage && formatUsage(usage))}</p>
      </header>
      <ol class="thread">
        {steps.map((step, index) =>
          step.kind === "reply" ? <Reply key={index} reply={step} /> : <Aside key={index} aside={step} />,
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

function Reply({ reply: { text, reasoning, usage, duration, calls } }: { reply: ReplyView }): JSX.Element {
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
        <Call key={call.id} call={call} />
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

function Call({ call }: { call: CallView }): JSX.Element {
  const { name, state, rulings = [], duration, result, diffs = [], subagent } = call;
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
      {subagent && <Turn turn={subagent} />}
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
