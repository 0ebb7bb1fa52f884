import { expect, test } from "vitest";
import { cli } from "../../../../test/support/cli.js";
import { scratch } from "../../../../test/support/scratch.js";

test.each([
  ["postgres://me:hu%24h-1@db:5432/a", "postgres://me:[redacted:PASSWORD]@db:5432/a"],
  ["postgres://db/a?password=hush&user=me", "postgres://db/a?password=[redacted:PASSWORD]&user=me"],
  [`postgres://me:\${PASS}@db:\${PORT}/a`, `postgres://me:\${PASS}@db:\${PORT}/a`],
  ["postgres://me:$(date)@db/a", "postgres://me:$(date)@db/a"],
])("trust shows %s as %s", async (url, shown) => {
  const space = scratch({ ".handloom/config.toml": `[store]\nurl = "${url}"\n` });
  expect((await cli(space, ["trust"])).stdout).toContain(`\nurl = "${shown}"\n`);
});
