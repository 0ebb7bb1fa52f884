import { MINUTE, PERMISSION_MODES, THINKING_LEVELS, TOOL_SETS } from "../core/index.js";
import type { Sections } from "./fields.js";
import {
  amount,
  choice,
  count,
  duration,
  flag,
  harmless,
  isOff,
  isOn,
  list,
  named,
  strings,
  table,
  text,
  texts,
} from "./fields.js";
import { store } from "./store.js";

export const PRESETS = { audit: "read-only", explain: "read-only", implement: "workspace-write" } as const;

/** A slash can name a backend and a dotted ending a program, and either decides where the project's code goes. */
const isPlainModelName = (name = ""): boolean => !/\/|\.(gguf|llamafile)/i.test(name);

const agent = {
  backend: text("The backend. With none set, one is chosen from what this machine has."),
  model: harmless(text("The model's name, or `backend/model`."), isPlainModelName),
  base_url: text("Where the backend listens. A URL with no path gets `/v1` on OpenAI-style backends."),
  system: harmless(text("Text added to the system prompt.")),
  thinking: harmless(choice(THINKING_LEVELS)("How much the model reasons before it answers.", "auto")),
  // An untrusted project's mode counts where it is the stricter one: see load.ts.
  permission: harmless(choice(PERMISSION_MODES)("The permission mode.", "workspace-write")),
  preset: harmless(choice(Object.keys(PRESETS) as (keyof typeof PRESETS)[])("Lean tools with a permission mode.")),
  tools: harmless(choice(TOOL_SETS)("Which tools are advertised.", "auto"), (set) => set === "lean"),
  max_rounds: harmless(count("Rounds in one turn; 0 is no limit.", 200)),
  max_cost: amount("Dollars that one turn may spend, with its subagents; 0 is no limit."),
  until: text("A command that must pass before a turn is done. Its failures go back to the model."),
  until_tries: harmless({
    ...count("How often `until` or a `turn_end` hook may fail before the turn ends.", 5),
    minimum: 1,
  }),
  finish_reminder: harmless(
    flag("Whether a turn that leaves edited code unrun, or its plan open, is reminded once.", true),
  ),
  fallback: texts("Models to go on with while the chosen one is down, each as `backend/model`."),
  context_tokens: harmless(count("The context window. The default is the model's own.")),
  stall_timeout: harmless(duration("Silence after which a foreground call is stopped; 0 is never.", 10 * MINUTE)),
  retries: harmless(count("Retries of a model request after a passing fault.", 3)),
  first_byte_timeout: harmless(duration("The wait for a reply to begin: 5m, or 1h for a server on this machine.")),
  idle_timeout: harmless(duration("Silence in the middle of a reply: 5m, or 1h for a server on this machine.")),
  browser_url_allowlist: texts("Narrows `[browser.url_allowlist]`: a domain must be on both."),
};

const identity = table({
  name: text("The agent's name, also for commit trailers."),
  email: text("The agent's address for mail, also for commit trailers."),
  address: text("The agent's postal address."),
  accounts: named(
    table({ username: text("A login."), password: text("Never shown."), url: text("Where it logs in.") }),
  ),
});

const rule = table(
  {
    tool: text("A tool's name, an alias or a glob, or several with commas between them."),
    pattern: { ...text("A glob on each part of a command, on a resolved path, or on a domain."), minLength: 1 },
    verdict: choice(["allow", "ask", "deny"])("What the gate does with a match."),
  },
  ["tool", "verdict"],
);

const hook = table(
  {
    on: choice(["before_tool", "after_tool", "turn_end"])("When the hook runs."),
    tool: text("A tool's name, an alias or a glob, or several with commas between them.", "*"),
    command: text("A shell command. It gets JSON on stdin."),
    timeout: duration("How long it may run.", MINUTE),
    sandbox: flag("Whether it runs in the sandbox. The default is yes if it may run the project's code."),
  },
  ["on", "command"],
);

const SEARCH_PROVIDERS = ["duckduckgo", "tavily", "brave", "bing"] as const;

/** Every request that Handloom sends obeys `fetch`, whichever feature sends it. */
const web = table({
  enabled: harmless(flag("Whether the web tools exist.", true), isOff),
  search: table({
    provider: choice(SEARCH_PROVIDERS)("The search service. The default is the first `[[search]]`, else DuckDuckGo."),
    api_key: text("The service's key, if it is not in the usual variable."),
    max_results: harmless(count("Hits for a search that names no number.", 5)),
  }),
  fetch: table({
    timeout: harmless(duration("The limit for one page.", MINUTE)),
    max_size_bytes: count("The most that is downloaded, after decompression.", 5 * 1024 * 1024),
    max_response_chars: harmless({
      ...count("Characters in one page of a result.", 8000),
      minimum: 1,
      maximum: 100_000,
    }),
    user_agent: text("The User-Agent header."),
    respect_robots_txt: harmless(flag("Whether robots.txt is obeyed.", false), isOn),
    jina: table({ enabled: flag("Whether Jina Reader gets the pages that fail or come back empty.", false) }),
  }),
});

