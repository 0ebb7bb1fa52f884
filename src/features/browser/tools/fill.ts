import type { Locator } from "playwright-core";
import { defineTool, objectOf, type Tool, ToolError, withScheme } from "../../../core/index.js";
import type { Settings } from "../../../settings/settings.js";
import { guardPassword, isPasswordField } from "../actions.js";
import { type Driver, TARGET, TARGET_SYNONYMS } from "./shared.js";

/** By the field's type. */
const BETTER_TOOLS: Record<string, string> = {
  "select-one": "browser_select",
  "select-multiple": "browser_select",
  checkbox: "browser_click",
  radio: "browser_click",
  file: "browser_upload",
};

export function browserFill({ host, traits, drive }: Driver): Tool {
  const { accounts } = host.settings.identity;
  const names = Object.keys(accounts);
  return defineTool({
    ...traits,
    name: "browser_fill",
    description: "Replace the text of a browser field. `submit` presses Enter.",
    parameters: objectOf(["target"], {
      target: TARGET,
      value: { type: "string" },
      ...(names.length > 0 && {
        account: {
          type: "string",
          description: `In place of value, the username or password of: ${names.join(", ")}`,
        },
      }),
      submit: { type: "boolean" },
    }),
    aliases: ["browser_type"],
    synonyms: { target: TARGET_SYNONYMS, value: ["text", "content", "input"] },

    run: ({ target, value, account, submit }, call) =>
      drive(call, async ({ session, settled, find, show }) => {
        const field = await find(target);
        const text = account ? await loginFor(field, String(account), accounts) : value;
        if (text === undefined) throw new ToolError('Give the text as value, or "" to empty the field.');
        const type: string | undefined = await field.evaluate((element) => (element.control ?? element).type);
        const better = BETTER_TOOLS[type ?? ""];
        if (better) throw new ToolError(`${target} takes no text. Use ${better}.`);
        await guardPassword(session, field, text);
        await field.fill(text, { signal: call.signal });
        if (!submit) return `Filled ${target}.`;
        await settled(() => field.press("Enter", { signal: call.signal }));
        return show();
      }),
  });
}

/** The model never sees a password, and no page can talk it into typing one on another site. */
async function loginFor(field: Locator, name: string, accounts: Settings["identity"]["accounts"]): Promise<string> {
  const { url, username = "", password = "" } = accounts[name] ?? {};
  const address = url ? withScheme({ url }).url : "";
  if (!URL.canParse(address)) throw new ToolError(`[identity.accounts] has no account ${name} with a url.`);
  const { origin } = new URL(address);
  // The browser says where the field is, since a page's own script could lie.
  const frame = await (await field.elementHandle())?.ownerFrame();
  if (!frame?.url().startsWith(`${origin}/`))
    throw new ToolError(`The account ${name} is filled in only on ${origin}.`);
  return (await isPasswordField(field)) ? password : username;
}
