// What the server sends and the page draws.
import type { FileDiff, FileStatus, StopReason, Usage } from "../../core/event.js";
import type { Arguments } from "../../core/message.js";
import type { Schema } from "../../core/schema.js";
import type { CallTrace, ReplyTrace } from "../../core/trace.js";
import type { FoundSession } from "../../host/store/session-info.js";
import type { Settings } from "../../settings/settings.js";

export type { RunQuestion, RunRecord, RunSummary, StepRecord } from "../../core/run.js";
export type { LiveBrowser as BrowserView, Profile as ProfileView } from "../../features/browser/index.js";
export type { Job as JobView } from "../../host/shell/types.js";

export type BrowserConfigView = Omit<Settings["browser"], "cdp_url">;

export interface PlaceView {
  folder: string;
  agent: string;
  mode: string;
}

export interface SessionView extends Omit<FoundSession, "workspace"> {
  /** Where it ran, unless that is the dashboard's own folder. */
  folder?: string;
  isRunning: boolean;
}

export interface SessionsView {
  sessions: SessionView[];
  hasMore: boolean;
}

export interface TimelineView {
  turns: TurnView[];
  hasEarlier: boolean;
}

export interface SessionPageView extends Pick<SessionView, "title" | "folder"> {
  turns: TurnView[];
  total: number;
  /** What was searched for. If any turns fit it, `turns` are of those alone. */
  search: string;
  fitting: number;
  /** The number of the oldest of `turns`, from 1, and the one to ask for to get more. */
  first?: number;
  earlier?: number;
}

export interface ChangesView {
  files: ChangeView[];
  /** What may have changed besides. */
  gaps: string[];
}

/** Its `diff` is empty unless it was asked for alone. A file that undo no longer keeps has no status. */
export interface ChangeView extends FileDiff {
  status?: FileStatus;
  notes: string[];
}

/** A turn from a store of the first format has no model, state or usage. */
export interface TurnView {
  /** What undo calls it. */
  id?: string;
  prompt: string;
  at: number;
  duration: number;
  model?: string;
  state?: StopReason | "running" | "interrupted";
  error?: string;
  usage?: Usage;
  /** The files that it changed. Until it ends, those that its calls have named. */
  paths?: string[];
  /** How many there are, once it has ended. The page is sent only the first few. */
  pathCount?: number;
  undo?: "done" | "halfway" | "undone";
  steps: (ReplyView | AsideView)[];
  /** How many steps before those were left out. */
  skipped?: number;
}

export interface ReplyView extends Partial<ReplyTrace> {
  kind: "reply";
  text: string;
  reasoning?: string;
  calls: CallView[];
}

/** What the user typed during the turn, or the summary that compaction wrote. */
export interface AsideView {
  kind: "steering" | "summary";
  text: string;
}

export interface CallView extends Partial<Omit<CallTrace, "tool">> {
  id: string;
  name: string;
  arguments: Arguments;
  state: "waiting" | "running" | "done" | "failed" | "interrupted";
  result?: string;
  subagent?: TurnView;
}

export interface WorkflowView {
  /** Its tool's. */
  name: string;
  kind: "workflow" | "agency" | "component" | "broken";
  description?: string;
  file: string;
  /** Its form's fields. */
  parameters: Schema;
  errors: string[];
  graphs: GraphView[];
  run?: RunView;
}

export interface GraphView {
  /** Set on an agency's inner agents. */
  agent?: string;
  /** Each after those that it requires. */
  resources: { id: string; action: string; requires: string[] }[];
}

export interface RunView {
  state: "running" | "waiting" | "done" | "failed" | "cancelled";
  /** Those that have started. */
  resources: ResourceView[];
  question?: { number: number; text: string; preview?: string; scope?: string; options: string[] };
  result?: string;
  duration?: number;
  /** The durable run that waits. */
  id?: string;
}

export interface ResourceView {
  id: string;
  agent?: string;
  state: RunView["state"] | "skipped";
  startedAt: number;
  duration?: number;
  error?: string;
}

export interface LogView {
  stdout: string;
  stderr: string;
}

/** A fact of memory, or a KV entry. */
export interface EntryView {
  key: string;
  value: string;
  updatedAt: number;
  expiresAt?: number | null;
}

export interface EntriesView {
  entries: EntryView[];
  hasMore: boolean;
}
