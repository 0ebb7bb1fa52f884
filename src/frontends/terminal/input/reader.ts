import type { Tty } from "../tty.js";
import type { Page } from "../types.js";
import type { Pager } from "./pager.js";

/** The pager's hold on the screen and the keys. */
export interface PagerHost {
  /** Resolves when the user closes it. */
  open(pages: Page[], first: number): Promise<void>;
  /** False if it is not open. */
  take(key: string): boolean;
  close(): void;
}

export function createReader({ terminal, screen }: Tty, news: () => string | undefined): PagerHost {
  let current: { pager: Pager; resolve(): void } | undefined;

  function close(): void {
    if (current) screen.cover(undefined);
    current?.resolve();
    current = undefined;
  }

  return {
    close,
    async open(pages, first) {
      const { createPager } = await import("./pager.js");
      close();
      const pager = createPager({ pages, first, terminal, news, refresh: screen.refresh, onClose: close });
      screen.cover(pager.rows);
      await new Promise<void>((resolve) => {
        current = { pager, resolve };
      });
    },
    take(key) {
      const pager = current?.pager;
      pager?.press(key);
      return pager !== undefined;
    },
  };
}
