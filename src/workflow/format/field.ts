import type { Node } from "../../expr/tree.js";
import { memberOf } from "../../expr/values.js";

/** `fatal` keeps a definition from loading. With an `error` it loads, and fails if a run gets there. */
export type Severity = "fatal" | "error" | "warning";

export interface Fault {
  severity: Severity;
  file: string;
  line: number;
  /** What is wrong, then what to do about it. */
  message: string;
}

export function formatFault({ file, line, severity, message }: Fault): string {
  return `${file}:${line}: ${severity === "warning" ? "warning" : "error"}: ${message}`;
}

/** Adds a fatal fault that no field can report. */
export function refuse(file: string, message: string, { faults }: { faults: Fault[] }, line = 1): undefined {
  faults.push({ severity: "fatal", file, line, message });
}

export type Path = (string | number)[];

/** A parsed file. */
export interface YamlSource {
  file: string;
  faults: Fault[];
  /** The line of the value at a path, or else of the nearest one above it. */
  lineOf(path: Path): number;
  /** A scalar as it was typed: `1.0`, where its value is 1. */
  spellingOf(path: Path): string | undefined;
}

/** A value of a YAML file that knows where it stands. A key that is absent is a field whose value is null. */
export class Field {
  constructor(
    readonly value: unknown,
    readonly source: YamlSource,
    readonly path: Path = [],
    /** Shared with every field below this one. */
    readonly findings: Findings = { expressions: [], references: [], kinds: [], itemSources: [] },
  ) {}

  /** The field under a key, or under several keys in turn. */
  at(...keys: Path): Field {
    return new Field(keys.reduce<unknown>(memberOf, this.value), this.source, [...this.path, ...keys], this.findings);
  }

  has(...keys: Path): boolean {
    return this.at(...keys).value !== null;
  }

  /** The items of the list that is here, or under these keys. */
  items(...keys: Path): Field[] {
    const list = this.at(...keys);
    return Array.isArray(list.value) ? list.value.map((_, index) => list.at(index)) : [];
  }

  entries(): [string, Field][] {
    return Object.keys(this.value ?? {}).map((key) => [key, this.at(key)]);
  }

  /** The same field, with findings of its own. */
  apart(): Field {
    return new Field(this.value, this.source, this.path);
  }

  report(severity: Severity, message: string): void {
    const { file, faults } = this.source;
    faults.push({ severity, file, line: this.source.lineOf(this.path), message });
  }
}

/** What compiling a resource found in it. */
export interface Findings {
  expressions: Node[];
  /** The expressions that give its items. */
  itemSources: Node[];
  /** Those of its action and its steps. */
  kinds: { key: string; timeout?: object; isUnwatched?: boolean }[];
  /** Names that can be checked only once everything is loaded. */
  references: { to: "component" | "agent"; field: Field }[];
}
