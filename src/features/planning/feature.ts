import { defineTool, lines, objectOf, type Tool, ToolError } from "../../core/index.js";
import type { Feature, FeatureContext } from "../feature.js";

const PLANNING = "Plan mode: change nothing yet. Read, and run what helps; the workspace is read-only.";
const APPROVAL = /^(?:approve|yes|y)[ \t]*(?:\n(.*))?$/is;

/** How the model puts a plan to the user. The gate and the sandbox see to it that nothing changes until then. */
export const planning: Feature = (context) => ({
  tools: [proposePlan(context)],
  remind({ ask }, { prompt, isFresh }) {
    if (context.host.mode() !== "plan" || (prompt === undefined && !isFresh)) return undefined;
    return `${PLANNING} If the task needs changes, ${ask ? "call propose_plan" : "give your plan as the answer"}.`;
  },
});

const proposePlan = (context: FeatureContext): Tool =>
  defineTool({
    name: "propose_plan",
    description: "Put your plan to the user. Once they approve it, plan mode ends and you carry it out.",
    parameters: objectOf(["plan"], {
      plan: { type: "string", minLength: 1, description: "Markdown: what changes in which files, and how to check it" },
    }),
    aliases: ["exit_plan_mode", "submit_plan"],
    synonyms: { plan: ["text", "content", "markdown"] },
    clearance: "none",
    annotations: { loopOnly: true, mainAgentOnly: true },
    lean: true,
    get available() {
      return context.host.mode() === "plan";
    },
    advertised: (turn) => turn.ask !== undefined,

    async run({ plan }, call) {
      const question = `Go ahead with this plan, in the mode ${context.workMode}?`;
      const answer = (await call.ask(question, ["approve", "refuse"], { plan }))?.trim();
      if (answer === undefined) throw new ToolError("Nobody is there to approve it. Give the plan as your answer.");
      const approval = APPROVAL.exec(answer);
      if (!approval) {
        const next = /^(refuse|no|n|)$/i.test(answer) ? "Ask what should change." : `They said: ${answer}`;
        return { text: `The user refused the plan, so plan mode goes on. ${next}`, details: { status: "refused" } };
      }
      context.setMode(context.workMode);
      const [mode, edited] = [context.host.mode(), approval[1]?.trim()];
      if (mode === "plan") throw new ToolError("This agent cannot leave plan mode. Give the plan as your answer.");
      const verdict = `The user ${edited ? "edited and " : ""}approved the plan. The mode is now ${mode}. Carry it out:`;
      // With the plan itself, so that compaction keeps it.
      return { text: lines(verdict, edited || plan), lasting: true, details: { status: "approved", mode } };
    },
  });
