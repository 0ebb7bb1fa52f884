import { undoForUser } from "../../../features/undo/index.js";
import { type Flags, toOptions } from "../flags.js";
import { withRuntime } from "../lifetime.js";
import { print } from "../output.js";

export function run(flags: Flags): Promise<number> {
  return withRuntime(toOptions(flags), async ({ host }) => {
    const { ok, text } = await undoForUser(host);
    print(text);
    return ok ? 0 : 1;
  });
}
