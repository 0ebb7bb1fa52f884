import type { JSX } from "preact";
import { summarise } from "../../../../core/text.js";
import type { GraphView, ResourceView, RunView } from "../../views.js";
import { facts } from "../format.js";
import { Alert } from "./bits.js";
import { BOX, type Layout, layOut } from "./layout.js";

export function Graph({ graph: { agent, resources }, run }: { graph: GraphView; run?: RunView }): JSX.Element {
  const { width, height, boxes, lines } = layOut(resources);
  const started = run?.resources.filter((each) => each.agent === agent) ?? [];
  const progressOf = (id: string): ResourceView | undefined => started.find((each) => each.id === id);
  const unstarted = run && (run.state === "running" ? "waiting" : "not run");
  return (
    <figure class="graph">
      {agent && <figcaption>Agent {agent}</figcaption>}
      <div class="canvas">
        <svg
          viewBox={`0 0 ${width} ${height}`}
          width={width}
          style={{ minWidth: `${width * 0.7}px` }}
          aria-label="Resources"
        >
          {lines.map(({ from, path }) => (
            <path key={path} d={path} data-state={progressOf(from)?.state} />
          ))}
          {boxes.map((box) => (
            <Box key={box.id} box={box} state={progressOf(box.id)?.state ?? unstarted} progress={progressOf(box.id)} />
          ))}
        </svg>
      </div>
      {started.map(({ id, error }) => (
        <Alert key={id} text={error && `${id}: ${error}`} />
      ))}
    </figure>
  );
}

function Box(props: { box: Layout["boxes"][number]; state?: string; progress?: ResourceView }): JSX.Element {
  const { box, state, progress } = props;
  const time = progress && (progress.duration ?? Math.max(Date.now() - progress.startedAt, 0));
  return (
    <g transform={`translate(${box.x} ${box.y})`} data-resource={box.id} data-state={state}>
      <title>{facts(box.id, box.action, box.requires.length > 0 && `after ${box.requires.join(", ")}`)}</title>
      <rect width={BOX.width} height={BOX.height} rx="9" />
      <circle cx="16" cy="19" r="4" />
      <text x="28" y="23" class="name">
        {summarise(box.id, 18)}
      </text>
      <text x="28" y="40">
        {state ? facts(state, state !== "skipped" && time) : box.action}
      </text>
    </g>
  );
}
