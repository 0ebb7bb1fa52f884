import { expect, test } from "vitest";
import { evaluate } from "./compile.js";

const data = {
  user: { name: "Ada", tags: ["a", "b"] },
  nobody: null,
  people: [
    { name: "Bo", age: 30 },
    { name: "Cy", age: 15 },
  ],
};

test.each([
  ["1 + 2 * 3 - 4 / 8", 6.5],
  ["[-2 ** 2, 2 ^ 3 ^ 2, 7 % 4]", [-4, 512, 3]],
  ["[0x2A, 0o52, 0b101010, 1_000, .5, 1e3] // note", [42, 42, 42, 1000, 0.5, 1000]],
  [String.raw`'a\n\u00e9\x41\'' + /* note */ "b"`, "a\néA'b"],
  ["`a\\n`", "a\\n"],
  ["{a: 1, 'b c': 2, 3: 4, (1 + 1): 5,}", { a: 1, "b c": 2, 3: 4, 2: 5 }],
  ["not true or true and !false", true],
  ["[1 < 2 < 3, 3 > 2 > 2, 'a' < 'b', [1, {a: 2}] == [1, {a: 2}], 1 != '1']", [true, false, true, true, true]],
  ["['a' in user.tags, 'name' in user, 3 not in 1..2, 'x' in nobody]", [true, true, true, false]],
  ["['abc' contains 'b', 'abc' not startsWith 'a', nobody endsWith 'c']", [true, false, false]],
  ["'ABC' matches '(?i)^a.c$'", true],
  ["[nobody?.a.b, nobody?.[0], user.age ?? 7, user.tags[-1], user.tags[9]]", [null, null, 7, "b", null]],
  ["[(1..5)[1:-1], (1..5)[:2], 'hello'[3:]]", [[2, 3, 4], [1, 2], "lo"]],
  ["let x = 2; let y = x * 3; if y > 9 { 'a' } else if y > 5 { 'b' } else { 'c' }", "b"],
  ["false ? 1 : true ? 2 : 3", 2],
  ["user.name | lower() | split('d')", ["a", "a"]],
  ["'user' in $env", true],
  ["filter(people, {.age > 18}) | map(.name)", ["Bo"]],
  ["map(people, {name: .name, at: #index})[1]", { name: "Cy", at: 1 }],
  ["map(people, { let p = #; count(people, .age < p.age) })", [1, 0]],
  ["[all([], # > 1), any(1..2, # > 1), one(1..3, # > 1), none(1..2, # > 2)]", [true, true, false, true]],
  ["[find(1..4, # > 2), findLast(1..4, # > 2), findIndex(1..4, # > 9), findLastIndex(1..4, # > 2)]", [3, 4, null, 3]],
  ["[reduce(1..4, #acc * #), reduce([], #acc + #, 7), sum(1..3), sum(people, .age)]", [24, 7, 6, 45]],
  ["groupBy(1..3, # % 2)", { 0: [2], 1: [1, 3] }],
  ["[sortBy(people, .age)[0].name, sort([3, 10, 4], 'desc')]", ["Cy", [10, 4, 3]]],
  ["concat(take(1..9, 2), reverse(1..2), flatten([[[5]]])) | uniq()", [1, 2, 5]],
  ["[first([]), last(1..3), get(user, 'name'), len('é😀'), len(user)]", [null, 3, "Ada", 2, 2]],
  ["[keys({a: 1}), values({a: 1}), fromPairs(toPairs({a: 1}))]", [["a"], [1], { a: 1 }]],
  ["[trim(' a '), trim('_a_', '_'), trimPrefix('ab', 'a'), trimSuffix('ab', 'b')]", ["a", "a", "b", "a"]],
  ["concat(split('a,b,c', ',', 2), splitAfter('a,b', ','))", ["a", "b,c", "a,", "b"]],
  ["[replace('a.a', 'a', '$&'), repeat('ab', 2), join(['a', 'b'], '-')]", ["$&.$&", "abab", "a-b"]],
  ["[indexOf('aba', 'a'), lastIndexOf('aba', 'a'), hasPrefix('ab', 'a'), hasSuffix('ab', 'a')]", [0, 2, true, false]],
  ["[max(1, [9, [3]]), min(4, 2), mean(1..4), median([9, 1, 2]), median(1..4), round(-1.5)]", [9, 2, 2.5, 2, 2.5, -2]],
  ["[bitand(10, 12), bitnand(10, 12), bitnot(10), bitshl(1, 40), bitshr(45, 2)]", [8, 2, -11, 2 ** 40, 11]],
  ["[int('12'), int(1.9), float('1.5'), string(1), type(1.5), type(now())]", [12, 1, 1.5, "1", "float", "time.Time"]],
  ["[fromJSON(toJSON(user)) == user, fromBase64(toBase64('é'))]", [true, "é"]],
  ["string(date('2023-08-14') + 2 * duration('1h30m'))", "2023-08-14T03:00:00Z"],
  ["string(date('2023-08-14T02:00:00+02:00') - date('13 Aug 23 22:30 UTC'))", "1h30m0s"],
  ["date('14.8.2023 1pm', '2.1.2006 3pm', 'Europe/Zurich').UTC().Format('Mon Jan 2 15:04')", "Mon Aug 14 11:00"],
  ["date('2023-01-31').In(timezone('Asia/Tokyo')).AddDate(0, 0, 1).String()", "2023-02-01T09:00:00+09:00"],
  ["[date('2024-03-01').YearDay(), duration('1h').Seconds()]", [61, 3600]],
])("%s", (source, expected) => {
  expect(evaluate(source, data)).toEqual(expected);
});

