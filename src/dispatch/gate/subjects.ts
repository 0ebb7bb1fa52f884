import {
  type Access,
  coversDomain,
  matchesWildcard,
  type Rule,
  type SubjectKind,
  type Tool,
} from "../../core/index.js";
import type { Paths } from "../../host/files/paths.js";
import type { Host } from "../../host/host.js";
import type { Analysis } from "../../host/shell/analysis/analyse.js";
import { analyseIn } from "../../host/shell/analysis/in-workspace.js";
import { means } from "../registry.js";
import { type Needs, needsOf } from "./needs.js";

/** One thing that a call touches. Rules and grants speak about these one at a time. */
export interface Subject {
  kind: SubjectKind;
  /** A resolved path, one simple command, or a host name. */
  text: string;
  /** Other spellings of a command, which can deny it but never allow it. */
  forms?: string[];
  /** A command that only reads, or a path that is covered by the verdict on its command. */
  isIncidental?: boolean;
  /** A command whose program is not known before it runs. */
  isOpaque?: boolean;
  /** A command's program and arguments. */
  argv?: string[];
}

export interface Footprint extends Needs {
  subjects: Subject[];
  command?: string;
  /** Why the call asks in every mode. */
  alarm?: string;
  /** Why the sandbox cannot hold it. */
  unconfined?: string;
  /** It is a command, and known only to read. */
  onlyReads: boolean;
}

export async function footprintOf(access: Access, host: Host): Promise<Footprint> {
  const { paths } = host;
  const files = (kind: "read" | "write", names: string[] = []): Subject[] =>
    names.map((name) => ({ kind, text: paths.resolve(name) }));
  const subjects = [...files("read", access.reads), ...files("write", access.writes), ...domainOf(access.url)];
  if (!access.command) return { subjects, unconfined: access.unconfined, alarm: access.asks, onlyReads: false };

  const analysis = await analyseIn(host, access.command.text, access.command.cwd);
  const commands = analysis.parts.map(({ text, argv, forms, readOnly, exact }): Subject => {
    return { kind: "command", text, argv, forms, isIncidental: readOnly, isOpaque: !exact };
  });
  const operands = [...files("read", analysis.reads), ...files("write", analysis.writes)];
  return {
    subjects: [
      ...subjects,
      ...commands,
      ...files("write", analysis.redirects),
      ...operands.map((subject) => ({ ...subject, isIncidental: true })),
    ],
    command: access.command.text,
    alarm: alarmOf(analysis),
    unconfined: access.unconfined ?? analysis.unconfined,
    onlyReads: analysis.readOnly,
    ...(await needsOf(analysis, host)),
  };
}

function alarmOf({ hardstop, understood, pastLimit }: Analysis): string | undefined {
  if (hardstop) return `the command amounts to ${hardstop}`;
  return understood
    ? undefined
    : `the command ${pastLimit ?? "cannot be parsed as bash"}, so it is not known to be safe`;
}

function domainOf(url?: string): Subject[] {
  return url && URL.canParse(url) ? [{ kind: "domain", text: new URL(url).hostname.replace(/\.$/, "") }] : [];
}

/** `git push` and `git push *` both match that command, with any arguments or none. `*.x.com` also matches `x.com`. */
export function matches(pattern: string, { kind, text }: Pick<Subject, "kind" | "text">, paths: Paths): boolean {
  if (kind === "command") return matchesWildcard(`${pattern.replace(/ \*$/, "")} *`, `${text} `);
  if (kind === "domain") return coversDomain(pattern.toLowerCase(), text);
  return paths.matches(pattern, text);
}

export function describeSubject({ kind, text }: Subject, paths: Paths): string {
  if (kind === "command") return `running \`${text}\``;
  return kind === "domain" ? `reaching ${text}` : `${kind === "read" ? "reading" : "writing"} ${paths.show(text)}`;
}

/** Finds the deny and ask rules that have a pattern and name a kind's usual tool, whether or not that is in use. */
export function shareRules(rules: Rule[], allTools: () => Tool[]): (kind: SubjectKind) => Rule[] {
  const closing = rules.filter(({ verdict, pattern }) => verdict !== "allow" && pattern);
  const found: Partial<Record<SubjectKind, Rule[]>> = {};
  return (kind) => {
    const usual = (): Tool[] => allTools().filter(({ governs }) => governs === kind);
    found[kind] ??= closing.filter((rule) => usual().some((tool) => means(rule.tool, tool)));
    return found[kind];
  };
}
