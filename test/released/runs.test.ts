// Runs and schedules as an earlier build stored them. The workflow's files are gone: each keeps its own definition.
import { describe, expect, test } from "vitest";
import { cli, launch } from "../support/cli.js";
import { useDatabases } from "../support/databases.js";
import { scratch } from "../support/scratch.js";
import { readDump, restore } from "./dumps.js";

const database = useDatabases();

describe.each(["sqlite", "postgres"])("in %s", (engine) => {
  async function stored(context, more = "") {
    const space = scratch();
    if (engine === "sqlite") restore(space, "runs.db", "runs-1.sql", more.replace("@", ""));
    else {
      const { url, sql } = await database(context, engine);
      await sql(readDump("postgres-runs-1.sql", space) + more.replace("@", "handloom_runs."));
      space.configure(`[store]\nurl = "${url}"\nproject = "shop"\n`);
    }
    return { space, json: async (...args) => JSON.parse((await cli(space, [...args, "--json"])).stdout) };
  }

  test("a record is read, and a waiting run goes on with what it had set and repeats no step", async (context) => {
    const { space, json } = await stored(context);
    const [waiting, done] = await json("runs");
    expect([waiting.status, done.status]).toEqual(["waiting", "done"]);
    expect(await json("runs", "show", done.id)).toMatchObject({
      input: { who: "nobody" },
      output: "nobody 2 9007199254740993 ",
      steps: expect.arrayContaining([expect.objectContaining({ key: "draft[1]", status: "done" })]),
    });
    const { stdout } = await cli(space, ["runs", "approve", waiting.id, "--note", "ok"]);
    expect([stdout, space.has("log.txt")]).toEqual(["Ada 2 9007199254740993 ok\n", false]);
  });

  test("a schedule fires", async (context) => {
    const { space, json } = await stored(context, "UPDATE @schedules SET next_at = 1;");
    expect(await json("schedule", "list")).toMatchObject([{ name: "morning", timezone: "Europe/Berlin" }]);
    const { output } = launch(space, ["worker"]);
    await expect.poll(() => output.stdout).toMatch(/workflow=w status=done .*schedule=/);
    expect(space.read("log.txt")).toBe("ab");
  });
});
