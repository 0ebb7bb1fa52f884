// What tools and workflows both do to a page.
import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Locator, Page } from "playwright-core";
import { type Call, formatBytes, messageOf, summarise, ToolError } from "../../core/index.js";
import { MAX_EDIT_BYTES, notFound, readRegular } from "../../host/files/regular.js";
import { briefly } from "./briefly.js";
import type { BrowserSession } from "./session.js";

const QUIET_MS = 150;
const SETTLE_MS = 3000;
/** Masking anything shorter would garble the page. Its own field is blanked all the same. */
const MIN_MASKED_LENGTH = 4;

/** What Playwright takes at once. */
const MAX_UPLOAD_BYTES = 50 * 2 ** 20;

const SPELLINGS: Record<string, string> = {
  ctrl: "Control",
  cmd: "Meta",
  esc: "Escape",
  return: "Enter",
  up: "ArrowUp",
  down: "ArrowDown",
  left: "ArrowLeft",
  right: "ArrowRight",
};

/** Takes a URL through the gate. */
export async function authorizeUrl(text: string, call: Call): Promise<URL> {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== "http:" && url?.protocol !== "https:")
    throw new ToolError(`"${summarise(text, 100)}" is not an http:// or https:// URL, and the browser opens no other.`);
  await call.authorize({ url: url.href });
  return url;
}

/** Gives the HTTP status, if a page came. */
export async function visit(session: BrowserSession, page: Page, url: URL, call: Call): Promise<number | undefined> {
  await session.policy.approve(url, call);
  // The proxy would refuse it too, but a page that is open would be lost, or a cached one shown.
  await session.policy.admit(url).catch((error) => {
    if (error instanceof ToolError) throw new ToolError(`Blocked: ${error.message}`);
  });
  try {
    return (await page.goto(url.href, { waitUntil: "domcontentloaded", signal: call.signal }))?.status();
  } catch (error) {
    if (messageOf(error).includes("Download is starting")) return undefined;
    // A page that still waits for its server answers nothing, and would be taken for hung.
    if (call.signal.aborted || (error as Error).name === "TimeoutError") await briefly(stopLoading(page), 1000);
    // Chromium's error page is still on its way, and would interrupt the next visit.
    await sleep(QUIET_MS);
    throw error;
  }
}

async function stopLoading(page: Page): Promise<void> {
  const devTools = await page.context().newCDPSession(page);
  await devTools.send("Page.stopLoading");
  await devTools.detach();
}

/** Acts, and then gives the requests and downloads that this began a short time to end. */
export async function settled<Value>({ tabs, downloads }: BrowserSession, act: () => Promise<Value>): Promise<Value> {
  const began = Date.now();
  const value = await act();
  const deadline = Date.now() + SETTLE_MS;
  for (let busyAt = Date.now(); Date.now() < Math.min(busyAt + QUIET_MS, deadline); await sleep(25)) {
    if (tabs.isLoading(began) || downloads.pending.size > 0) busyAt = Date.now();
  }
  return value;
}

export function isPasswordField(field: Locator): Promise<boolean> {
  return field.evaluate((element) => (element.control ?? element).type === "password");
}

/** Whether a field takes a password. If so, `value` is masked in all later output. */
export async function guardPassword(session: BrowserSession, field: Locator, value: string): Promise<boolean> {
  const isPassword = await isPasswordField(field);
  if (isPassword && value.length >= MIN_MASKED_LENGTH) session.passwords.add(value);
  return isPassword;
}

/** The elements that show a typed password. Texts are compared here, so that no frame is sent a password that it lacks. */
export async function revealedPasswords({ passwords }: BrowserSession, page: Page): Promise<Locator[]> {
  if (passwords.size === 0) return [];
  const passwordsIn = (text: string): string[] => [...passwords].filter((password) => text.includes(password));
  // A frame that has not loaded has no URL, and would never answer.
  const found = page
    .frames()
    .filter((frame) => frame.url())
    .map(async (frame) => {
      const fields = frame.locator("input:not([type=password]), textarea");
      const values = await fields.evaluateAll((elements) => elements.map(({ value }) => value));
      const text = (await frame.locator(":root").allInnerTexts()).join("");
      return [
        ...values.flatMap((value, index) => (passwordsIn(value).length > 0 ? [fields.nth(index)] : [])),
        ...passwordsIn(text).map((password) => frame.getByText(password)),
      ];
    });
  return (await Promise.all(found)).flat();
}

/** `target` is a file input, or whatever opens the file chooser. The files are read as `read_file` would read them. */
export async function upload({ host }: BrowserSession, target: Locator, names: string[], call: Call): Promise<void> {
  const files = [];
  let bytes = 0;
  for (const name of names) {
    const path = await host.files.locate(name, call);
    const source = readRegular(path, name, MAX_EDIT_BYTES);
    if (!source) throw notFound(path, name);
    if (source.size > MAX_EDIT_BYTES)
      throw new ToolError(`${name} is too large to upload: the limit is ${formatBytes(MAX_EDIT_BYTES)}.`);
    bytes += source.size;
    if (bytes >= MAX_UPLOAD_BYTES)
      throw new ToolError(`The files are too large to upload together: the limit is ${formatBytes(MAX_UPLOAD_BYTES)}.`);
    // Playwright then takes the type from the name.
    files.push({ name: basename(name), mimeType: "", buffer: source.start });
  }
  if (await target.evaluate((element) => element.type === "file")) return target.setInputFiles(files);
  const [chooser] = await Promise.all([
    target.page().waitForEvent("filechooser"),
    target.click({ signal: call.signal }),
  ]);
  await chooser.setFiles(files);
}

/** Playwright knows each key by one spelling only. */
export function spellKeys(keys: string): string {
  return keys.replace(/(?:(?:page|arrow)[ _-])?[a-z]{2,}\d*|f\d+/gi, (word) => {
    const folded = word.toLowerCase().replace(/[ _-]/, "");
    // Such as CapsLock or ControlOrMeta.
    if (/^[A-Z][a-z]+[A-Z]/.test(word)) return word;
    return SPELLINGS[folded] ?? folded.replace(/^.|(?<=^(arrow|page))./g, (letter) => letter.toUpperCase());
  });
}
