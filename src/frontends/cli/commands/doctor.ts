import { messageOf, type Notice, plural, VERSION } from "../../../core/index.js";
import { findChromium } from "../../../features/browser/index.js";
import { installCommand } from "../../../features/media/index.js";
import { findLackOfWorker, listSchedules } from "../../../features/schedules/index.js";
import { ripgrepPath } from "../../../host/files/ripgrep.js";
import type { Host } from "../../../host/host.js";
import { listModels } from "../../../models/choices.js";
import { type Flags, toOptions } from "../flags.js";
import { stopSignal, withRuntime } from "../lifetime.js";
import { print } from "../output.js";

/** `note` is something that Handloom can do without; `fail` is not. */
type Finding = [status: "ok" | "note" | "fail", text: string];

const MAX_MODELS_SHOWN = 6;

const program =
  (name: string, status: Finding[0], ifAbsent: string) =>
  async ({ programs }: Host): Promise<Finding> => {
    const path = programs.find(name);
    return path ? ["ok", path] : [status, `not found. ${ifAbsent}`];
  };

const CHECKS: Record<string, (host: Host, warnings: Notice[]) => Promise<Finding>> = {
  async settings({ settings: { agent } }, warnings) {
    return warnings.length > 0
      ? ["note", `${plural(warnings.length, "warning")}, shown above`]
      : ["ok", `mode ${agent.permission}`];
  },
  async store({ store, settings }) {
    await store.sessions.list(settings.cwd, 1);
    if (!store.sharedAt) return ["ok", settings.home];
    await store.kv(settings.agentName).sweep();
    return ["ok", `${settings.home}\nmemory, KV, runs and workflow sessions: ${store.sharedAt}`];
  },
  async schedules(host) {
    const [lack, all] = [await findLackOfWorker(host), await listSchedules(host)];
    return lack ? ["fail", lack] : ["ok", plural(all.length, "schedule")];
  },
  async undo(host) {
    const damaged = await (await host.undo()).check();
    if (damaged.length === 0) return ["ok", "the archive is sound"];
    const where = damaged.join(", ");
    return ["note", `a damaged archive was set aside, so older turns cannot be undone. You may delete ${where}`];
  },
  async models({ settings }) {
    const choices = (await listModels(settings, stopSignal())).slice(0, MAX_MODELS_SHOWN);
    const { backend, model } = settings.agent;
    const set = [backend, model].filter(Boolean).join("/") || "none, so the first of these is used";
    return ["ok", [`set: ${set}`, ...choices.map((each) => `${each.backend}/${each.model} (${each.note})`)].join("\n")];
  },
  async sandbox({ shell, settings, programs }) {
    const { kind, warning } = await shell.sandbox();
    if (kind === "bubblewrap" && settings.sandbox.network === "ask" && !programs.findBasic("nsenter"))
      return ["note", "Commands have no network, since nsenter is missing. Install util-linux."];
    if (kind !== "none") return ["ok", kind];
    return [settings.sandbox.mode === "require" ? "fail" : "note", warning ?? "switched off"];
  },
  async ripgrep() {
    return ["ok", await ripgrepPath()];
  },
  bash: program("bash", "fail", "Install it to run commands."),
  git: program("git", "note", "Install it for the git tool; undo works without it."),
  python: program("python3", "note", "Install it for workflows' python resources."),
  rtk: program("rtk", "note", "It shortens command output: brew install rtk"),
  tesseract: program("tesseract", "note", `For OCR: ${installCommand("tesseract")}`),
  poppler: program("pdftoppm", "note", `For OCR of a PDF: ${installCommand("pdftoppm")}`),
  whisper: program("whisper-cli", "note", `For offline transcription: ${installCommand("whisper-cli")}`),
  ffmpeg: program("ffmpeg", "note", `For more kinds of audio and video: ${installCommand("ffmpeg")}`),
  async browser(host) {
    const { enabled, image, cdp_url } = host.settings.browser;
    if (!enabled) return ["note", "off. Set [browser] enabled = true to use it."];
    if (cdp_url) return ["note", "at cdp_url, not tried"];
    return image ? ["note", `the image ${image}, not tried`] : ["ok", findChromium(host)];
  },
};

export function run(flags: Flags): Promise<number> {
  return withRuntime(toOptions(flags), async ({ host }, warnings) => {
    print(`Handloom ${VERSION}, Node ${process.versions.node}, ${process.platform}`);
    let hasFailed = false;
    for (const [name, check] of Object.entries(CHECKS)) {
      const [status, text] = await check(host, warnings).catch((error): Finding => ["fail", messageOf(error)]);
      print(`${status.padEnd(5)} ${name.padEnd(9)} ${text.replaceAll("\n", `\n${" ".repeat(16)}`)}`);
      hasFailed ||= status === "fail";
    }
    return hasFailed ? 1 : 0;
  });
}
