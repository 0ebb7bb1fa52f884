/** Writes a JSON object that ends with a list of values that are serialised already. The pieces are sent in order. */
export type BodyWriter = (fields: object, items: string[]) => Buffer[];

/** Each request extends the one before, so only its new items are turned into bytes. */
export function bodyWriter(key: string): BodyWriter {
  let written: string[] = [];
  /** The items, each after a comma. It is only ever added to, since an earlier request may still be on its way. */
  let bytes = Buffer.alloc(0);
  let size = 0;

  return (fields, items) => {
    if (!written.every((item, index) => item === items[index])) [written, bytes, size] = [[], Buffer.alloc(0), 0];
    const added = Buffer.from(["", ...items.slice(written.length)].join(","));
    if (size + added.length > bytes.length) bytes = Buffer.concat([bytes], (size + added.length) * 2);
    size += added.copy(bytes, size);
    written = items;
    return [
      Buffer.from(`${JSON.stringify(fields).slice(0, -1)},"${key}":[`),
      bytes.subarray(1, size),
      Buffer.from("]}"),
    ];
  };
}
