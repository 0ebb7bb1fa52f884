import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { workspace } from "../../../test/support/toolbox.js";

const guessed = (name) =>
  `[Not valid UTF-8. Read as ${name}, a guess. If letters look wrong, name the encoding or convert the text.]\n`;

/** What each tool that reads text gives for the file. */
async function readings(bytes, more = {}) {
  const { text } = await workspace({ files: { f: bytes } });
  return [
    await text("load_document", { source: "f", ...more }),
    await text("tail_file", { file_path: "f", ...more }),
    (await text("read_file", { file_path: "f", ...more })).replace(/^\d\| /gm, ""),
  ];
}

test.each([
  ["品名と数量\nりんごとみかん", "CP932"],
  ["名前,年齢\n佐藤,30", "CP932"],
  [`${"今日は良い天気ですね。".repeat(30)}x${"港に船が着きました。".repeat(30)}`, "CP932"],
  ["今天天气很好，我们去公园散步。", "GB18030"],
  ["오늘은 날씨가 좋아서 산책을 합니다.", "CP949"],
  ['price = "£5"', "Windows-1252"],
  ["año 2020, © Zoë", "Windows-1252"],
  ["café", "Windows-1252"],
  ["low 18.5°C, high 21°C", "Windows-1252"],
  ["Zoë\0, café", "Windows-1252"],
])("%j in %s is decoded, and the guess is stated", async (content, encoding) => {
  expect(await readings(iconv.encode(content, encoding))).toEqual(Array(3).fill(guessed(encoding) + content));
});

test.each(["a log with a \0 in it", "a\0b"])("%j is text", async (content) => {
  expect(await readings(content)).toEqual(Array(3).fill(content));
});

const damaged = Buffer.concat([Buffer.from("café à Zürich\nbad "), Buffer.of(0xe9, 0x0a), Buffer.from("end")]);

test.each([
  ["windows-1251", iconv.encode("имя и город\nИван из Москвы", "1251"), "имя и город\nИван из Москвы"],
  ["CP1250", iconv.encode("Łódź", "1250"), "Łódź"],
  ["utf-8", damaged, "café à Zürich\nbad \uFFFD\nend"],
])("text in %s is said to be a guess until its encoding is named", async (encoding, bytes, content) => {
  for (const reading of await readings(bytes)) expect(reading).toContain(guessed("Windows-1252"));
  expect(await readings(bytes, { encoding })).toEqual(Array(3).fill(content));
});

test("Big5 is read when it is named", async () => {
  const content = "船今天早上抵達港口。";
  expect(await readings(iconv.encode(content, "big5"), { encoding: "big5" })).toEqual(Array(3).fill(content));
});

test.each(["martian", "hex", "base64", "utf-16le", "utf-7"])(
  "%s is refused, since secrets could pass in it",
  async (encoding) => {
    for (const reading of await readings(damaged, { encoding }))
      expect(reading).toContain(`${encoding} is not an encoding that extends ASCII`);
  },
);

test("an edit uses the encoding that the read named", async () => {
  const { text, read } = await workspace({ files: { f: iconv.encode("Иван\nМосква\n", "1251") } });
  await text("read_file", { file_path: "f", encoding: "windows-1251" });
  await text("edit_file", { file_path: "f", old_string: "Москва", new_string: "Казань" });
  expect(read("f", "latin1")).toBe(iconv.encode("Иван\nКазань\n", "1251").toString("latin1"));
});

test.each([
  [undefined, "fin"],
  ["UTF-8", "end"],
])("an edit of UTF-8 with a bad byte, read as %s, keeps that byte or is refused", async (encoding, last) => {
  const { text, read } = await workspace({ files: { f: damaged } });
  await text("read_file", { file_path: "f", encoding });
  await text("edit_file", { file_path: "f", old_string: "end", new_string: "fin" });
  expect(read("f", "latin1")).toBe(damaged.toString("latin1").replace("end", last));
});

test.each(["f.csv", "f.txt"])("a guess that only the end of %s needs is stated", async (source) => {
  const { text } = await workspace({ files: { [source]: iconv.encode(`${"a,b\n".repeat(100_000)}Zoë,1\n`, "1252") } });
  const page = await text("load_document", { source, start_index: source === "f.csv" ? 599_000 : 399_000 });
  expect(page).toContain(guessed("Windows-1252"));
});

test.each([
  ["<html><p>", guessed("CP932")],
  ['<html><meta charset="Shift_JIS"><p>', ""],
])("HTML that starts %s is decoded", async (start, notice) => {
  const { text } = await workspace({ files: { f: iconv.encode(`${start}品名と数量、りんごとみかん`, "shift_jis") } });
  expect(await text("load_document", { source: "f" })).toBe(`${notice}品名と数量、りんごとみかん`);
});

test("a ranked search names the files whose encoding is a guess, also from its index", async () => {
  const { text } = await workspace({ files: { "a.txt": iconv.encode("dock Иван", "1251"), "b.txt": "dock" } });
  for (const query of ["dock", "Иван"])
    expect(await text("search_local", { query, ranked: true })).toContain("beyond ASCII may be missed in: a.txt.]");
});
