import type { JSX } from "preact";
import { tryJson } from "../../../../core/schema.js";
import type { RunView, WorkflowView } from "../../views.js";
import { useAction, usePolled } from "../api.js";
import { facts } from "../format.js";
import { Alert, Badge, Empty, Failure, Missing, type PageProps } from "../parts/bits.js";
import { Graph } from "../parts/graph.js";
import { RunForm } from "../parts/run-form.js";
import { Split } from "../parts/split.js";
import { linkTo, useChosen } from "../place.js";

export function Workflows({ item, place }: PageProps): JSX.Element {
  const polled = usePolled<WorkflowView[]>("workflows", 400);
  const chosen = useChosen("workflows", item, polled.data?.[0]?.name);
  if (!polled.data) return <Failure of={polled} />;
  const workflow = polled.data.find(({ name }) => name === chosen);
  if (!chosen) {
    return (
      <Empty title="No workflows are loaded" example="handloom dashboard ./agents">
        Name a folder that holds a workflow.yaml, an agency.yaml or a component.yaml, at any depth.
      </Empty>
    );
  }
  const rows = polled.data.map(({ name, kind, file, run }) =>
    kind === "broken"
      ? { id: name, title: file, note: "does not load", state: "error" }
      : { id: name, title: name, note: kind, state: run?.state },
  );
  const Shown = workflow?.kind === "broken" ? Broken : Workflow;
  return (
    <Split page="workflows" rows={rows} chosen={chosen}>
      {workflow ? <Shown workflow={workflow} mode={place.mode} /> : <Missing kind="workflow" id={chosen} />}
    </Split>
  );
}

function Errors({ errors }: Pick<WorkflowView, "errors">): JSX.Element {
  return (
    <>
      {errors.map((text) => (
        <Alert key={text} text={text} />
      ))}
    </>
  );
}

function Broken({ workflow: { file, errors } }: { workflow: WorkflowView; mode: string }): JSX.Element {
  return (
    <>
      <header class="heading">
        <h1>{file}</h1>
        <p class="note">It does not load. Correct it, and start the dashboard again.</p>
      </header>
      <Errors errors={errors} />
    </>
  );
}

function Workflow({ workflow, mode }: { workflow: WorkflowView; mode: string }): JSX.Element {
  const { name, description, file, parameters, graphs, run } = workflow;
  const [act, error] = useAction();
  const { question } = run ?? {};
  const path = `workflows/${name}`;
  return (
    <>
      <header class="heading">
        <h1>{name}</h1>
        <p>{description}</p>
        <p class="note">{facts(file, `runs in ${mode} mode`)}</p>
      </header>
      <Errors errors={workflow.errors} />
      <div class="workbench">
        <div class="card">
          <RunForm
            parameters={parameters}
            isRunning={run?.state === "running"}
            onRun={(args) => act("POST", `${path}/run`, args)}
            onCancel={() => act("DELETE", `${path}/run`)}
          />
          <Alert text={error} />
          <div aria-live="polite">
            {question && (
              <Question
                key={question.number}
                {...question}
                onAnswer={(answer) => act("POST", `${path}/answer`, { number: question.number, answer })}
              />
            )}
            {run?.result !== undefined && <Outcome run={run} />}
          </div>
        </div>
        <div>
          {graphs.map((graph) => (
            <Graph key={graph.agent} graph={graph} run={run} />
          ))}
        </div>
      </div>
    </>
  );
}

function Question(props: NonNullable<RunView["question"]> & { onAnswer(answer: string): void }): JSX.Element {
  const { text, preview, scope, options, onAnswer } = props;
  return (
    <section class="question">
      <p>{text}</p>
      {preview && <pre>{preview}</pre>}
      {scope && <p class="note">“session” and “always” approve {scope}.</p>}
      <div class="buttons">
        {options.map((option) => (
          <button key={option} type="button" onClick={() => onAnswer(option)}>
            {option}
          </button>
        ))}
      </div>
    </section>
  );
}

function Outcome({ run: { id, state, duration, result = "" } }: { run: RunView }): JSX.Element {
  const value = tryJson(result);
  // Only if that loses nothing: parsing rounds a large number.
  const isPlainJson = typeof value === "object" && JSON.stringify(value) === result;
  return (
    <section class="outcome">
      <h2>
        Result <Badge state={state} /> <span class="note">{facts(duration)}</span>
      </h2>
      {state === "waiting" ? (
        <a href={linkTo({ page: "runs", item: id })}>Answer its question</a>
      ) : (
        <pre>{isPlainJson ? JSON.stringify(value, null, 2) : result}</pre>
      )}
    </section>
  );
}
