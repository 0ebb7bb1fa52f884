import type { JSX } from "preact";
import type { CallTrace } from "../../../../core/trace.js";

const CLASSES: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" };

export function Diff({ path, diff, added, removed }: NonNullable<CallTrace["diffs"]>[number]): JSX.Element {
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
