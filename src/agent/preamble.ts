// Backends cache a request by its start, so a changed tool or instruction has the whole history billed again.

import type { Dispatcher, ModelRequest, ToolSpec, Turn, TurnHandlers } from "../core/index.js";
import { describeTool, lines, summarise, TOOL_CALL } from "../core/index.js";
import type { Conversation } from "./conversation.js";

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
  /** What the model knows, after the updates in its history. */
  told?: Contents;
}

export interface PreambleParts {
  conversation: Conversation;
  dispatcher: Dispatcher;
  /** The system prompt, as it would be for a new session. */
  sections: string[];
  toolSet?(): string;
}

export interface PreambleKeeper extends TurnHandlers {
  current(turn: Turn): Promise<Preamble>;
}

/** Freezes the preamble at a session's first request. What changes later reaches the model as a message. */
export function keepPreamble({ conversation, dispatcher, sections, toolSet }: PreambleParts): PreambleKeeper {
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
      const contents = frozen && !isOutdated ? frozen : { sections, tools: await dispatcher.advertised(turn) };
      return { system: contents.sections.join("\n\n"), tools: contents.tools };
    },

    async remind(turn, { prompt, isFresh }) {
      const now = { sections, tools: await dispatcher.advertised(turn) };
      const saved = record.value;
      const freeze = (): undefined => keep({ madeFor: purposeOf(turn), frozen: now });
      if (!saved || (prompt !== undefined && saved.madeFor !== purposeOf(turn))) return freeze();

      if (isFresh) compared = new WeakSet();
      if (prompt === undefined && now.tools.every((tool) => compared.has(tool))) return undefined;
      for (const tool of now.tools) compared.add(tool);

      const told = (!isFresh && saved.told) || saved.frozen;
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
