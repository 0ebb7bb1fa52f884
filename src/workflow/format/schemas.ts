// The parts of the format that no resource kind owns. resource-schema.ts adds the kinds.

import type { XStatic } from "typebox/schema";
import { objectOf } from "../../core/index.js";

export const TEXT = { type: "string" } as const;
export const TEXTS = { type: "array", items: TEXT } as const;
export const TEXT_MAP = { type: "object", additionalProperties: TEXT } as const;
export const INTEGER = { type: "integer" } as const;
/** A whole number, or a block that gives one. */
export const COUNT = { type: ["integer", "string"] } as const;
export const FLAG = { type: "boolean" } as const;
export const DURATION = {
  type: "string",
  description: "Such as 500ms, 30s or 1h30m. A bare number is seconds.",
} as const;
/** How the description of a key starts that loads and changes nothing. `validate` points such a key out. */
export const NO_EFFECT = "No effect: ";

/** A field with its meaning, which editors and the workflow reference show. */
export function about<const Schema extends object>(schema: Schema, text: string): Schema {
  return { ...schema, description: "description" in schema ? `${text} ${schema.description}` : text };
}

const NUMBER = { type: "number" } as const;
const ID = { type: "string", minLength: 1 } as const;

const JSON_TYPES = ["string", "integer", "number", "boolean", "array", "object"] as const;
/** The types of a rule that are strings of some shape. */
export const STRING_FORMATS = ["email", "url", "uuid", "date"] as const;

const RULE = objectOf([], {
  field: about(TEXT, "The request's key."),
  type: about(
    { enum: [...JSON_TYPES, ...STRING_FORMATS] },
    "Text in a URL or a form becomes the number or boolean that this asks for.",
  ),
  description: about(TEXT, "What a model and `/openapi.json` are told of the key."),
  minLength: about(INTEGER, "The fewest characters."),
  maxLength: about(INTEGER, "The most characters."),
  pattern: about(TEXT, "A regular expression, in RE2 syntax, that the text must match."),
  min: about(NUMBER, "The least number. With no `type`, a number as text passes too."),
  minimum: about(NUMBER, "The same as `min`."),
  max: about(NUMBER, "The greatest number."),
  maximum: about(NUMBER, "The same as `max`."),
  minItems: about(INTEGER, "The fewest items of a list."),
  maxItems: about(INTEGER, "The most items."),
  enum: about({ type: "array", items: {} }, "The values that are allowed."),
  message: about(TEXT, "Replaces the usual complaint."),
});

const VALIDATIONS = objectOf([], {
  params: about(TEXTS, "The only request keys that `get` sees."),
  headers: about(TEXTS, "The only headers that `get` sees."),
  skip: about(TEXTS, "Conditions. If one holds, the resource is skipped, or with `items` that item."),
  methods: about(TEXTS, "The resource is skipped for other HTTP methods."),
  routes: about(TEXTS, "The resource is skipped for other routes."),
  check: about(TEXTS, "Conditions that must all hold, or the request is refused with `error`."),
  error: {
    type: "object",
    properties: {
      code: about({ type: "integer", minimum: 100, maximum: 599 }, "The status for a failed `check`; 400 by default."),
      message: about(TEXT, "The message for a failed `check`."),
    },
  },
  required: about(TEXTS, "Keys that the request must have, and not empty."),
  rules: { type: "array", items: { ...RULE, required: ["field"] } },
  properties: about(
    { type: "object", additionalProperties: RULE },
    "Rules by their field's name, in place of `rules`.",
  ),
  fields: about({ type: "object", additionalProperties: RULE }, "The same as `properties`."),
  expr: about(TEXTS, "Conditions that must hold, tested after the rules."),
});

const LOOP = objectOf([], {
  while: about(TEXT, "A condition that is tested before each pass."),
  maxIterations: about(
    { type: "integer", minimum: 0 },
    "The most passes. Without it, a loop that is not finished after 1,000 fails.",
  ),
  every: about(DURATION, "The pause between passes."),
  at: about(TEXTS, "One pass at each time: `HH:MM`, `YYYY-MM-DD` or RFC 3339. Not with `every`."),
});

