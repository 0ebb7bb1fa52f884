import { relative } from "node:path";
import fc from "fast-check";
import { stringify } from "yaml";
import { tryJson } from "../../src/core/schema.js";
import { loadWorkflows } from "../../src/features/workflows/tools.js";
import { createRequest } from "../../src/workflow/engine/request.js";
import { runWorkflow } from "../../src/workflow/engine/run.js";
import { createServices } from "../../src/workflow/services.js";
import { bareCall } from "./call.js";
import { workspace } from "./toolbox.js";

export const respond = (response, requires = []) => ({ requires, apiResponse: { response } });

export function manifest(kind, metadata, rest = {}) {
  return stringify({ apiVersion: "kdeps.io/v1", kind, metadata, ...rest });
}

export function inline(resources) {
  return Object.entries(resources).map(([actionId, body]) => ({ actionId, ...body }));
}

/** A workflow named after its folder, with a file for each resource. The last one is the target. */
export function workflowFiles(folder, resources, settings = {}) {
  const metadata = { name: folder.split("/").at(-1), targetActionId: Object.keys(resources).at(-1) };
  const files = inline(resources).map((resource) => [
    `${folder}/resources/${resource.actionId}.yaml`,
    stringify(resource),
  ]);
  return { [`${folder}/workflow.yaml`]: manifest("Workflow", metadata, { settings }), ...Object.fromEntries(files) };
}

/** Loads files from a scratch folder. `run` runs its first agency or workflow, with a call that the gate does not judge. */
export async function loadFiles(files, { env, path = ".", ...options } = {}) {
  const box = await workspace({ files, env, ...options });
  const catalog = await loadWorkflows(path, box.runtime);
  const services = createServices(box.runtime.host);
  const [agency] = catalog.agencies;
  function run(body = {}, { request, reply, ...options } = {}) {
    return runWorkflow(agency?.entry ?? catalog.workflows[0], {
      agency,
      services: { ...services, reply },
      call: bareCall(),
      request: createRequest({ body, ...request }),
      ...options,
    });
  }
  const faults = catalog.faults.map(
    ({ severity, file, line, message }) => `${severity} ${relative(box.cwd, file)}:${line} ${message}`,
  );
  return { box, catalog, faults, services, run };
}

export async function runResources(resources, body, options) {
  const { run, faults, catalog } = await loadFiles(workflowFiles("w", resources));
  if (catalog.workflows.length === 0) throw new Error(faults.join("\n"));
  return (await run(body, options)).data;
}

/** A workspace in which these resources are the tool `w`. `output` calls it through the real pipeline, and parses its JSON. */
export async function workflowSpace(resources, { files = {}, settings = {}, ...options } = {}) {
  const all = { ...workflowFiles("w", resources, settings), ...files };
  const space = await workspace({ files: all, workflows: "w", ...options });
  async function output(args = {}) {
    const { ok, text } = await space.call("w", args);
    if (!ok) throw new Error([text, ...space.warnings].join("\n"));
    return tryJson(text) ?? text;
  }
  return { ...space, output };
}

/** Text made of all that means something to a shell or to Python. Whatever would run makes the file `hacked`. */
export const hostileText = fc
  .array(
    fc.oneof(
      fc.constantFrom(..."'\"`$\\\n\r\t ;&|<>(){}[]*?#!~%=-é😀", '"""', "'''", "\nEOF\n", "{{ 1 }}", "\uFDD00\uFDD1"),
      fc.constantFrom("$(touch hacked)", "`touch hacked`", "; touch hacked #", "{open('hacked','w')}", "$HOME"),
      fc.constantFrom('"+str(open("hacked","w"))+"', "\nopen('hacked','w')\n", "a[$(touch hacked)]"),
      fc.string({ maxLength: 3 }),
    ),
    { maxLength: 8 },
  )
  .map((pieces) => pieces.join(""));
