import type { BrowserContext, Dialog, Page, Request } from "playwright-core";
import { plural, summarise, ToolError } from "../../core/index.js";
import { briefly } from "./briefly.js";

/** The pages of one browser, and what they do unasked. */
export interface Tabs {
  all(): Page[];
  /** The page in hand. One is opened if there is none. */
  current(): Promise<Page>;
  /** Counting from 1. */
  at(number: number): Page;
  choose(page: Page): void;
  open(): Promise<Page>;
  /** A page in an endless loop cannot even be left for another. */
  closeHung(): Promise<void>;
  /** Whether a page is waiting for a document or for data. */
  isLoading(since: number): boolean;
  /** What a confirm or prompt dialog gets: true for OK, or text to enter. Without it, Cancel. */
  answer?: string | boolean;
}

export function watchTabs(context: BrowserContext, maxPages: number, note: (text: string) => void): Tabs {
  const kept = new Set<Page>();
  const requests = new Map<Request, number>();
  const limit = `[browser] max_pages allows ${plural(maxPages, "page")}`;
  let chosen: Page | undefined;

  function close(page: Page, why: string): void {
    note(why);
    kept.delete(page);
    page.close().catch(() => {});
  }

  function adopt(page: Page): void {
    if (kept.size >= maxPages) {
      close(page, `A pop-up was closed, since ${limit}.`);
      return;
    }
    if (kept.size > 0) note(`Page ${kept.size + 1} opened, and is now the current one.`);
    kept.add(page);
    chosen = page;
    page.on("close", () => kept.delete(page)).on("crash", () => close(page, "A page crashed and was closed."));
  }

  function answer(dialog: Dialog): Promise<void> {
    const isQuestion = dialog.type() === "confirm" || dialog.type() === "prompt";
    const said = `A dialog said "${summarise(dialog.message(), 200)}"`;
    if (isQuestion && !tabs.answer) {
      note(`${said} and was cancelled. To agree, click again with dialog="ok", or with the text to enter.`);
      return dialog.dismiss();
    }
    if (dialog.type() !== "beforeunload") note(`${said} and was accepted.`);
    return dialog.accept(typeof tabs.answer === "string" ? tabs.answer : dialog.defaultValue());
  }

  const tabs: Tabs = {
    all: () => [...kept],
    async current() {
      if (!chosen || !kept.has(chosen)) chosen = tabs.all().at(-1) ?? (await tabs.open());
      return chosen;
    },
    at(number) {
      const page = tabs.all()[number - 1];
      if (page) return page;
      throw new ToolError(`There is no page ${number}. Call browser_list_pages.`);
    },
    choose(page) {
      chosen = page;
    },
    open() {
      if (kept.size >= maxPages) throw new ToolError(`${limit}. Close one with browser_close, or use the current one.`);
      return context.newPage();
    },
    async closeHung() {
      const page = chosen;
      if (!page || (await briefly(Promise.allSettled([page.evaluate("0")])))) return;
      close(page, "A page did not answer and was closed.");
    },
    isLoading: (since) => [...requests.values()].some((began) => began >= since),
  };

  for (const page of context.pages()) adopt(page);
  context
    .on("page", adopt)
    .on("dialog", (dialog) => answer(dialog).catch(() => {}))
    .on("request", (request) => {
      if (["document", "script", "xhr", "fetch"].includes(request.resourceType())) requests.set(request, Date.now());
    })
    .on("requestfinished", (request) => requests.delete(request))
    .on("requestfailed", (request) => requests.delete(request));
  return tabs;
}
