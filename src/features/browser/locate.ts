import type { Frame, Locator, Page } from "playwright-core";
import { ToolError } from "../../core/index.js";

/** Also as models copy it from a snapshot: `[e5]`, `ref=e5`, `@e5`, `link "Tea" [e5]`. */
const REFERENCE = /^(?:(?:.* )?\[|@)?(?:ref=)?((?:f\d+)?e\d+)\]?$/;
/** `button "Save"`, or `Save button`. */
const WITH_ROLE = [/^(?<role>[a-z]+) "(?<name>.+)"$/, /^(?<name>.+) (?<role>button|link|checkbox|tab)$/];
/** A bare word such as `Search` or `Menu` is more likely a label than a tag. */
const SELECTOR_SIGNS = /[#.[>:=]/;

type Role = Parameters<Frame["getByRole"]>[0];

/** Finds one element by a snapshot's reference, by what it shows, or by a CSS selector. */
export async function locate(page: Page, target: string, { mayBeHidden = false } = {}): Promise<Locator> {
  const found =
    (await search(page, target.trim(), true)) ?? (mayBeHidden && (await search(page, target.trim(), false)));
  const advice = "Call browser_snapshot, and use a ref from it.";
  if (!found) throw new ToolError(`Nothing on the page matches "${target}" now. ${advice}`);
  const count = await countOf(found);
  if (count > 1) throw new ToolError(`${count} elements match "${target}". ${advice}`);
  return found;
}

export async function isShown(page: Page, target: string): Promise<boolean> {
  return (await search(page, target.trim(), true)) !== undefined;
}

async function search(page: Page, target: string, mustBeVisible: boolean): Promise<Locator | undefined> {
  const reference = REFERENCE.exec(target)?.[1];
  // A frame with no address has not begun to load, and would be waited for.
  const frames = page.frames().filter((frame) => frame.url());
  const byReading = readingsOf(target).flatMap((reading) => frames.map(reading));
  const candidates = reference
    ? [page.locator(`aria-ref=${reference}`)]
    : byReading.map((each) => (mustBeVisible ? each.filter({ visible: true }) : each));
  for (const candidate of candidates) if (await countOf(candidate)) return candidate;
  return undefined;
}

/** The likeliest first. */
function readingsOf(target: string): ((frame: Frame) => Locator)[] {
  const asSelector = (frame: Frame): Locator => frame.locator(target.replaceAll(":contains(", ":has-text("));
  const asWords = (exact: boolean): (typeof asSelector)[] => [
    (frame) => frame.getByLabel(target, { exact }).or(frame.getByPlaceholder(target, { exact })),
    (frame) => frame.getByRole("button", { name: target, exact }),
    (frame) => frame.getByRole("link", { name: target, exact }),
    (frame) => frame.getByText(target, { exact }),
  ];
  const { role, name } = WITH_ROLE.map((form) => form.exec(target)?.groups).find(Boolean) ?? {};
  const byRole = (frame: Frame): Locator => frame.getByRole(role as Role, { name, exact: true });
  // A bare number may be half a reference, and is a part of too many texts.
  const loosely = [...(role ? [byRole] : []), ...(/^\d+$/.test(target) ? [] : asWords(false))];
  if (SELECTOR_SIGNS.test(target)) return [asSelector, ...asWords(true), ...loosely];
  return [...asWords(true), ...(/[A-Z]/.test(target) ? [] : [asSelector]), ...loosely];
}

/** Text that is no valid selector matches nothing. */
function countOf(locator: Locator): Promise<number> {
  return locator.count().catch(() => 0);
}
