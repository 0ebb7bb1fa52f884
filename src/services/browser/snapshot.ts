// The accessibility tree, without the wrappers and repeats that make up most of it.
import type { Page } from "playwright-core";

const CONTROLS = new Set([
  ...["link", "button", "textbox", "searchbox", "checkbox", "radio", "combobox", "listbox", "option", "slider"],
  ...["spinbutton", "switch", "tab", "menuitem", "menuitemcheckbox", "menuitemradio", "treeitem"],
]);
/** Roles that tell where one is. Any other role without a name only holds its content. */
const LANDMARKS = new Set(["navigation", "main", "dialog", "alertdialog", "alert", "iframe", "table", "heading"]);
/** Roles whose content goes on one line. */
const LINES: Record<string, string> = { paragraph: " ", listitem: " ", cell: " ", columnheader: " ", row: " | " };
const STATES = ["checked", "selected", "expanded", "pressed", "disabled", "invalid", "required"] as const;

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
  const tree: AriaNode[] = await page.ariaSnapshotJSON({ mode: "ai" });
  await Promise.all(tree.map((node) => hidePasswords(page, node)));
  return tree.flatMap(linesOf).join("\n");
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
  // A label's text is already its field's name.
  const names = new Set(children.map((child) => typeof child === "object" && CONTROLS.has(child.role) && child.name));
  const content = text ? [text] : children.filter((child) => !names.has(child as string)).flatMap(linesOf);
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
  if (content.length > 1) return [`${head}:`, ...content.map((line) => ` ${line}`)];
  return [content[0] && content[0] !== name ? `${head}: ${content[0]}` : head];
}
