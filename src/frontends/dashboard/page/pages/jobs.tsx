import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { JobView, LogView } from "../../views.js";
import { usePolled } from "../api.js";
import { facts } from "../format.js";
import { Badge, Empty, Failure, Missing, type PageProps } from "../parts/bits.js";
import { Split } from "../parts/split.js";
import { useChosen } from "../place.js";

export function Jobs({ item }: PageProps): JSX.Element {
  const polled = usePolled<JobView[]>("jobs");
  const chosen = useChosen("jobs", item, polled.data?.[0]?.id.toString());
  if (!polled.data) return <Failure of={polled} />;
  const job = polled.data.find(({ id }) => String(id) === chosen);
  if (!chosen) {
    return (
      <Empty
        title="No jobs in this folder"
        example={`handloom call bash_exec '{"command": "npm test", "background": true}'`}
      >
        A command becomes a job when an agent runs it in the background. Its output appears here as it is written.
      </Empty>
    );
  }
  const rows = polled.data.map(({ id, command, state, elapsedMs }) => {
    return { id: String(id), title: command, note: facts(`job ${id}`, elapsedMs), state };
  });
  return (
    <Split page="jobs" rows={rows} chosen={chosen}>
      {job ? <Job job={job} /> : <Missing kind="job" id={chosen} />}
    </Split>
  );
}

function Job({ job: { id, command, state, elapsedMs, code, stopped } }: { job: JobView }): JSX.Element {
  const polled = usePolled<LogView>(`jobs/${id}/log`);
  const log = polled.data;
  return (
    <>
      <header class="heading">
        <h1>
          Job {id} <Badge state={state} />
        </h1>
        <p class="note">{facts(elapsedMs, code !== undefined && `exit code ${code}`, stopped)}</p>
      </header>
      <pre class="command">{command}</pre>
      <Failure of={polled} />
      {log?.stdout && <Log name="stdout" text={log.stdout} />}
      {log?.stderr && <Log name="stderr" text={log.stderr} />}
      {log && !log.stdout && !log.stderr && <p class="note">It has printed nothing.</p>}
    </>
  );
}

/** Follows the end of the text, unless the reader has scrolled away from it. */
function Log({ name, text }: { name: string; text: string }): JSX.Element {
  const box = useRef<HTMLPreElement>(null);
  const { scrollTop = 0, clientHeight = 0, scrollHeight = 0 } = box.current ?? {};
  const wasAtEnd = scrollTop + clientHeight >= scrollHeight - 4;
  useLayoutEffect(() => {
    if (wasAtEnd) box.current?.scrollTo(0, box.current.scrollHeight);
  });
  return (
    <figure class="log">
      <figcaption>{name}</figcaption>
      <pre ref={box}>{text}</pre>
    </figure>
  );
}
