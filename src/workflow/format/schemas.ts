// The parts of the format that no resource kind owns. resource-schema.ts adds the kinds.
import type { XStatic } from "typebox/schema";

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
const NUMBER = { type: "number" } as const;
const ID = { type: "string", minLength: 1 } as const;

export const RULE_TYPES = [
  "string",
  "integer",
  "number",
  "boolean",
  "array",
  "object",
  "email",
  "url",
  "uuid",
  "date",
] as const;

const RULE = {
  type: "object",
  properties: {
    field: TEXT,
    type: { enum: RULE_TYPES },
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
  },
} as const;

export const VALIDATIONS = {
  type: "object",
  properties: {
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
  },
} as const;

export const LOOP = {
  type: "object",
  properties: { while: TEXT, maxIterations: { type: "integer", minimum: 0 }, every: DURATION, at: TEXTS },
} as const;

export const ON_ERROR = {
  type: "object",
  properties: {
    action: { enum: ["fail", "retry", "continue"] },
    maxRetries: { type: "integer", minimum: 0 },
    retryDelay: DURATION,
    fallback: {},
    expr: TEXTS,
    when: TEXTS,
  },
} as const;

const LIMITS = {
  trustedProxies: TEXTS,
  rateLimit: { type: "object", properties: { requestsPerMinute: INTEGER, burst: INTEGER } },
  maxBodyBytes: INTEGER,
  maxConcurrent: INTEGER,
} as const;

const API_SERVER = {
  type: "object",
  properties: {
    hostIp: TEXT,
    portNum: INTEGER,
    routes: {
      type: "array",
      items: { type: "object", properties: { path: TEXT, methods: TEXTS, public: FLAG }, required: ["path"] },
    },
    cors: {
      type: "object",
      properties: {
        allowOrigins: TEXTS,
        allowMethods: TEXTS,
        allowHeaders: TEXTS,
        exposeHeaders: TEXTS,
        allowCredentials: FLAG,
        maxAge: DURATION,
      },
    },
    ...LIMITS,
  },
} as const;

const WEB_ROUTE = {
  type: "object",
  properties: {
    path: TEXT,
    serverType: { enum: ["static", "app"] },
    publicPath: TEXT,
    appPort: INTEGER,
    command: TEXT,
  },
  required: ["path"],
} as const;

const SETTINGS = {
  type: "object",
  properties: {
    apiServer: API_SERVER,
    webServer: {
      type: "object",
      properties: { hostIp: TEXT, portNum: INTEGER, routes: { type: "array", items: WEB_ROUTE }, ...LIMITS },
    },
    session: {
      type: "object",
      properties: { type: { enum: ["sqlite", "memory"] }, path: TEXT, ttl: DURATION },
      additionalProperties: true,
    },
    input: {
      type: "object",
      properties: {
        sources: TEXTS,
        file: { type: "object", properties: { path: TEXT } },
        bot: {
          type: "object",
          properties: { executionType: { enum: ["polling", "stateless"] } },
          additionalProperties: true,
        },
      },
    },
    certFile: TEXT,
    keyFile: TEXT,
    agentSettings: {
      type: "object",
      properties: { pythonVersion: TEXT, pythonPackages: TEXTS, requirementsFile: TEXT, env: TEXT_MAP },
      // The other keys describe a container image.
      additionalProperties: true,
    },
  },
} as const;

const METADATA = {
  type: "object",
  properties: { name: ID, description: TEXT, version: TEXT, targetActionId: ID, targetAgentId: ID },
  required: ["name"],
} as const;

const HEADER = { apiVersion: { enum: ["kdeps.io/v1"] }, metadata: METADATA } as const;
const REQUIRED = ["apiVersion", "kind", "metadata"] as const;
/** Each resource is checked by itself, so that one fault hides no other. */
const RESOURCES = { type: "array" } as const;

export const WORKFLOW = {
  type: "object",
  properties: {
    ...HEADER,
    kind: { enum: ["Workflow"] },
    settings: SETTINGS,
    resources: RESOURCES,
    tests: { type: "array" },
  },
  required: REQUIRED,
} as const;

const INPUT = {
  type: "object",
  properties: {
    name: ID,
    type: { enum: ["string", "integer", "number", "boolean"] },
    required: FLAG,
    description: TEXT,
    default: {},
  },
  required: ["name"],
} as const;

export const COMPONENT = {
  type: "object",
  properties: {
    ...HEADER,
    kind: { enum: ["Component"] },
    interface: { type: "object", properties: { inputs: { type: "array", items: INPUT } } },
    setup: { type: "object", properties: { pythonPackages: TEXTS, osPackages: TEXTS, commands: TEXTS } },
    teardown: { type: "object", properties: { commands: TEXTS } },
    resources: RESOURCES,
  },
  required: REQUIRED,
} as const;

export const AGENCY = {
  type: "object",
  properties: { ...HEADER, kind: { enum: ["Agency"] }, agents: TEXTS },
  required: REQUIRED,
} as const;

export type ValidationRule = XStatic<typeof RULE>;
export type ValidationsSpec = Omit<XStatic<typeof VALIDATIONS>, "properties" | "fields"> & {
  properties?: Record<string, ValidationRule>;
  fields?: Record<string, ValidationRule>;
};
export type OnErrorSpec = XStatic<typeof ON_ERROR>;
export type WorkflowSettings = XStatic<typeof SETTINGS>;
export type Metadata = XStatic<typeof METADATA>;
export type ComponentSpec = XStatic<typeof COMPONENT>;
