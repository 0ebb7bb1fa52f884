import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { promisify } from "node:util";
import { formatBytes, HandloomError, type Image } from "../../core/index.js";
import { imageTypeOf } from "../files/signatures.js";
import type { Host } from "../host.js";

/** A program with its arguments, and the variable without which it has nothing to talk to. */
type Helper = [command: string[], needs?: string];

const COPIERS: Helper[] = [
  [["pbcopy"]],
  [["wl-copy"], "WAYLAND_DISPLAY"],
  [["xclip", "-selection", "clipboard"], "DISPLAY"],
  [["xsel", "--clipboard", "--input"], "DISPLAY"],
  [["tmux", "load-buffer", "-w", "-"], "TMUX"],
];
const IMAGE_READERS: Helper[] = [
  [["osascript", "-e", "the clipboard as «class PNGf»"]],
  [["wl-paste", "--type", "image"], "WAYLAND_DISPLAY"],
  [["xclip", "-selection", "clipboard", "-target", "image/png", "-out"], "DISPLAY"],
];
const TIMEOUT_MS = 5000;
const MAX_IMAGE_BYTES = 64_000_000;

function usable(helpers: Helper[], { programs, settings }: Host): { path: string; args: string[] }[] {
  return helpers.flatMap(([[name = "", ...args], needs]) => {
    const path = (!needs || settings.env[needs]) && programs.find(name);
    return path ? { path, args } : [];
  });
}

/** False if no program here could take it. */
export async function copyText(host: Host, text: string): Promise<boolean> {
  for (const { path, args } of usable(COPIERS, host)) {
    // It may leave a process behind to serve the text, so its output is not waited for.
    const child = spawn(path, args, {
      env: host.settings.env,
      stdio: ["pipe", "ignore", "ignore"],
      timeout: TIMEOUT_MS,
    });
    child.stdin.on("error", () => {}).end(text);
    const [code] = await once(child, "exit").catch(() => []);
    if (code === 0) return true;
  }
  return false;
}

export async function readClipboardImage(host: Host): Promise<Image> {
  const readers = usable(IMAGE_READERS, host);
  if (readers.length === 0)
    throw new HandloomError("To paste an image, this needs a display and wl-paste or xclip. @path attaches a file.");
  for (const { path, args } of readers) {
    const options = { env: host.settings.env, timeout: TIMEOUT_MS, maxBuffer: MAX_IMAGE_BYTES };
    const { stdout, code } = await promisify(execFile)(path, args, { ...options, encoding: "buffer" }).catch(
      (error) => error,
    );
    if (code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER")
      throw new HandloomError(`The clipboard's image is over ${formatBytes(MAX_IMAGE_BYTES)}.`);
    if (code !== undefined) continue;
    const isHex = stdout.toString("utf8", 0, 11) === "«data PNGf";
    const bytes: Buffer = isHex ? Buffer.from(stdout.toString("latin1", 11), "hex") : stdout;
    const mediaType = imageTypeOf(bytes);
    if (mediaType) return { mediaType, data: bytes.toString("base64") };
  }
  throw new HandloomError("The clipboard holds no image.");
}