const ON_ERROR = objectOf([], {
  action: about({ enum: ["fail", "retry", "continue"] }, "What to do when the action fails; `fail` by default."),
  maxRetries: about({ type: "integer", minimum: 0 }, "For `retry`: the attempts in all."),
  retryDelay: about(DURATION, "The pause between attempts."),
  fallback: { description: "For `continue`: the output in place of the failed one." },
  expr: about(TEXTS, "Expressions to run after the last failure."),
  when: about(TEXTS, "Conditions on `error`. Unless one holds, `onError` is off."),
});

/** A resource's keys, but for its steps and its action. */
export const RESOURCE = {
  apiVersion: about(TEXT, "Optional in a resource's own file."),
  kind: about(TEXT, "Optional in a resource's own file."),
  actionId: about(ID, "The name by which others require the resource and read its output."),
  name: about(TEXT, "A label for readers."),
  description: about(TEXT, "A note for readers."),
  category: about(TEXT, "A label for readers."),
  requires: about(TEXTS, "The resources that must end first."),
  validations: VALIDATIONS,
  items: about(
    { type: ["array", "string"] },
    'One pass for each. An expression\'s list is spread, and its nil or `""` is no item.',
  ),
  concurrency: { ...COUNT, minimum: 1, description: "How many items run at once; 1 by default." },
  loop: LOOP,
  onError: ON_ERROR,
} as const;

const LIMITS = {
  trustedProxies: about(TEXTS, "The addresses whose `X-Forwarded-For` counts."),
  rateLimit: {
    type: "object",
    properties: {
      requestsPerMinute: about(INTEGER, "The limit for each client address; none by default."),
      burst: about(INTEGER, "How many may come at once; by default a minute's worth."),
    },
  },
  maxBodyBytes: about(INTEGER, "The largest body; 10 MiB by default."),
  maxConcurrent: about(INTEGER, "The most running requests; no limit by default."),
} as const;

const API_SERVER = objectOf([], {
  hostIp: about(TEXT, "127.0.0.1 by default. `HANDLOOM_BIND_HOST` beats it."),
  portNum: about(INTEGER, "16395 by default, and 0 is any free port. `--port` beats it."),
  routes: {
    type: "array",
    items: objectOf(["path"], {
      path: about(TEXT, "`*` and `:name` match a segment, which `get('name')` reads, and a last `*` the rest."),
      methods: about(TEXTS, "All by default."),
      public: about(FLAG, "The route needs no token."),
    }),
  },
  cors: objectOf([], {
    allowOrigins: about(TEXTS, "`*` by default."),
    allowMethods: about(TEXTS, "The methods that a page may use."),
    allowHeaders: about(TEXTS, "The headers that a page may send."),
    exposeHeaders: about(TEXTS, "The headers that a page may read."),
    allowCredentials: about(FLAG, "Lets a page send cookies. Never with the origin `*`."),
    maxAge: about(DURATION, "How long a browser keeps the answer; 12h by default."),
  }),
  ...LIMITS,
});

const WEB_ROUTE = objectOf(["path"], {
  path: about(TEXT, "The prefix of the URLs that it serves."),
  serverType: about({ enum: ["static", "app"] }, "Files from a folder, or requests passed to a program."),
  publicPath: about(TEXT, "The folder, relative to the manifest."),
  appPort: about(INTEGER, "For `app`: its port on 127.0.0.1."),
  command: about(TEXT, "For `app`: starts the program, in the sandbox."),
});

