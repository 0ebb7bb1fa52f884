// What the engine needs of whoever keeps a run.

export type StoreName = "memory" | "session" | "item" | "loop";

/** A value that a step left in a store. */
export type StoreWrite = [store: StoreName, key: string, value: unknown];

export interface StepOutcome {
  /** Undefined for a step that was skipped. */
  output?: unknown;
  writes?: StoreWrite[];
  /** A failure that the workflow dealt with. */
  handled?: string;
}

export interface Decision {
  isApproved: boolean;
  note?: string;
  at: number;
}

export interface Journal {
  /** The run's id. */
  id: string;
  /** Does the work, unless an earlier try of the run finished it. `input` is only for the record. */
  step(key: string, input: unknown, work: () => Promise<StepOutcome>): Promise<StepOutcome>;
  /** Present in a run that outlives its process. */
  durable?: {
    hasBegun(key: string): boolean;
    /** The place of a step among those that an earlier try finished. */
    rankOf(key: string): number | undefined;
    /** Rejects with `Parked` until a person has decided. Undefined means that nobody did in time. */
    decide(key: string, question: { text: string; preview?: string }, ms?: number): Promise<Decision | undefined>;
  };
}
