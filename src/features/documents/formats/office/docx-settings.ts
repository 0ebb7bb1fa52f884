import { child, type Element } from "../tree.js";

/** Word writes each property as an element, with its value in `val`. */
export const setting = (parent: Element | undefined, name: string): string | undefined =>
  child(parent, name)?.attributes.val;

/** A flag with no value is on. */
export const isOn = (flag: Element | undefined): boolean =>
  !!flag && !/^(0|false|off)$/.test(flag.attributes.val ?? "");
