import { execFileSync } from "node:child_process";
import { rgPath } from "@vscode/ripgrep";
import { expect, test } from "vitest";
import { definedBy, definingPattern } from "./patterns.js";

test.each([
  ["typescript", "export default async function* größe(a) {", "function größe"],
  ["typescript", "export const add = async (a: number): Promise<number> => a;", "function add"],
  ["typescript", "export const enum Colour {", "enum Colour"],
  ["typescript", "export type Id<T> = T;", "type Id"],
  ["javascriptreact", "const $limit = 3;", "variable $limit"],
  ["typescript", "  private async load<T>(id: string): Promise<T> {", "method load"],
  ["typescript", "  on(event: 'end', listener: () => void): this {", "method on"],
  ["typescript", "  private onClick = async (event: Event) => {", "method onClick"],
  ["python", "    async def fetch(self):", "function fetch"],
  ["python", "LIMIT: int = 3", "variable LIMIT"],
  ["go", "func (c *Cart) Total() int {", "method Total"],
  ["go", "type Cart struct {", "type Cart"],
  ["rust", "pub(crate) const fn size() -> u8 {", "function size"],
  ["rust", "pub const MAX: u8 = 3;", "constant MAX"],
  ["ruby", "  def self.build(a)", "function build"],
  ["c", "static char *copy_name(const char *name)", "function copy_name"],
  ["c", "#define MAX 3", "macro MAX"],
  ["cpp", "int Cart::total() const {", "function total"],
  ["java", "  public static List<String> names(int n) throws IOException {", "function names"],
  ["csharp", "  public int Count { get; set; }", "field Count"],
  ["kotlin", "data class Point(val x: Int)", "class Point"],
  ["scala", "  override def size: Int = 3", "function size"],
  ["swift", "public protocol Shape {", "protocol Shape"],
  ["php", "  public function save($row) {", "function save"],
  ["lua", "function M.setup(options)", "function setup"],
  ["shellscript", "step() {", "function step"],
  ["zig", "pub fn main() void {", "function main"],
])("%s: %s", (language, line, expected) => {
  const { kind, name } = definedBy(line, language);
  expect(`${kind} ${name}`).toBe(expected);
  const input = `use(${name});\n${line}\n`;
  expect(execFileSync(rgPath, ["--no-config", "-e", definingPattern(name), "-"], { input }).toString()).toBe(
    `${line}\n`,
  );
});

test.each([
  ["typescript", "  if (ready) {"],
  ["typescript", "  while(ready) {"],
  ["typescript", '  test("adds", () => {'],
  ["typescript", "  each(rows, function (row) {"],
  ["typescript", "  each((row): void => {"],
  ["typescript", "  type Host,"],
  ["typescript", "// function old() {"],
  ["python", "total == 3"],
  ["c", "  return copy_name(a,"],
  ["c", "  } else if (ready) {"],
  ["c", "int copy_name(char *name);"],
  ["java", "    new Thread(task) {"],
  ["markdown", "class Notes"],
])("%s: %s defines nothing", (language, line) => {
  expect(definedBy(line, language)).toBeUndefined();
});
