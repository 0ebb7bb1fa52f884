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
const NUMBER = { type: "number" } as const;
const ID = { type: "string", minLength: 1 } as const;

const JSON_TYPES = ["string", "integer", "number", "boolean", "array", "object"] as const;
/** The types of a rule that are strings of some shape. */
export const STRING_FORMATS = ["email", "url", "uuid", "date"] as const;

const RULE = objectOf([], {
  field: TEXT,
  type: { enum: [...JSON_TYPES, ...STRING_FORMATS] },
  description: TEXT,
  minLength: INTEGER,
  maxLength: INTEGER,
  pattern: TEXT,
  min: NUMBER,
  minimum: NUMBER,
  max: NUMBER,
  maximum: NUMBER,
  minItems: INTEGER,
  maxItems: INTEGER,
  enum: { type: "array", items: {} },
  message: TEXT,
});

const VALIDATIONS = objectOf([], {
  params: TEXTS,
  headers: TEXTS,
  skip: TEXTS,
  methods: TEXTS,
  routes: TEXTS,
  check: TEXTS,
  error: { type: "object", properties: { code: { type: "integer", minimum: 100, maximum: 599 }, message: TEXT } },
  required: TEXTS,
  rules: { type: "array", items: { ...RULE, required: ["field"] } },
  properties: { type: "object", additionalProperties: RULE },
  fields: { type: "object", additionalProperties: RULE },
  expr: TEXTS,
});

const LOOP = objectOf([], {
  while: TEXT,
  maxIterations: { type: "integer", minimum: 0 },
  every: DURATION,
  at: TEXTS,
});

const ON_ERROR = objectOf([], {
  action: { enum: ["fail", "retry", "continue"] },
  maxRetries: { type: "integer", minimum: 0 },
  retryDelay: DURATION,
  fallback: {},
  expr: TEXTS,
  when: TEXTS,
});

/** A resource's keys, but for its steps and its action. */
export const RESOURCE = {
  apiVersion: TEXT,
  kind: TEXT,
  actionId: ID,
  name: TEXT,
  description: TEXT,
  category: TEXT,
  requires: TEXTS,
  validations: VALIDATIONS,
  items: { type: "array" },
  concurrency: { ...COUNT, minimum: 1, description: "How many items run at once." },
  loop: LOOP,
  onError: ON_ERROR,
} as const;

const LIMITS = {
  trustedProxies: TEXTS,
  rateLimit: { type: "object", properties: { requestsPerMinute: INTEGER, burst: INTEGER } },
  maxBodyBytes: INTEGER,
  maxConcurrent: INTEGER,
} as const;

const API_SERVER = objectOf([], {
  hostIp: TEXT,
  portNum: INTEGER,
  routes: { type: "array", items: objectOf(["path"], { path: TEXT, methods: TEXTS, public: FLAG }) },
  cors: objectOf([], {
    allowOrigins: TEXTS,
    allowMethods: TEXTS,
    allowHeaders: TEXTS,
    exposeHeaders: TEXTS,
    allowCredentials: FLAG,
    maxAge: DURATION,
  }),
  ...LIMITS,
});

const WEB_ROUTE = objectOf(["path"], {
  path: TEXT,
  serverType: { enum: ["static", "app"] },
  publicPath: TEXT,
  appPort: INTEGER,
  command: TEXT,
});

const SETTINGS = objectOf([], {
  apiServer: API_SERVER,
  webServer: objectOf([], { hostIp: TEXT, portNum: INTEGER, routes: { type: "array", items: WEB_ROUTE }, ...LIMITS }),
  session: {
    type: "object",
    properties: {
      type: { enum: ["sqlite", "memory"] },
      path: { ...TEXT, description: `${NO_EFFECT}sessions are kept in Handloom's store.` },
      ttl: DURATION,
    },
    additionalProperties: true,
  },
  input: objectOf([], {
    sources: TEXTS,
    file: { type: "object", properties: { path: TEXT } },
    bot: {
      type: "object",
      properties: { executionType: { enum: ["polling", "stateless"] } },
      additionalProperties: true,
    },
  }),
  certFile: TEXT,
  keyFile: TEXT,
  agentSettings: {
    type: "object",
    properties: { pythonVersion: TEXT, pythonPackages: TEXTS, requirementsFile: TEXT, env: TEXT_MAP },
    // The other keys describe a container image.
    additionalProperties: true,
  },
});

const METADATA = objectOf(["name"], {
  name: ID,
  description: TEXT,
  version: TEXT,
  targetActionId: ID,
  targetAgentId: ID,
});

const HEADER = { apiVersion: { enum: ["kdeps.io/v1"] }, metadata: METADATA } as const;
const REQUIRED: ["apiVersion", "kind", "metadata"] = ["apiVersion", "kind", "metadata"];
/** Each resource is checked by itself, so that one fault hides no other. */
const RESOURCES = { type: "array" } as const;

export const WORKFLOW = objectOf(REQUIRED, {
  ...HEADER,
  kind: { enum: ["Workflow"] },
  settings: SETTINGS,
  resources: RESOURCES,
  tests: { type: "array" },
});

const INPUT = objectOf(["name"], {
  name: ID,
  type: { enum: ["string", "integer", "number", "boolean"] },
  required: FLAG,
  description: TEXT,
  default: {},
});

export const COMPONENT = objectOf(REQUIRED, {
  ...HEADER,
  kind: { enum: ["Component"] },
  interface: objectOf([], { inputs: { type: "array", items: INPUT } }),
  setup: objectOf([], { pythonPackages: TEXTS, osPackages: TEXTS, commands: TEXTS }),
  teardown: objectOf([], { commands: TEXTS }),
  resources: RESOURCES,
});

export const AGENCY = objectOf(REQUIRED, { ...HEADER, kind: { enum: ["Agency"] }, agents: TEXTS });

export type ValidationRule = XStatic<typeof RULE>;
export type ValidationsSpec = Omit<XStatic<typeof VALIDATIONS>, "properties" | "fields"> & {
  properties?: Record<string, ValidationRule>;
  fields?: Record<string, ValidationRule>;
};
export type OnErrorSpec = XStatic<typeof ON_ERROR>;
export type WorkflowSettings = XStatic<typeof SETTINGS>;
export type Metadata = XStatic<typeof METADATA>;
export type ComponentSpec = XStatic<typeof COMPONENT>;
