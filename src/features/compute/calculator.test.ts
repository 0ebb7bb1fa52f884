import fc from "fast-check";
import { expect, test } from "vitest";
import { workspace } from "../../../test/support/toolbox.js";

const ANSWERS = {
  "0.1 + 0.2": "0.3",
  "1.1 * 1.1 - 1.21": "0",
  "1 / 3 * 3": "1",
  "2 / 3": "≈0.66666666666666666667",
  "10^30 / 3": "≈333333333333333333333333333333.3333",
  "2 ** 64": "18446744073709551616",
  "2^400": String(2n ** 400n),
  "25!": "15511210043330985984000000",
  "7^1000 mod 13": "9",
  "(7^1000 % 13) / 2": "4.5",
  "10^120 + 1 - 10^120": "1",
  "-2^2": "-4",
  "2^-2": "0.25",
  "-7 // 2": "-4",
  "7.5 // 2": "3",
  "-7 % 3": "2",
  "7.5 % 2": "1.5",
  "math.sqrt(16) + Math.PI * 0": "4",
  "sqrt(2)": "≈1.4142135623730950488",
  "√9 + 3²": "12",
  "6 × 7 ÷ 2 − 1": "20",
  "3 x 4 =": "12",
  "1_000 * 2": "2000",
  "$1,250,000.50 * 2": "2500001",
  "max(1,200)": "200",
  "15% of 80": "12",
  "80 + 15%": "92",
  "round(2.675, 2)": "2.68",
  "floor(2.9999999999999999)": "2",
  "sin(pi)": "0",
  "sin(30°)": "0.5",
  "math.cos(math.radians(60))": "0.5",
  "ln(e) + log(8, 2) + log10(100)": "6",
  "comb(52, 5)": "2598960",
  "mean([1, 2, 6])": "3",
  "sqrt(-4)": "2i",
  "0xff + 1": "256",
  "1e20 + 1 == 1e20": "false",
  "10^100 + 1 == 10^100": "false",
  "10^100 - 1 < 10^100": "true",
  "gcd(2^400 + 1, 3)": "1",
  "10 % -3": "-2",
  "2²³ * 10⁻³": "8388.608",
  "1\n+ 2": "3",
  "tan(45°)": "1",
  "max(100, 200, 3)": "200",
  "1e-30 * 2": "2e-30",
  "x = 3; x * 2": "6",
  "5 km to m": "5000 m",
  "1 mi to km": "1.609344 km",
  "212 °F to °C": "100 degC",
  "3 inch + 2 cm in mm": "96.2 mm",
};

test("answers exactly, in the spellings that models use", async () => {
  const { text } = await workspace();
  const answers = {};
  for (const expression of Object.keys(ANSWERS)) answers[expression] = await text("calc", { expr: expression });
  expect(answers).toEqual(ANSWERS);
});

test("agrees with integer arithmetic on sums of money", async () => {
  const { text } = await workspace({ config: 'agent.tools = "lean"' });
  const money = (cents) => `${cents / 100n}.${String(cents % 100n).padStart(2, "0")}`;
  const cents = fc.bigInt(0n, 10n ** 25n);
  await fc.assert(
    fc.asyncProperty(cents, cents, async (a, b) => {
      expect(await text("calculator", { expression: `(${money(a)} + ${money(b)}) * 100` })).toBe(String(a + b));
    }),
  );
});

test("refuses what has no value or reaches for the host, and remembers nothing", async () => {
  const { call, text } = await workspace();
  await call("calculator", { expression: "kept = 1" });
  const refused = [
    "kept",
    "1 / 0",
    "5 % 0",
    "2 +",
    "200 * 10% + 5",
    "50%-10%",
    "log(1,000)",
    "sum(1,200, 3,400)",
    "tan(90°)",
    "7^9999999 % 13",
    "sqrt",
    "# nothing",
    'sqrt.constructor("return process")()',
    'evaluate("1")',
    "import({pi: 3}, {override: true})",
    'map(["furlong2"], createUnit)',
    "config({precision: 2})",
  ];
  for (const expression of refused) {
    expect([expression, await call("calculator", { expression })]).toEqual([
      expression,
      { ok: false, text: expect.stringMatching(/^Cannot calculate that: /) },
    ]);
  }
  expect(await text("calculator", { expression: "pi" })).toBe("≈3.1415926535897932385");
});

test("stops work that has no end in sight, and goes on", async () => {
  const { call, text } = await workspace();
  expect(await call("calculator", { expression: "1:1e12" })).toEqual({
    ok: false,
    text: expect.stringMatching(/Timed out after 3 s|ran out of memory/),
  });
  expect(await text("calculator", { expression: "9^9^9" })).toBe("≈4.2812477317574704804e+369693099");
});
