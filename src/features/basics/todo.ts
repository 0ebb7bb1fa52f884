import {
  type Arguments,
  defineTool,
  foldName,
  isRecord,
  objectOf,
  type PlanItem,
  type Tool,
} from "../../core/index.js";
import type { Host } from "../../host/host.js";
import type { Store } from "../../host/store/store.js";

const STATES: Record<string, PlanItem["state"]> = {
  completed: "done",
  complete: "done",
  todo: "pending",
  notstarted: "pending",
  doing: "in_progress",
  inprogress: "in_progress",
  pending: "pending",
  done: "done",
};

export async function planOf(store: Store, session: string): Promise<PlanItem[]> {
  return (await store.records<PlanItem[]>("plan").get(session, "items")) ?? [];
}

export const todo = ({ store, secrets }: Host): Tool =>
  defineTool({
    name: "todo",
    description: "Keep a plan for a task of several steps. Each call replaces the list.",
    parameters: objectOf(["items"], {
      items: {
        type: "array",
        maxItems: 32,
        items: objectOf(["text"], {
          text: { type: "string", maxLength: 200 },
          state: { type: "string", enum: ["pending", "in_progress", "done"] },
          confidence: { type: "integer", minimum: 0, maximum: 100 },
        }),
      },
    }),
    aliases: ["todo_write", "update_plan", "plan"],
    synonyms: { items: ["todos", "tasks", "plan", "steps"] },
    reshape: (args) => (Array.isArray(args.items) ? { items: args.items.map(asItem) } : args),
    clearance: "none",
    annotations: { loopOnly: true },
    advertised: true,

    async run({ items }, { turn }) {
      const before = await planOf(store, turn.session);
      const plan = items.map((item): PlanItem => ({ ...item, state: item.state ?? "pending" }));
      await store.records<PlanItem[]>("plan").set(turn.session, "items", secrets.redactDeep(plan));
      const doubts = plan
        .filter(
          ({ text, confidence = 0 }) =>
            confidence >= 90 && (before.find((old) => old.text === text)?.confidence ?? 100) <= 40,
        )
        .map(({ text }) => ` Confidence in "${text}" jumped: check that something you ran backs it.`);
      const done = plan.filter(({ state }) => state === "done").length;
      return { text: `Plan saved: ${done} of ${plan.length} done.${doubts.join("")}`, details: { plan } };
    },
  });

/** Other agents' plan tools name an item's fields differently, and small models send bare strings. */
function asItem(item: unknown): Arguments {
  if (!isRecord(item)) return { text: item };
  const state = item.state ?? item.status;
  return {
    text: item.text ?? item.content ?? item.step ?? item.title,
    state: STATES[foldName(String(state))] ?? state,
    confidence: item.confidence,
  };
}
