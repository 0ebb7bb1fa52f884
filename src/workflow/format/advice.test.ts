import { expect, test } from "vitest";
import { loadFiles, respond, workflowFiles } from "../../../test/support/workflows.js";

const fetch = { exec: { command: "true" } };
const faultsOf = async (resources) => (await loadFiles(workflowFiles("w", resources))).faults;
const http = (more, rest = {}) => ({ out: { httpClient: { url: "x", ...more }, ...rest } });

test.each([
  [
    { fetch, out: respond("{{ fecth.stdout }}", ["fetch"]) },
    "fecth is not a resource, so it is looked for in the request. Did you mean fetch?",
  ],
  [{ fetch, out: respond("{{ upper(get('fetc').stdout) }}", ["fetch"]) }, "Did you mean fetch?"],
  [{ fetch, out: respond("{{ exec.stdout('other') }}", ["fetch"]) }, "There is no resource other."],
  [{ out: respond("{{ len(reqest.body) }}") }, "Did you mean request?"],
  [{ "my-step": fetch, out: respond("{{ my-step.stdout }}", ["my-step"]) }, "Write get('my-step')."],
  [
    { a: { after: ["set('total', 1)"] }, b: respond("{{ total }}"), out: respond(1, ["a", "b"]) },
    "b reads total, which a sets, but does not wait for it.",
  ],
  [
    http({}, { onError: { when: ["error.type == 'TIMEOUT'"] } }),
    "error.type cannot be TIMEOUT here. It is execution_error or timeout.",
  ],
  [{ out: { ...respond(1), onError: { when: ["error.type in ['timeout']"] } } }, "error.type cannot be timeout here."],
  [http({}, { items: [1], validations: { rules: [{ field: "item.n", min: 0 }] } }), "To test an item, write a"],
  [http({ body: {} }), "Unknown key body is ignored. Did you mean data?"],
  [http({ retry: { attempts: 3 } }), "Unknown key attempts is ignored. Did you mean maxAttempts?"],
  [http({}, { onError: { attempts: 3 } }), "Did you mean maxRetries?"],
  [http({ retry: { backoff: "1s" } }), "retry has no effect with one attempt."],
  [http({}, { onError: { action: "retry" } }), "onError.action has no effect without a maxRetries of 2 or more"],
  [http({}, { onError: { fallback: 1 } }), "onError.fallback has no effect without action: continue."],
  [http({}, { concurrency: 2 }), "concurrency has no effect without items."],
  [{ out: { chat: { prompt: "x", contextLength: 10 } } }, "contextLength has no effect: the model's own is used."],
  [{ fetch, out: respond(1) }, "fetch never runs, because the target out does not require it."],
  [{ fetch, out: { ...respond(1, ["fetch"]), items: ["fetch.stdout"] } }, 'write "{{ fetch.stdout }}"'],
  [{ fetch, out: respond({ a: "fetch.stdout" }, ["fetch"]) }, "fetch.stdout is taken as text."],
  [{ out: { ...respond(1), items: "a, b" } }, "items is plain text."],
  [{ out: respond("{{ env.HOME }}") }, "Write env('HOME')."],
  [{ out: respond("{{ q == True }}") }, "Write true."],
  [{ out: { ...respond(1), validations: { skip: ["q == 1"] } } }, "write get('q')"],
  [http({}, { if: "x" }), "Unknown key if is ignored. To leave the resource out, write validations:"],
  [http({}, { timeout: "5s" }), "Put it inside the action"],
  [http({ params: { a: 1 } }), "Put them in the url"],
  [http({ maxBackoff: "1s" }), "It belongs under retry."],
])("%j is pointed out", async (resources, told) => {
  expect(await faultsOf(resources)).toContainEqual(expect.stringContaining(told));
});

test.each([
  { users: { exec: { command: "echo {{ user }}" } }, out: respond("{{ users.stdout }} {{ query }}", ["users"]) },
  { users: fetch, out: { validations: { required: ["user"] }, ...respond("{{ user }}", ["users"]) } },
  { a: { after: ["set('total', 1)"] }, b: respond(1, ["a"]), out: respond("{{ total + len(inputs) }}", ["b"]) },
  { fetch, out: { chat: { prompt: "x", tools: [{ name: "t", script: "fetch" }] } } },
  { fetch, out: respond("fetch.json", ["fetch"]) },
])("%j is sound", async (resources) => {
  expect(await faultsOf(resources)).toEqual([]);
});
