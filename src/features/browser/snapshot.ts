// The accessibility tree, without the wrappers and repeats that make up most of it.
import type { Frame, Page } from "playwright-core";
import { briefly } from "./briefly.js";

const CONTROLS = new Set([
  ...["link", "button", "textbox", "searchbox", "checkbox", "radio", "combobox", "listbox", "option", "slider"],
  ...["spinbutton", "switch", "tab", "menuitem", "menuitemcheckbox", "menuitemradio", "treeitem"],
]);
/** Roles that tell where one is. Any other role without a name only holds its content. */
const LANDMARKS = new Set(["navigation", "main", "dialog", "alertdialog", "alert", "iframe", "table", "heading"]);
/** Roles whose content goes on one line. */
const LINES: Record<string, string> = { paragraph: " ", listitem: " ", cell: " ", columnheader: " ", row: " | " };
const STATES = ["checked", "selected", "expanded", "pressed", "disabled", "invalid", "required"] as const;
const MAX_OPTIONS = 20;

export interface AriaNode extends Partial<Record<(typeof STATES)[number], boolean | string>> {
  role: string;
  name?: string;
  text?: string;
  placeholder?: string;
  ref?: string;
  cursor?: string;
  children?: (AriaNode | string)[];
}

export async function snapshot(page: Page): Promise<string> {
  const loaded = page.frames().filter((frame) => frame.url());
  await briefly(Promise.allSettled(loaded.map(prepare)));
  // A long page takes seconds. So may a sandboxed frame that never loads, which is left out when the time is up.
  const timeout = loaded.length < page.frames().length ? 5000 : 20_000;
  const tree: AriaNode[] = await page.ariaSnapshotJSON({ mode: "ai", timeout });
  await Promise.all(tree.map((node) => hidePasswords(page, node)));
  return tree
    .flatMap(linesOf)
    .filter((line) => line.trim())
    .join("\n");
}

function prepare(frame: Frame): Promise<void> {
  return frame.locator("iframe, [contenteditable]:not([role])").evaluateAll((elements) => {
    for (const element of elements) {
      // A frame that has not begun to load, such as a lazy one, is waited for unless a script has touched it.
      if (element.contentDocument) void element.contentWindow.Object;
      // Without a role, an editor would show as plain text.
      if (element.isContentEditable) element.setAttribute("role", "textbox");
    }
  });
}

/** The tree shows a password field's value like any other. */
async function hidePasswords(page: Page, node: AriaNode | string): Promise<void> {
  if (typeof node === "string") return;
  if (node.role.endsWith("box") && (node.text || (node.role === "textbox" && node.children))) {
    const type = node.ref ? await page.locator(`aria-ref=${node.ref}`).getAttribute("type") : "password";
    if (type?.toLowerCase() === "password") Object.assign(node, { text: "••••", children: undefined });
  }
  await Promise.all((node.children ?? []).map((child) => hidePasswords(page, child)));
}

function linesOf(node: AriaNode | string): string[] {
  if (typeof node === "string") return [node];
  const { role, ref, cursor, text, children = [] } = node;
  const name = node.name ?? node.placeholder;
  if (role === "img" && !name && !cursor) return [];
  const content = text ? [text] : contentOf(node);
  const isControl = ref !== undefined && (CONTROLS.has(role) || cursor === "pointer");

  if (!isControl && role in LINES) {
    const parts = content.length > 0 ? content : [name ?? ""];
    const holdsList = children.some((child) => typeof child === "object" && child.role === "list");
    const isFlat = !holdsList && parts.every((line) => !line.startsWith(" "));
    return isFlat ? [parts.join(LINES[role])] : parts;
  }
  if (!isControl && !name && !LANDMARKS.has(role)) return content;

  const states = STATES.filter((state) => node[state]).map((state) => (node[state] === "mixed" ? "mixed" : state));
  const label = [role === "generic" ? "clickable" : role, name && `"${name}"`, ...states, isControl && `[${ref}]`];
  const head = label.filter(Boolean).join(" ");
  if ([name, ""].includes(content.join(" "))) return [head];
  return content.length > 1 ? [`${head}:`, ...content.map((line) => ` ${line}`)] : [`${head}: ${content[0]}`];
}

function contentOf({ role, children = [] }: AriaNode): string[] {
  // A label's text is already its field's name.
  const names = new Set(children.map((child) => typeof child === "object" && CONTROLS.has(child.role) && child.name));
  const lines = children.filter((child) => !names.has(child as string)).flatMap(linesOf);
  if (role !== "combobox" || lines.length <= MAX_OPTIONS) return lines;
  const shown = lines.filter((line, index) => index < MAX_OPTIONS || line.endsWith(" selected"));
  return [...shown, `and ${lines.length - shown.length} more`];
}
