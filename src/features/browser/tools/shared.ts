import type { Locator, Page } from "playwright-core";
import type { XStatic } from "typebox/schema";
import { type Call, defineTool, type ObjectSchema, type Tool, type ToolOutput } from "../../../core/index.js";
import type { Host } from "../../../host/host.js";
import type { BrowserSession } from "../session.js";

export const TARGET = { type: "string", minLength: 1, description: "A ref such as e5, visible text or CSS" } as const;
export const TARGET_SYNONYMS = ["ref", "selector", "element", "locator", "field", "label", "id"];
export const START_INDEX = { type: "integer", minimum: 0 } as const;
export const START_SYNONYMS = ["offset", "start"];

/** The agent's browser, as one call sees it. */
export interface View {
  session: BrowserSession;
  page: Page;
  call: Call;
  /** Acts, and then gives the requests and downloads that this began a short time to end. */
  settled<Value>(act: () => Promise<Value>): Promise<Value>;
  find(target: string, options?: { mayBeHidden: boolean }): Promise<Locator>;
  /** The current page's title, address and snapshot. */
  show(from?: number): Promise<string>;
  /** One page of a long text, with secrets masked. */
  pageOf(text: string, from: number | undefined, tool: string): string;
}

/** What the tools of this family are made from. */
export interface Driver {
  host: Host;
  /** What they have in common. They are advertised once there is a page to use them on. */
  traits: { clearance: "exec"; annotations: { openWorld: true; unwatched: true }; advertised(): boolean };
  drive(call: Call, work: (view: View) => Promise<string | ToolOutput>): Promise<ToolOutput>;
  isOpen(): boolean;
  downloading(): string[];
  close(): Promise<void>;
}

interface PageTool<Schema extends ObjectSchema> extends Omit<Tool<XStatic<Schema>>, "clearance" | "run"> {
  parameters: Schema;
  run(args: XStatic<Schema>, view: View): Promise<string | ToolOutput>;
}

/** A tool whose whole run has the browser to itself. */
export function pageTool<const Schema extends ObjectSchema>(tool: PageTool<Schema>): (driver: Driver) => Tool {
  return ({ traits, drive }) =>
    defineTool<Schema>({ ...traits, ...tool, run: (args, call) => drive(call, (view) => tool.run(args, view)) });
}
