// Backends cache a request by its start, so a changed tool or instruction has the whole history billed again.

import {
  type Dispatcher,
  describeTool,
  lines,
  type ModelRequest,
  summarise,
  TOOL_CALL,
  type ToolSpec,
  type Turn,
  type TurnHandlers,
} from "../core/index.js";
import type { Host } from "../host/host.js";
import type { Conversation } from "./conversation.js";
import { circumstances, surroundings } from "./instructions.js";

/** Where the facts of the moment go, so that the user's own instructions keep the last word. */
const AFTER_ROLE = 1;

/** What every request of a session starts with. */
export type Preamble = Pick<ModelRequest, "system" | "tools">;

interface Contents {
  sections: string[];
  tools: ToolSpec[];
}

/** Sessions store this. */
interface SavedPreamble {
  /** The model and the tool set that it was made for. */
  madeFor: string;
  frozen: Contents;
  /** The workspace as it was when the preamble was frozen. */
  surroundings?: string;
  /** What the model knows, after the updates in its history. */
  told?: Contents;
}

export interface PreambleParts {
  conversation: Conversation;
  dispatcher: Dispatcher;
  /** The system prompt, as it would be for a new session. */
  sections: string[];
  host: Host;
  toolSet?(): string;
}

export interface PreambleKeeper extends TurnHandlers {
  current(turn: Turn): Promise<Preamble>;
}

/** Freezes the preamble at a session's first request. What changes later reaches the model as a message. */
export function keepPreamble(parts: PreambleParts): PreambleKeeper {
  const { conversation, dispatcher, host, toolSet } = parts;
  const sectionsFor = (turn: Turn): string[] => parts.sections.toSpliced(AFTER_ROLE, 0, circumstances(host, turn));
  const record = conversation.record<SavedPreamble>("preamble");
  let isSaved = true;
  let compared = new WeakSet<ToolSpec>();

  const purposeOf = ({ model }: Turn): string => `${model?.backend}/${model?.name} ${toolSet?.()}`;

  function keep(value: SavedPreamble): undefined {
    record.value = value;
    isSaved = false;
  }

  return {
    async current(turn) {
      const { frozen } = record.value ?? {};
      const isOutdated = !turn.model && !record.value?.madeFor.endsWith(` ${toolSet?.()}`);
      const isFrozen = frozen && !isOutdated;
      const { sections, tools } = isFrozen
        ? frozen
        : { sections: sectionsFor(turn), tools: await dispatcher.advertised(turn) };
      const place = isFrozen ? record.value?.surroundings : surroundings(host, turn);
      return { system: (place ? sections.toSpliced(AFTER_ROLE, 0, place) : sections).join("\n\n"), tools };
    },

    async remind(turn, { prompt, isFresh }) {
      const sections = sectionsFor(turn);
      const now = { sections, tools: await dispatcher.advertised(turn) };
      const saved = record.value;
      const freeze = (): undefined =>
        keep({ madeFor: purposeOf(turn), frozen: now, surroundings: surroundings(host, turn) });
      if (!saved || (prompt !== undefined && saved.madeFor !== purposeOf(turn))) return freeze();

      if (isFresh) compared = new WeakSet();
      const told = (!isFresh && saved.told) || saved.frozen;
      const isAsTold =
        sections[AFTER_ROLE] === told.sections[AFTER_ROLE] && now.tools.every((tool) => compared.has(tool));
      if (prompt === undefined && isAsTold) return undefined;
      for (const tool of now.tools) compared.add(tool);

      const added = now.tools.filter((tool) => !told.tools.some((known) => isSame(known, tool)));
      // With no way to call a tool outside the list, the list has to change.
      if (added.length > 0 && !saved.frozen.tools.some(({ name }) => name === TOOL_CALL)) return freeze();
      const gone = told.tools.filter(({ name }) => !dispatcher.has(name));
      const news = lines(sectionNews(told.sections, sections), toolNews(added, gone));
      const kept = told.tools.filter((tool) => ![...added, ...gone].some(({ name }) => name === tool.name));
      if (news || isFresh) keep({ ...saved, told: { sections, tools: [...kept, ...added] } });
      return news;
    },

    // Not sooner, which would hold up the first request.
    async afterReply() {
      if (!isSaved) await record.save();
      isSaved = true;
    },
  };
}

function isSame(a: ToolSpec, b: ToolSpec): boolean {
  return a === b || (a.name === b.name && JSON.stringify(a) === JSON.stringify(b));
}

function sectionNews(before: string[], now: string[]): string {
  const dropped = before.filter((section) => !now.includes(section));
  const added = now.filter((section) => !before.includes(section));
  return lines(
    ...dropped.map((section) => `This part of your instructions no longer holds: "${summarise(section, 100)}"`),
    added.length > 0 && `Your instructions now include:\n${added.join("\n\n")}`,
  );
}

function toolNews(added: ToolSpec[], gone: ToolSpec[]): string {
  return lines(
    gone.length > 0 && `These tools are gone: ${gone.map(({ name }) => name).join(" ")}`,
    added.length > 0 && `New or changed tools. Use ${TOOL_CALL} for those that are not in your list:`,
    ...added.map(describeTool),
  );
}
