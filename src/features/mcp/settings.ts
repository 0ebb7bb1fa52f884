import { SECOND } from "../../core/index.js";
import type { Loaded, Sections } from "../../settings/fields.js";
import { duration, flag, flagOrTexts, named, strings, table, text, texts } from "../../settings/fields.js";

const mcpServer = table({
  command: text("A program that speaks MCP on stdio."),
  args: texts("Its arguments."),
  cwd: text("The folder that it starts in. The default is the working folder."),
  env: strings("Variables for it."),
  url: text("A Streamable HTTP endpoint, in place of a command."),
  headers: strings("Headers for every request."),
  sandbox: flag("Whether it runs in the sandbox. The default is yes if its code is in the workspace."),
  oauth: table({
    client_id: text("A client that is registered with its authorization server."),
    client_secret: text("That client's secret, if it has one."),
    client_metadata_url: text("The https address of a client metadata document, in place of a client_id."),
    redirect_url: text("The address on this machine that is registered for the client."),
    scope: text("The scopes to ask for, in place of those that the server names."),
  }),
  enabled: flag("Whether the server is used.", true),
  tools: texts("The only tools to take from it; empty is all."),
  idempotent: flagOrTexts("Whether identical calls in a turn run once: true, or the names of such tools."),
  timeout: duration("The wait for it to connect.", 10 * SECOND),
});

export type McpServerSettings = Loaded<typeof mcpServer>;

export const mcpSettings = { mcp: table({ servers: named(mcpServer) }) };

declare module "../../settings/settings.js" {
  interface Settings extends Sections<typeof mcpSettings> {}
}
