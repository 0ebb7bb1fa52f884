import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { SessionView, TimelineView } from "../../views.js";
import { usePolled } from "../api.js";
import { formatTime } from "../format.js";
import { Empty, Failure, type PageProps } from "../parts/bits.js";
import { Split } from "../parts/split.js";
import { Turn } from "../parts/turn.js";

const TURNS_AT_ONCE = 10;
const FIRST_STEPS = 50;

export function Sessions({ item }: PageProps): JSX.Element {
  const polled = usePolled<SessionView[]>("sessions");
  if (!polled.data) return <Failure of={polled} />;
  // A running one is preferred by its place among the ids, or two that run together would take turns on screen.
  const [running] = polled.data.flatMap(({ id, isRunning }) => (isRunning ? id : [])).sort();
  const chosen = item || running || polled.data[0]?.id;
  if (!chosen) {
    return (
      <Empty title="No sessions in this folder yet" example={'handloom -p "What does this project do?"'}>
        Start an agent here, in another terminal. Its calls appear as they happen.
      </Empty>
    );
  }
  const rows = polled.data.map(({ id, title, updatedAt, isRunning }) => {
    return { id, title: title || id, note: formatTime(updatedAt), state: isRunning ? "running" : undefined };
  });
  return (
    <Split page="sessions" rows={rows} chosen={chosen}>
      <Timeline id={chosen} />
    </Split>
  );
}

function Timeline({ id }: { id: string }): JSX.Element {
  const [count, setCount] = useState(TURNS_AT_ONCE);
  const [steps, setSteps] = useState(FIRST_STEPS);
  const polled = usePolled<TimelineView>(`sessions/${id}?turns=${count}&steps=${steps}`);
  if (!polled.data) return <Failure of={polled} />;
  return (
    <>
      <header class="heading">
        <h1>Session {id}</h1>
        <p class="note">
          Newest turn first. To go on with it: <code>handloom --resume {id}</code>
        </p>
      </header>
      {polled.data.turns.toReversed().map((turn) => (
        <Turn key={turn.at} turn={turn} onEarlier={() => setSteps(steps * 2)} />
      ))}
      {polled.data.hasEarlier && (
        <button type="button" onClick={() => setCount(count + TURNS_AT_ONCE)}>
          Show earlier turns
        </button>
      )}
    </>
  );
}
