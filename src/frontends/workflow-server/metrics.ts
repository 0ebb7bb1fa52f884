// The server's counts, in Prometheus' text format.

import type { RunSummary } from "../../features/runs/index.js";

const BUCKETS = [0.005, 0.025, 0.1, 0.5, 2.5, 10, 60, 600, Infinity];

export interface Metrics {
  countRun(run: RunSummary): void;
  countRefusal(status: number): void;
  /** `open` counts the durable runs that have not ended, by state. */
  render(running: number, open: Map<string, number>): string;
}

export function createMetrics(workflow: string): Metrics {
  const runs = new Map(["done", "failed", "cancelled"].map((status) => [status, 0]));
  const refusals = new Map<number, number>();
  const times = new Map(BUCKETS.map((bound) => [bound, 0]));
  let [seconds, handled] = [0, 0];
  const raise = <Key>(counts: Map<Key, number>, key: Key): void => void counts.set(key, (counts.get(key) ?? 0) + 1);
  const sample = (name: string, value: number, label = ""): string =>
    `handloom_${name}{workflow="${workflow.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"${label}} ${value}\n`;
  const head = (name: string, type: string, help: string): string =>
    `# HELP handloom_${name} ${help}\n# TYPE handloom_${name} ${type}\n`;

  function family(name: string, help: string, values: number | Map<unknown, number>, label?: string): string {
    const samples =
      typeof values === "number"
        ? [sample(name, values)]
        : [...values].map(([key, value]) => sample(name, value, `,${label}="${key}"`));
    return head(name, name.endsWith("_total") ? "counter" : "gauge", help) + samples.join("");
  }

  function histogram(name: string): string {
    let count = 0;
    const buckets = [...times].map(([bound, inside]) => {
      count += inside;
      return sample(`${name}_bucket`, count, `,le="${bound === Infinity ? "+Inf" : bound}"`);
    });
    return [
      head(name, "histogram", "How long runs took."),
      ...buckets,
      sample(`${name}_sum`, seconds),
      sample(`${name}_count`, count),
    ].join("");
  }

  return {
    countRun({ status, duration_ms = 0, handled: own = 0 }) {
      if (!runs.has(status)) return;
      raise(runs, status);
      raise(times, BUCKETS.find((bound) => duration_ms <= bound * 1000) as number);
      seconds += duration_ms / 1000;
      handled += own;
    },
    countRefusal: (status) => raise(refusals, status),
    render: (running, open) =>
      [
        family("runs_total", "Runs that this process ended.", runs, "status"),
        family("handled_failures_total", "Failures that the workflow dealt with itself.", handled),
        histogram("run_duration_seconds"),
        family("refusals_total", "Requests that were turned down before a run.", refusals, "code"),
        family("requests_running", "Requests that hold a slot.", running),
        family("durable_runs", "Durable runs that have not ended.", open, "state"),
        family("resident_memory_bytes", "This process's memory.", process.memoryUsage.rss()),
      ].join(""),
  };
}