test.each([
  ["1 +", "Expected a value but found the end. (at column 4 of `1 +`)"],
  ["1 +\n usr", "Unknown name usr. Did you mean user? (at line 2, column 2 of `1 + usr`)"],
  ["uper('a')", "Unknown function uper. Did you mean upper? (at column 1"],
  ["'a' + 1", "+ does not take string and int. Convert with int(), float() or string(). (at column 5"],
  ["'5' > 0", "Cannot compare string with int."],
  ["1 + upper(1)", "upper() needs a string as argument 1 but got int. (at column 5"],
  ["nobody.name", "Cannot read name of nil. Write ?. where a value may be missing. (at column 8"],
  ["1 && true", "Expected true or false but got int."],
  ["'abc", "This string is never closed."],
  ["# + 1", "# has no meaning outside a predicate."],
  ["'a' matches '('", "Not a regular expression"],
  ["date('2023-02-30')", "Cannot read"],
  ["int('1x')", '"1x" is not an integer.'],
])("%j fails with its position", (source, message) => {
  expect(() => evaluate(source, data)).toThrow(message);
});

test("a caller's functions beat the builtins, and may have dotted names", () => {
  const functions = { join: (args) => [...args.list(0), ...args.list(1)], "user.id": () => 7 };
  expect(evaluate("join([user.id()], [user.name])", data, functions)).toEqual([7, "Ada"]);
});

test.each([
  ["[round(1.005, 2), round(-2.5), round(1250, -2), round(1e300, 15)]", [1.01, -3, 1300, 1e300]],
  ["user.name | upper", "ADA"],
  ["nobody == null", true],
  ["[user.length, now().length]", [null, null]],
])("%s, as people write it elsewhere, works", (source, value) => expect(evaluate(source, data)).toEqual(value));

test.each([
  ["user.tags.length", "Write len("],
  ["user.name.length", "Write len("],
  ["floor(1.25, 1)", "floor() takes 1 argument but got 2."],
  ["trimPrefix('ab', 'a', 'b')", "takes 2 arguments but got 3."],
  ["now('Europe/Berlin')", "takes 0 arguments"],
  ["now().Format('YYYY-MM-DD')", 'Write one such as "02/01/2006 15:04"'],
  ["date('2024', '%Y')", "A layout shows how"],
  ["1 === 1", "Compare with == or !=."],
  ["user.name = 'Ada'", "Compare with ==."],
  ["map(people, p => p.name)", "The item is #"],
  ["{{ user }} == 1", "Remove the {{ }}"],
  ["1 if true else 2", "condition ? a : b"],
  ["user.name.toLowerCase()", "as in lower(value)"],
  ["length(people)", "Did you mean len?"],
  ["“a”", "curly quote"],
])("%s is refused with advice", (source, told) => expect(() => evaluate(source, data)).toThrow(told));

test("nothing leads to a prototype or the host", () => {
  for (const target of ["user", "user.tags", "user.name", "now()", "(1)", "error"]) {
    for (const key of ["constructor", "__proto__", "toString", "ms", "stack"]) {
      expect(evaluate(`${target}.${key}`, { ...data, error: new Error("x") })).toBeNull();
      expect(() => evaluate(`${target}.${key}()`, { ...data, error: new Error("x") })).toThrow("has no method");
    }
  }
  for (const source of ["constructor", "toString()", "process"]) expect(() => evaluate(source)).toThrow("Unknown");
  for (const source of ["{__proto__: {a: 1}}", "fromPairs([['__proto__', {a: 1}]])", "groupBy([1], '__proto__')"]) {
    expect(Object.keys(evaluate(source))).toEqual(["__proto__"]);
  }
});

test.each([
  ["1..1e12", "steps"],
  ["repeat('x', 1e10)", "steps"],
  ["map(1..9999, map(1..9999, 1))", "steps"],
  ["reduce(1..99, #acc + #acc, 'x')", "steps"],
  ["reduce(1..99, [#acc, #acc], 1)", "steps"],
  ["len(toJSON(reduce(1..99, [#acc, #acc], 1)))", "steps"],
  ["let s = repeat('x', 99999); replace(s, 'x', s)", "steps"],
  ["reduce(1..9999, [#acc], 1)", "may nest"],
  ["(".repeat(9999), "may nest"],
  ["-".repeat(9999), "may nest"],
  [`1${"+1".repeat(9999)}`, "too long"],
  [`${"(1<".repeat(40)}1${"<1)".repeat(40)}`, "too long"],
  ["1".repeat(100_001), "characters"],
])("runaway %# is refused", (source, message) => {
  expect(() => evaluate(source)).toThrow(message);
});

test("a pattern that would backtrack for ever just fails to match", () => {
  expect(evaluate("repeat('a', 5000) + '!' matches '^(a+)+$'")).toBe(false);
});
