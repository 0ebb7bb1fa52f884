import type { Locator } from "playwright-core";
import { summarise, ToolError } from "../../core/index.js";

interface Option {
  label: string;
  value: string;
}

/** Chooses in a `<select>`, or in a list that the page draws itself. */
export async function choose(list: Locator, values: string[], signal: AbortSignal): Promise<void> {
  const options: Option[] | undefined = await list.evaluate((element) => {
    const select = element.control ?? element;
    return select.tagName === "SELECT" ? [...select].map(({ label, value }) => ({ label, value })) : undefined;
  });
  if (options) {
    const chosen = values.map((value) => ({ index: indexOf(options, value) }));
    await list.selectOption(chosen, { signal });
  } else for (const value of values) await clickOption(list, value, signal);
}

function indexOf(options: Option[], wanted: string): number {
  const exact = options.findIndex(({ label, value }) => label === wanted || value === wanted);
  const index = exact >= 0 ? exact : options.findIndex(({ label }) => label.toLowerCase() === wanted.toLowerCase());
  if (index >= 0) return index;
  const labels = options.map(({ label }) => label);
  const near = labels.filter((label) => label.toLowerCase().includes(wanted.toLowerCase()));
  throw noOption(wanted, near.length > 0 ? near : labels);
}

async function clickOption(list: Locator, name: string, signal: AbortSignal): Promise<void> {
  const frame = (await (await list.elementHandle())?.ownerFrame()) ?? list.page();
  const drawn = frame.locator("[role=option]:visible");
  // Those of a list that is already open, or always is.
  const isOpen = (await list.getAttribute("aria-expanded")) === "true" || (await list.locator(drawn).count()) > 0;
  if (!isOpen) await list.click({ signal });
  await drawn
    .first()
    .waitFor({ signal })
    .catch(() => {
      throw new ToolError("That is no drop-down list, or it showed no options. Use browser_click.");
    });
  const named = (exact: boolean): Locator => drawn.and(frame.getByRole("option", { name, exact }));
  for (const option of [named(true), named(false)]) if ((await option.count()) === 1) return option.click({ signal });
  throw noOption(name, await drawn.allTextContents());
}

function noOption(wanted: string, labels: string[]): ToolError {
  return new ToolError(`No one option is "${wanted}". Choose from: ${summarise(labels.join(", "), 2000)}`);
}
