import { defineTool, type Tool } from "../../core/tool.js";
import { type Driver, TARGET, TARGET_SYNONYMS } from "./shared.js";

export function browserUpload({ traits, drive }: Driver): Tool {
  return defineTool({
    ...traits,
    name: "browser_upload",
    description: "Give files to a file input of the browser page, or to the button that asks for them.",
    parameters: {
      type: "object",
      properties: { target: TARGET, paths: { type: "array", items: { type: "string" }, minItems: 1 } },
      required: ["target", "paths"],
    },
    aliases: ["browser_file_upload"],
    synonyms: { target: TARGET_SYNONYMS, paths: ["path", "file", "files", "file_path"] },
    access: ({ paths }) => ({ reads: paths }),

    run: ({ target, paths }, call) =>
      drive(call, async ({ session, actions, find }) => {
        const input = await find(target, { mayBeHidden: true });
        await actions.settled(session, () => actions.upload(session, input, paths, call));
        return `Attached ${paths.join(", ")}.`;
      }),
  });
}
