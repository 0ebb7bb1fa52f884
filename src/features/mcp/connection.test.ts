import { expect, onTestFinished, test } from "vitest";
import { referenceServer } from "../../../test/support/mcp.js";
import { scratch } from "../../../test/support/scratch.js";
import { connectMcpServer } from "./connection.js";

test("lists and calls the tools of server-everything", async () => {
  const space = scratch();
  const target = { argv: referenceServer("everything", "stdio"), env: space.env, cwd: space.cwd };
  const connection = await connectMcpServer(target, { settings: await space.settings() });
  onTestFinished(connection.close);
  const tools = Object.fromEntries((await connection.listTools()).map((tool) => [tool.name, tool]));
  const updates = [];
  const call = (name, args = {}, signal = new AbortController().signal) =>
    connection.call(tools[name], args, { signal, progress: ({ text }) => updates.push(text) });

  expect(await call("echo", { message: "héllo" })).toEqual({ ok: true, text: "Echo: héllo" });
  expect(await call("get-sum", { a: "x" })).toMatchObject({ ok: false });
  expect((await call("get-resource-links", { count: 1 })).text).toMatch(/\]\(demo:\/\//);
  expect(JSON.parse((await call("get-structured-content", { location: "Chicago" })).text)).toHaveProperty("humidity");

  const { text, images } = await call("get-tiny-image");
  expect(images).toEqual([{ mediaType: "image/png", data: space.read(/saved as (.+)\]/.exec(text)[1], "base64") }]);

  await call("trigger-long-running-operation", { duration: 0.3, steps: 3 });
  expect(updates.slice(0, 2)).toEqual(["1 of 3\n", "2 of 3\n"]);

  await expect(call("trigger-long-running-operation", { duration: 60 }, AbortSignal.timeout(50))).rejects.toThrow();
  expect(await call("echo", { message: "still here" })).toEqual({ ok: true, text: "Echo: still here" });
});
