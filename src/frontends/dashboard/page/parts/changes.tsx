// Changed files, and their diffs. Whole diffs come from undo, and only for the file that is opened.
import type { ComponentChildren, JSX } from "preact";
import type { FileDiff } from "../../../../core/event.js";
import { plural } from "../../../../core/text.js";
import type { ChangesView, ChangeView } from "../../views.js";
import { useFetched } from "../api.js";
import { keep, kept } from "../place.js";
import { Badge, Failure, Fold, setOpen } from "./bits.js";

const FIRST_FILES = 100;
const FIRST_LINES = 1000;
const CLASSES: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk", "…": "hunk" };

/** Whose changes: a session's, or one of its turns'. */
export interface ChangeScope {
  session: string;
  turn?: string;
  /** Differs whenever they may. */
  version: string;
}

const listNameOf = ({ turn = "all" }: ChangeScope): string => `files ${turn}`;

function useChanges(
  { session, turn, version }: ChangeScope,
  path?: string,
): ReturnType<typeof useFetched<ChangesView>> {
  const query = new URLSearchParams({ ...(turn && { turn }), ...(path && { path }) });
  return useFetched<ChangesView>(`sessions/${session}/changes?${query}`, version);
}

export function ChangedFiles({ scope, label }: { scope: ChangeScope; label: ComponentChildren }): JSX.Element {
  return (
    <Fold name={listNameOf(scope)} class="files" label={label}>
      <FileList scope={scope} />
    </Fold>
  );
}

/** Opens the turn's list of files, and goes there. */
export function AllFilesButton({ scope, children }: { scope: ChangeScope; children: ComponentChildren }): JSX.Element {
  function show(): void {
    setOpen(listNameOf(scope), true);
    document.querySelector<HTMLElement>(`[data-name="${listNameOf(scope)}"] > summary`)?.focus();
  }
  return (
    <button type="button" class="more" onClick={show}>
      {children}
    </button>
  );
}

function FileList({ scope }: { scope: ChangeScope }): JSX.Element {
  const fetched = useChanges(scope);
  if (!fetched.data) return <Failure of={fetched} />;
  const { files, gaps } = fetched.data;
  const name = listNameOf(scope);
  return (
    <>
      <Some name={name} items={files} first={FIRST_FILES} noun="file">
        {(some) => some.map((file) => <ChangedFile key={file.path} owner={name} scope={scope} {...file} />)}
      </Some>
      {files.length === 0 && <p class="note">No file is left changed.</p>}
      {gaps.map((gap) => (
        <p key={gap} class="note">
          Not shown: {gap}.
        </p>
      ))}
    </>
  );
}

type FileProps = Pick<ChangeView, "path" | "status"> & { scope: ChangeScope; owner: string; isOfCall?: boolean };

export function ChangedFile({ scope, owner, path, status, isOfCall }: FileProps): JSX.Element {
  const label = (
    <>
      <code>{path}</code>
      {status && <Badge state={status} />}
    </>
  );
  return (
    <Fold name={`${owner} ${path}`} class="file" label={label}>
      {scope.turn || !isOfCall ? (
        <WholeDiff {...{ scope, owner, path, isOfCall }} />
      ) : (
        <p class="note">This turn was saved without its diffs.</p>
      )}
    </Fold>
  );
}

/** Undo keeps a file's story by turn, which may be more than one call's part in it. */
function WholeDiff({ scope, owner, path, isOfCall }: FileProps): JSX.Element {
  const fetched = useChanges(scope, path);
  if (!fetched.data) return <Failure of={fetched} />;
  const file = fetched.data.files.find((each) => each.path === path);
  if (!file) return <p class="note">The turn as a whole left it as it was, or undo no longer keeps it.</p>;
  const notes = [...(isOfCall ? ["over the whole turn"] : []), ...file.notes];
  return (
    <div class="diff">
      <p class="note">
        {file.diff && <Counts {...file} />} {notes.join(" · ") || (!file.diff && "It is empty.")}
      </p>
      <Lines name={`${owner} ${path}`} diff={file.diff} />
    </div>
  );
}

/** An edit's own diff, as it was saved with the call. */
export function SavedDiff({ scope, owner, file }: { scope: ChangeScope; owner: string; file: FileDiff }): JSX.Element {
  const { path, diff } = file;
  const isCut = /(^|\n)… [^\n]*$/.test(diff) && scope.turn !== undefined;
  const wholeName = `whole ${owner} ${path}`;
  if (isCut && kept(wholeName)) {
    return (
      <figure class="diff">
        <figcaption>
          <code>{path}</code>
        </figcaption>
        <WholeDiff {...{ scope, owner, path }} isOfCall />
      </figure>
    );
  }
  return (
    <figure class="diff saved">
      <figcaption>
        <code>{path}</code> <Counts {...file} />
      </figcaption>
      <Lines name={wholeName} diff={diff} />
      {isCut && (
        <button type="button" class="more" onClick={() => keep({ [wholeName]: true })}>
          Show the whole diff
        </button>
      )}
    </figure>
  );
}

function Counts({ added, removed }: FileDiff): JSX.Element {
  return (
    <>
      <span class="added">+{added}</span> <span class="removed">−{removed}</span>
    </>
  );
}

function Lines({ name, diff }: { name: string; diff: string }): JSX.Element | null {
  if (!diff) return null;
  return (
    <Some name={name} items={diff.split("\n")} first={FIRST_LINES} noun="line">
      {(lines) => (
        <pre>
          {lines.map((line, index) => (
            <span key={index} class={CLASSES[line.charAt(0)]}>{`${line}\n`}</span>
          ))}
        </pre>
      )}
    </Some>
  );
}

interface SomeProps<Item> {
  name: string;
  items: Item[];
  first: number;
  noun: string;
  children(some: Item[]): ComponentChildren;
}

/** The start of a long list. Each press shows four times as much, so that no size freezes the page unasked. */
function Some<Item>({ name, items, first, noun, children }: SomeProps<Item>): JSX.Element {
  const count = kept<number>(`count ${name}`) ?? first;
  return (
    <>
      {children(items.slice(0, count))}
      {items.length > count && (
        <button type="button" class="more" onClick={() => keep({ [`count ${name}`]: count * 4 })}>
          Show more ({plural(items.length - count, noun)} left)
        </button>
      )}
    </>
  );
}