/** The sections that belong to no one feature. */
const MAIL_SERVER = table(
  {
    host: text("The server's name."),
    port: count("Default: the usual one."),
    username: text("The account."),
    password: text("Its password."),
    tls: flag("TLS from the first byte, which is the default on ports 465 and 993. Otherwise STARTTLS."),
  },
  ["host"],
);

export const COMMON_SECTIONS = {
  agent: table(agent),
  agents: named(table({ ...agent, identity })),
  providers: named(
    table({
      base_url: text(
        "Where a backend of your own listens. Without it, the entry adds to the built-in one of its name.",
      ),
      format: choice(["chat", "responses", "anthropic", "google"])("The API that it speaks. The default is `chat`."),
      api_key_env: text("The variable that holds its key."),
      api_key_command: text("A shell command that prints its key, for one that expires."),
      headers: strings("Headers for every request."),
    }),
  ),
  models: named(
    table({
      context_tokens: count("The window of the model `backend/name`."),
      max_output_tokens: count("Its longest reply."),
      input_price: amount("Dollars for a million tokens of input."),
      cached_price: amount("Dollars for a million tokens read from the cache."),
      output_price: amount("Dollars for a million tokens of output."),
    }),
  ),
  services: named(table({ base_url: text("Another address for an outside service.") })),
  terminal: table({
    notify_after: harmless(
      duration("Time with no key after which a turn's end or a question rings; 0 is never.", 10_000),
    ),
  }),
  rules: list(harmless(rule, ({ verdict }) => verdict !== "allow")),
  hooks: list(hook),
  sandbox: table({
    mode: harmless(
      choice(["auto", "require", "off"])(
        "Where there is no sandbox, `auto` asks and `require` refuses commands.",
        "auto",
      ),
      (mode) => mode === "require",
    ),
    network: harmless<"ask" | boolean>(
      {
        enum: ["ask", true, false],
        description: "`ask` reaches allowed hosts, `true` all, and `false` none.",
        default: "ask",
      },
      (network) => network === false,
    ),
    writable: texts("More folders that sandboxed commands may write."),
  }),
  network: table({ allow: texts("Hosts that need no question: `host`, `*.host`, `host:port`, or a socket's path.") }),
  tools: table({
    bash: table({
      enabled: harmless(flag("Whether the `bash_*` tools exist.", true), isOff),
      background_after_ms: harmless(count("When a running command becomes a job; 0 is never.", 30_000)),
      rtk: harmless(flag("Whether an installed rtk compresses command output.", true), isOff),
    }),
    read: table({ max_image_mb: harmless(amount("The largest image; 0 is no limit.", 5)) }),
    web: table({
      allow_private_hosts: flag("Whether the web tools may reach private and loopback addresses.", false),
      allow_hosts: texts("Private hosts opened one by one, as `host` or `host:port`."),
    }),
  }),
  git: table({
    auto_commit: flag("Whether the agent's own changes are committed after each turn.", false),
    trailer: harmless(flag("Whether the agent's commits get a co-author trailer.", true)),
  }),
  undo: table({
    max_copy_mb: count("How much of a workspace undo copies. Commands cannot change the rest without asking.", 2000),
  }),
  secrets: table({ ignore: texts("Names whose values are never masked.") }),
  identity,
  web,
  search: list(
    table(
      {
        provider: choice(SEARCH_PROVIDERS)("The search service. Only the first entry is used."),
        api_key_env: text("The variable that holds its key."),
        base_url: text("Another address for it."),
      },
      ["provider"],
    ),
  ),
  store,
  connections: table({
    sql: named(table({ url: text("A `postgres://`, `mysql://` or `sqlite://` URL.") }, ["url"])),
    http: named(
      table({
        auth: strings(
          "`type` (basic, bearer or api_key), with `username` and `password`, `token`, or `key` and `value`.",
        ),
        headers: strings("Headers for every request."),
        proxy: text("A proxy for this connection."),
      }),
    ),
    smtp: named(MAIL_SERVER),
    imap: named(MAIL_SERVER),
  }),
};

export type FileSettings = Sections<typeof COMMON_SECTIONS>;