const SETTINGS = objectOf([], {
  apiServer: API_SERVER,
  webServer: objectOf([], {
    hostIp: about(TEXT, "As for `apiServer`."),
    portNum: about(INTEGER, "The API's port by default."),
    routes: { type: "array", items: WEB_ROUTE },
    ...LIMITS,
  }),
  session: {
    type: "object",
    properties: {
      type: about(
        { enum: ["sqlite", "memory"] },
        "`memory` keeps sessions in the process, and the default in Handloom's store.",
      ),
      path: { ...TEXT, description: `${NO_EFFECT}sessions are kept in Handloom's store.` },
      ttl: about(DURATION, "How long a session outlasts its last request; 30m by default."),
    },
    additionalProperties: true,
  },
  input: objectOf([], {
    sources: about(TEXTS, "`api`, `file` or `bot`."),
    file: { type: "object", properties: { path: about(TEXT, "The file to read when `--file` names none.") } },
    bot: {
      type: "object",
      properties: {
        executionType: about(
          { enum: ["polling", "stateless"] },
          "Only `stateless` is supported: one message, one run.",
        ),
      },
      additionalProperties: true,
    },
  }),
  certFile: about(TEXT, "A PEM certificate, relative to the manifest. With `keyFile` it turns TLS on."),
  keyFile: about(TEXT, "Its PEM key. Both are read at the start."),
  agentSettings: {
    type: "object",
    properties: {
      pythonVersion: about(TEXT, "Used if it is installed, else `python3`."),
      pythonPackages: about(TEXTS, "Installed by pip on first use."),
      requirementsFile: about(TEXT, "A pip requirements file, installed on first use."),
      env: about(TEXT_MAP, "Variables for the workflow's commands and for `env()`."),
    },
    // The other keys describe a container image.
    additionalProperties: true,
  },
});

const METADATA = objectOf(["name"], {
  name: about(ID, "Also the name of its tool."),
  description: about(TEXT, "What a model is told of its tool."),
  version: about(TEXT, "A `component` resource can demand it."),
  targetActionId: about(ID, "The resource whose output is the result."),
  targetAgentId: about(ID, "In an agency: the agent that gets the request; the first by default."),
});

const HEADER = { apiVersion: { enum: ["kdeps.io/v1"] }, metadata: METADATA } as const;
const REQUIRED: ["apiVersion", "kind", "metadata"] = ["apiVersion", "kind", "metadata"];
/** Each resource is checked by itself, so that one fault hides no other. */
const RESOURCES = about({ type: "array" }, "Resources, besides those in `resources/*.yaml`.");

export const WORKFLOW = objectOf(REQUIRED, {
  ...HEADER,
  kind: { enum: ["Workflow"] },
  settings: SETTINGS,
  resources: RESOURCES,
  tests: about({ type: "array" }, "Not supported: they are not run."),
});

const INPUT = objectOf(["name"], {
  name: about(ID, "Read as `input.NAME`."),
  type: about({ enum: ["string", "integer", "number", "boolean"] }, "A value is converted to it where it can be."),
  required: about(FLAG, "A call without it fails."),
  description: about(TEXT, "What a model is told of it."),
  default: { description: "The value when a call gives none." },
});

export const COMPONENT = objectOf(REQUIRED, {
  ...HEADER,
  kind: { enum: ["Component"] },
  interface: objectOf([], { inputs: { type: "array", items: INPUT } }),
  setup: objectOf([], {
    pythonPackages: about(TEXTS, "Installed by pip on first use, in an environment that its commands have on PATH."),
    osPackages: about(TEXTS, "Not supported: install them yourself."),
    commands: about(TEXTS, "Run once, before the first call."),
  }),
  teardown: objectOf([], { commands: about(TEXTS, "Run after each call, also one that failed.") }),
  resources: RESOURCES,
});

export const AGENCY = objectOf(REQUIRED, {
  ...HEADER,
  kind: { enum: ["Agency"] },
  agents: about(TEXTS, "The agents' folders, files or archives; by default all under `agents/`."),
});

export type ValidationRule = XStatic<typeof RULE>;
export type ValidationsSpec = Omit<XStatic<typeof VALIDATIONS>, "properties" | "fields"> & {
  properties?: Record<string, ValidationRule>;
  fields?: Record<string, ValidationRule>;
};
export type OnErrorSpec = XStatic<typeof ON_ERROR>;
export type WorkflowSettings = XStatic<typeof SETTINGS>;
export type Metadata = XStatic<typeof METADATA>;
export type ComponentSpec = XStatic<typeof COMPONENT>;
