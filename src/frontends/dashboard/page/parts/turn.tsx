import type { JSX } from "preact";
import { plural, summarise } from "../../../../core/text.js";
import type { Ruling } from "../../../../core/trace.js";
import type { AsideView, CallView, ReplyView, TurnView } from "../../views.js";
import { facts, formatTime, formatUsage } from "../format.js";
import { keep, kept } from "../place.js";
import { Alert, Badge, Fold } from "./bits.js";
import { AllFilesButton, ChangedFile, ChangedFiles, type ChangeScope, SavedDiff } from "./changes.js";
import { Markdown } from "./markdown.js";

const ASIDES = { steering: "You added", summary: "Compacted into" };
const UNDONE = { done: undefined, halfway: "partly_undone", undone: "undone" };
/** The arguments that say most about a call, best first. */
const TELLING = ["command", "query", "url", "task", "file_path", "pattern", "path", "key"];
const STEPS_AT_ONCE = 100;
/** A call is saved with no more diffs than this. */
const MAX_SAVED_DIFFS = 20;

/** By a turn's time, how many of its first steps are left out. */
export type Skips = Record<number, number>;

/** A subagent's changes are among those of the turn that started it. */
export function Turn({ turn, scope, isInner }: { turn: TurnView; scope: ChangeScope; isInner?: boolean }): JSX.Element {
  const { prompt, at, duration, model, state, error, usage, steps, skipped = 0, paths = [], undo } = turn;
  const isCalling = steps.some((step) => step.kind === "reply" && step.calls.some((call) => call.state === "running"));
  const undone = undo && UNDONE[undo];
  const showEarlier = (): void =>
    keep({ skips: { ...kept<Skips>("skips"), [at]: Math.max(skipped - STEPS_AT_ONCE, 0) } });
  return (
    <article class="turn" data-undo={undo}>
      <header>
        <h2>{prompt}</h2>
        <span class="badges">
          {state && !(undone && state === "done") && <Badge state={state} />}
          {undone && <Badge state={undone} />}
        </span>
        <p class="note">{facts(formatTime(at), model, duration, usage && formatUsage(usage))}</p>
      </header>
      {!isInner && scope.turn && (paths.length > 0 || undo) && (
        <ChangedFiles scope={scope} label={<FilesLabel {...turn} />} />
      )}
      {skipped > 0 && (
        <button type="button" onClick={showEarlier}>
          Show earlier steps ({skipped})
        </button>
      )}
      <ol class="thread">
        {steps.map((step, index) => {
          const name = `${at} ${skipped + index}`;
          if (step.kind === "reply") return <Reply key={name} name={name} reply={step} scope={scope} />;
          return <Aside key={name} name={name} aside={step} />;
        })}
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

function FilesLabel({ paths = [], pathCount, undo }: TurnView): JSX.Element {
  const files = pathCount ? plural(pathCount, "file") : "files";
  return (
    <>
      <b>{undo === "undone" ? `Changed ${files}, since taken back` : `Changed ${files}`}</b>
      <code>
        {paths.join(", ")}
        {(pathCount ?? 0) > paths.length && ", …"}
      </code>
    </>
  );
}

function Reply({ name, reply, scope }: { name: string; reply: ReplyView; scope: ChangeScope }): JSX.Element {
  const { text, reasoning, usage, duration, calls } = reply;
  return (
    <>
      {(text || reasoning || usage) && (
        <li class="reply">
          <div>
            {reasoning && <Folded name={name} label="Reasoning" text={reasoning} />}
            {text.trim() ? <Markdown text={text.trim()} /> : <p class="note">Model</p>}
          </div>
          <span class="note">{facts(usage && formatUsage(usage), duration)}</span>
        </li>
      )}
      {calls.map((call) => (
        <Call key={call.id} name={`${name} ${call.id}`} call={call} scope={scope} />
      ))}
    </>
  );
}

function Aside({ name, aside: { kind, text } }: { name: string; aside: AsideView }): JSX.Element {
  return (
    <li class="reply">
      <Folded name={name} label={`${ASIDES[kind]}: ${summarise(text, 80)}`} text={text} />
    </li>
  );
}

function Folded({ name, label, text }: { name: string; label: string; text: string }): JSX.Element {
  return (
    <Fold name={name} class="folded" label={label}>
      <pre>{text}</pre>
    </Fold>
  );
}

function Call({ name, call, scope }: { name: string; call: CallView; scope: ChangeScope }): JSX.Element {
  const { state, rulings = [], duration, result, diffs = [], changed, calls, subagent } = call;
  const texts = [...TELLING.map((key) => call.arguments[key]), ...Object.values(call.arguments)];
  const gist = texts.find((value) => typeof value === "string") ?? "";
  const deciding = rulings.find(({ allowed }) => !allowed) ?? rulings.find(({ answer }) => answer) ?? rulings[0];
  const unnamed = changed ? changed.count - changed.first.length : 0;
  const label = (
    <>
      <b>{call.name}</b>
      <code>{summarise(gist, 200)}</code>
      {state !== "done" && deciding?.allowed !== false && <Badge state={state} />}
      {deciding && <Badge state={verdictOf(deciding)} />}
      <span class="note">{facts(duration)}</span>
    </>
  );
  return (
    <li class="call" data-state={state}>
      <Fold name={name} label={label}>
        <dl>
          {rulings.length > 0 && <Field name="Gate" text={rulings.map(explain).join("\n")} />}
          {calls && (
            <Field
              name="Calls"
              text={calls.map((each) => `${each.ok ? "✓" : "✗"} ${each.tool} ${each.arguments}`).join("\n")}
            />
          )}
          {Object.entries(call.arguments).map(([key, value]) => (
            <Field key={key} name={key} text={typeof value === "string" ? value : JSON.stringify(value, null, 2)} />
          ))}
          {result !== undefined && <Field name="Result" text={result} />}
        </dl>
      </Fold>
      {diffs.map((file) => (
        <SavedDiff key={file.path} owner={name} scope={scope} file={file} />
      ))}
      {diffs.length >= MAX_SAVED_DIFFS && scope.turn && (
        <AllFilesButton scope={scope}>Show all of the turn's files</AllFilesButton>
      )}
      {changed && (
        <div class="files">
          {changed.first.map((path, index) => (
            <ChangedFile
              key={path}
              owner={name}
              scope={scope}
              path={path}
              status={changed.statuses?.[index]}
              isOfCall
            />
          ))}
          {unnamed > 0 && !scope.turn && <p class="note">And {unnamed} more.</p>}
          {unnamed > 0 && scope.turn && (
            <AllFilesButton scope={scope}>And {unnamed} more. Show all of the turn's files</AllFilesButton>
          )}
        </div>
      )}
      {subagent && <Turn turn={subagent} scope={scope} isInner />}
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

function verdictOf({ allowed, reason, answer }: Ruling): string {
  if (reason.startsWith("the before_tool hook")) return "blocked";
  if (answer === undefined) return allowed ? "allowed" : "denied";
  return allowed ? "approved" : "refused";
}

function explain({ allowed, reason, answer }: Ruling): string {
  if (answer !== undefined) return `Asked, because ${reason}. The answer: ${answer}`;
  return `${allowed ? "Allowed" : "Denied"}, because ${reason.replace(/\.$/, "")}.`;
}
