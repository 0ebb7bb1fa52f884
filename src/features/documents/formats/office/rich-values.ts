import type { Archive } from "../archive.js";
import { figure } from "../markdown.js";
import { child, type Element, elementsOf, findAll, textIn } from "../tree.js";
import type { Relations } from "./relations.js";

/**
 * A cell that holds a picture, a place or a stock has the value `#VALUE!`, for older versions of Excel.
 * This is what each shows, by the cell's `vm`, from 1.
 */
export async function richValuesOf(archive: Archive, relations: Relations): Promise<(string | undefined)[]> {
  const part = (type: string): Promise<Element> => archive.xml(relations.ofType(type)[0] ?? "");
  const values = findAll(await part("rdRichValue"), "rv");
  if (values.length === 0) return [];
  const [metadata, structures] = [await part("sheetMetadata"), findAll(await part("rdRichValueStructure"), "s")];
  const blocks = elementsOf(findAll(metadata, "futureMetadata").find((each) => each.attributes.name === "XLRICHVALUE"));

  const structureOf = (value: Element | undefined): Element | undefined => structures[Number(value?.attributes.s)];
  function field(value: Element | undefined, name: string): string | undefined {
    const index = elementsOf(structureOf(value)).findIndex(({ attributes }) => attributes.n === name);
    const found = findAll(value, "v")[index];
    return found && textIn(found);
  }

  return elementsOf(findAll(metadata, "valueMetadata")[0]).map((entry) => {
    const block = blocks[Number(child(entry, "rc")?.attributes.v)];
    const own = values[Number(findAll(block, "rvb")[0]?.attributes.i)];
    // Some only point to the value that has their fields.
    const value = values[Number(field(own, "%cvi"))] ?? own;
    const isPicture = /image/i.test(structureOf(value)?.attributes.t ?? "");
    return isPicture ? figure(field(value, "Text")) : field(value, "_DisplayString");
  });
}
