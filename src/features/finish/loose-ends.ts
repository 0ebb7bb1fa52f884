import { type AgentEvent, lines, nameSome, type PlanItem, type Turn } from "../../core/index.js";
import type { FeatureContext } from "../feature.js";

const CODE =
  /\.([cm]?[jt]sx?|py|go|rs|java|kts?|scala|swift|[ch](pp|xx)?|cc|cs|fs|rb|php|pl|lua|dart|exs?|erl|hs|ml|clj|zig|jl|r|vue|svelte|(ba|z)?sh)$/i;

interface Work {
  /** The code that was edited since anything last ran. */
  unchecked: Set<string>;
  plan: PlanItem[];
  wasReminded: boolean;
}

export interface LooseEnds {
  onEvent(event: AgentEvent, turn: Turn): void;
  /** The reminder, at most once in a turn. */
  take(turn: Turn): string | undefined;
}

/** Notices a turn that edited code and ran nothing since, or left its plan open. */
export function remindOfLooseEnds({ host, registry }: FeatureContext): LooseEnds {
  const turns = new WeakMap<Turn, Work>();
  return {
    onEvent(event, turn) {
      if (event.type !== "tool_end") return;
      const work = turns.get(turn) ?? { unchecked: new Set(), plan: [], wasReminded: false };
      turns.set(turn, work);
      const { diffs, plan, denied } = event.details;
      if (Array.isArray(plan) && event.task === undefined) work.plan = plan;
      if (Array.isArray(diffs)) {
        for (const path of diffs.map((each) => each?.path)) if (CODE.test(path)) work.unchecked.add(path);
      } else if (work.unchecked.size > 0) {
        const tool = registry.find(event.name)?.tool;
        // After a refusal there is no point in asking for another try.
        if (tool?.clearance === "exec" && (denied || !tool.annotations?.unwatched)) work.unchecked.clear();
      }
    },
    take(turn) {
      const work = turns.get(turn);
      if (!work || work.wasReminded || host.mode() === "plan" || turn.model?.isSmall) return undefined;
      // The user's check is about to run, and without a shell nothing can.
      const isUnchecked = work.unchecked.size > 0 && !host.settings.agent.until && registry.find("bash_exec");
      const open = work.plan.filter(({ state }) => state !== "done").map(({ text }) => text);
      const text = lines(
        isUnchecked &&
          `You edited ${nameSome([...work.unchecked], 5)} and ran nothing since. Run what checks it, if anything can.`,
        open.length > 0 && `Your plan still has open steps: ${nameSome(open, 5)}. Finish them, or say why not.`,
      );
      work.wasReminded = text !== "";
      return text && `${text}\nThen give your whole answer again.`;
    },
  };
}
