import type { JSX } from "preact";
import type { RunQuestion, RunRecord, RunSummary, StepRecord } from "../../views.js";
import { type Act, useAction, usePolled } from "../api.js";
import { facts, formatTime } from "../format.js";
import { Alert, Badge, Empty, Failure, Fold, type PageProps } from "../parts/bits.js";
import { Split } from "../parts/split.js";
import { useChosen } from "../place.js";

export function Runs({ item }: PageProps): JSX.Element {
  const polled = usePolled<RunSummary[]>("runs");
  const waiting = polled.data?.filter(({ status }) => status === "waiting") ?? [];
  const all = [...new Set([...waiting, ...(polled.data ?? [])])];
  const chosen = useChosen("runs", item, all[0]?.id);
  if (!polled.data) return <Failure of={polled} />;
  if (!chosen) {
    return (
      <Empty title="No workflow has run yet" example="handloom run ./report --input '{}'">
        Each run appears here with its steps, and one that waits for approval is answered here.
      </Empty>
    );
  }
  const rows = all.map(({ id, workflow, route, status, queued, started_at }) => {
    return {
      id,
      title: facts(workflow, route),
      note: formatTime(Date.parse(started_at)),
      state: queued ? "queued" : status,
    };
  });
  return (
    <Split page="runs" rows={rows} chosen={chosen}>
      <Run id={chosen} />
    </Split>
  );
}

function Run({ id }: { id: string }): JSX.Element {
  const polled = usePolled<RunRecord>(`runs/${id}`);
  const [act, error] = useAction();
  if (!polled.data) return <Failure of={polled} />;
  const { workflow, status, durable, origin, route, request_id, folder, duration_ms, handled, steps_left_out, ...run } =
    polled.data;
  const hasEnded = ["done", "failed", "cancelled"].includes(status);
  return (
    <>
      <header class="heading">
        <h1>
          {workflow} <Badge state={status} />
        </h1>
        <p class="note">
          {facts(
            id,
            route ?? `from a ${origin}`,
            request_id !== id && request_id,
            folder,
            duration_ms,
            !!handled && `${handled} handled`,
          )}
        </p>
      </header>
      <div class="buttons">
        {durable && ["failed", "cancelled", "interrupted"].includes(status) && (
          <button type="button" onClick={() => act("POST", `runs/${id}/resume`)}>
            Resume
          </button>
        )}
        {!hasEnded && (
          <button type="button" onClick={() => act("DELETE", `runs/${id}`)}>
            Cancel the run
          </button>
        )}
      </div>
      <Alert text={error} />
      {run.questions?.map((question) => (
        <Approval key={question.key} id={id} question={question} act={act} />
      ))}
      <Alert text={run.error} />
      <Value name="input" value={run.input} />
      <Value name="output" value={run.output} />
      {run.steps.map((step) => (
        <Step key={step.key} step={step} />
      ))}
      {steps_left_out && <p class="note">{steps_left_out} more steps are not shown.</p>}
    </>
  );
}

function Approval({
  id,
  question: { key, text, preview },
  act,
}: {
  id: string;
  question: RunQuestion;
  act: Act;
}): JSX.Element {
  function answer({ currentTarget }: { currentTarget: HTMLButtonElement }, isApproved: boolean): void {
    const note = currentTarget.closest("section")?.querySelector("input")?.value;
    act("POST", `runs/${id}/answer`, { question: key, isApproved, note });
  }
  return (
    <section class="question">
      <p class="asked">{text}</p>
      {preview && <pre>{preview}</pre>}
      <input aria-label="A note, if you like" placeholder="A note, if you like" />
      <div class="buttons">
        <button type="button" class="primary" onClick={(event) => answer(event, true)}>
          Approve
        </button>
        <button type="button" onClick={(event) => answer(event, false)}>
          Reject
        </button>
      </div>
    </section>
  );
}

function Step({ step: { key, status, duration_ms, input, output, error } }: { step: StepRecord }): JSX.Element {
  const label = (
    <>
      <code>{key}</code> <Badge state={status} />{" "}
      <span class="note">{facts(duration_ms, status === "done" && error && "handled a failure")}</span>
    </>
  );
  return (
    <Fold name={key} class="run-step" label={label}>
      <Alert text={error} />
      <Value name="input" value={input} />
      <Value name="output" value={output} />
    </Fold>
  );
}

function Value({ name, value }: { name: string; value: unknown }): JSX.Element | null {
  return value === undefined ? null : (
    <figure class="log">
      <figcaption>{name}</figcaption>
      <pre>{typeof value === "string" ? value : JSON.stringify(value, null, 2)}</pre>
    </figure>
  );
}
