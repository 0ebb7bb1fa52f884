import { addUsage, formatCost, NO_USAGE, type Turn } from "../core/index.js";

/** Has a turn count what is spent on its behalf against `max_cost`. A subagent's turn is a copy, and shares the count. */
export function limitCost(turn: Turn, dollars?: number): Turn {
  if (!dollars) return turn;
  let spent = addUsage(NO_USAGE, { ...NO_USAGE, cost_usd: 0 });
  turn.spend = (usage) => {
    spent = addUsage(spent, usage);
  };
  turn.maxCost = dollars;
  turn.isOverBudget = () => (spent.cost_usd ?? Infinity) >= dollars;
  return turn;
}

export function describeSpent({ maxCost = 0 }: Turn): string {
  return `The turn has spent its budget of ${formatCost(maxCost)}.`;
}
