// The engine's own time for each resource that only evaluates expressions, in a chain and side by side.
// The aim is under 50 µs, and about the same with 1,000 resources as with 100. A busy machine moves both.
import { createRequest } from "../src/workflow/engine/request.js";
import { compileResource } from "../src/workflow/engine/resource.js";
import { runWorkflow } from "../src/workflow/engine/run.js";
import { parseYaml } from "../src/workflow/format/yaml.js";
import { allKinds } from "../src/workflow/kinds/index.js";

const RUNS = 101;

function resourcesOf(shape, count) {
  const ids = Array.from({ length: count }, (_, index) => `r${index}`);
  return ids.map((actionId, index) => {
    const fanIn = index === count - 1 ? ids.slice(0, -1) : [];
    return {
      actionId,
      requires: shape === "chain" ? ids.slice(Math.max(index - 1, 0), index) : fanIn,
      before: ["set('total', get('total', 0) + get('step'))"],
      apiResponse: { response: "{{ get('total') }}" },
    };
  });
}

/** The median of many runs. */
async function microsecondsEach(shape, count) {
  const fields = parseYaml(JSON.stringify(resourcesOf(shape, count)), "bench.yaml", []).items();
  const workflow = { plan: fields.map((field) => compileResource(field.apart(), allKinds([]))) };
  const call = { signal: new AbortController().signal, progress() {} };
  const options = { services: { env: {} }, call, request: createRequest({ body: { step: 1 } }) };
  const times = [];
  for (let run = 0; run < RUNS; run++) {
    const start = performance.now();
    const { data } = await runWorkflow(workflow, options);
    times.push(performance.now() - start);
    if (data !== count) throw new Error(`${data} of ${count} resources ran.`);
  }
  return (times.sort((a, b) => a - b)[Math.floor(RUNS / 2)] * 1000) / count;
}

for (const shape of ["chain", "fan"]) {
  const [large, small] = [await microsecondsEach(shape, 1000), await microsecondsEach(shape, 100)];
  const growth = large / small;
  console.log(
    `${shape}: ${small.toFixed(1)} µs a resource at 100, ${large.toFixed(1)} µs at 1,000 (×${growth.toFixed(2)})`,
  );
}
