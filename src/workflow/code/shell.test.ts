import fc from "fast-check";
import { expect, test } from "vitest";
import { needProgram } from "../../../test/support/programs.js";
import { hostileText, workflowSpace } from "../../../test/support/workflows.js";
import { quote } from "../../core/quote.js";

const SHOW = "printf '<%s>'";
const PRINT = "import sys; sys.stdout.write";

/** Each command, with @ for the block, and what it prints, with @ for the value. */
const PLACES = [
  [`${SHOW} @ a@b '@' "@" $'\\x41@' "$X@"`, "<@><a@b><@><@><A@><@>"],
  [`${SHOW} $@ "$@" \\@ "\\@" '\\@' \\\\@ @@`, "<$@><$@><\\@><\\@><\\@><\\@><@@>"],
  [`${SHOW} "$(${SHOW} @ "$(${SHOW} '@')")" "\`${SHOW} @\`"`, "<<@><<@>>><<@>>"],
  [`v=@; list=(@ "@"); for w in @; do ${SHOW} "$v" "\${list[1]}" "$w"; done # it's @`, "<@><@><@>"],
  [`case x@ in x@) [[ @ == @ ]] && [ @ = '@' ] && ${SHOW} same;; esac`, "<same>"],
  [`cat <<< @; cat <(${SHOW} @)`, "@\n<@>"],
  [`cat <<EOF\n<@> $((1+1)) \\$ $@ "@" $(${SHOW} @)\nEOF`, '<@> 2 $ $@ "@" <@>\n'],
  [`cat <<'EOF' | cat\n<@> $HOME \`x\` \\@\\\nEOF`, "<@> $HOME `x` \\@\\\n"],
  [`cat <<-"EOF"\n\t<@>\n\tEOF`, "<@>\n"],
  [`sh -c ${quote(`${SHOW} @ '@' "@"`)}; sh -c '${SHOW.replaceAll("'", '"')} "$1"' _ @`, "<@><@><@><@>"],
  [`env timeout 9 bash -ec ${quote(`sh -c ${quote(`sh -c "${SHOW} '@'"`)}`)}`, "<@>"],
  [`echo a | xargs sh -c "${SHOW} @"; find . -maxdepth 0 -exec sh -c "${SHOW} @" \\;`, "<@><@>"],
  [`bash <<'EOF'\ncat <<'END'\n<@>\nEND\nEOF\nsh <<EOF\n${SHOW} "@"\nEOF\nsh <<< "${SHOW} @"`, "<@>\n<@><@>"],
  [`python3 - <<'EOF'\n${PRINT}("""<@>""")\nEOF\npython3 -c "${PRINT}('<@>')"`, "<@><@>"],
  [`python3 <<EOF\n${PRINT}("<@\\$>")\nEOF`, "<@$>"],
];

const withBlocks = (text) => text.replaceAll("@", "{{ get('q') }}");
const shell = (command, args, options) =>
  workflowSpace({ sh: { exec: { command: withBlocks(command), args: args?.map(withBlocks) } } }, options);

test("generated values stay data in every place of a command", async (context) => {
  needProgram(context, "python3");
  const space = await shell(PLACES.map(([command]) => `${command}\nprintf '\\0'`).join("\n"));
  const property = fc.asyncProperty(hostileText, async (q) => {
    const { stdout } = await space.output({ q });
    expect(stdout.split("\0").slice(0, -1)).toEqual(PLACES.map(([, shown]) => shown.replaceAll("@", () => q)));
    expect(space.has("hacked")).toBe(false);
  });
  await fc.assert(property, { seed: 4, numRuns: 8 });
});

test("generated values stay data in a program's arguments", async () => {
  const space = await shell("sh", ["-c", `${SHOW} @ '@' "$1" "$2"`, "sh", "@", "$X '@'"]);
  const property = fc.asyncProperty(hostileText, async (q) => {
    expect((await space.output({ q })).stdout).toBe(`<${q}><${q}><${q}><$X '${q}'>`);
  });
  await fc.assert(property, { seed: 4, numRuns: 8 });
});

test.each([
  ["echo $(( @ + 1 )) $[@]", "4 3\n"],
  ["(( @ > 2 )) && [[ @ -eq 3 ]] && echo yes", "yes\n"],
  ["for ((i = 2; i < @; i++)); do echo $i; done", "2\n"],
  [`s=abcd; a[@]=x; echo \${s:@} \${a[3]}`, "d x\n"],
  ["let n=@*2; echo $n", "6\n"],
  ["exec 3>&1; echo a >&@", "a\n"],
  ["bash <(echo 'echo @')", "3\n"],
  ["ssh() { echo $2; }; ssh host @", "3\n"],
  ["ssh() { cat; }; ssh host <<EOF\n@\nEOF", "3\n"],
  ["eval echo @", "3\n"],
  ["echo 'echo @' | sh", "3\n"],
  ["cat <<EOF | sh\necho @\nEOF", "3\n"],
  ['X=a; sh -c "echo $X @"', "a 3\n"],
  ["X=a; sh <<EOF\necho $X @\nEOF", "a 3\n"],
  ["awk 'BEGIN { print @ }'; echo a | sed -e 's/a/@/'", "3\n3\n"],
  ["node -e 'console.log(String(@))'", "3\n"],
  ["trap 'echo @' EXIT", "3\n"],
])("%j takes a number and refuses text", async (command, stdout) => {
  const space = await shell(command);
  expect((await space.output({ q: 3 })).stdout).toBe(stdout);
  expect(await space.text("w", { q: "1; touch hacked" })).toMatch(/only a number is allowed/);
  expect(space.has("hacked")).toBe(false);
});

test.each(["@ hacked", "true\n@ hacked", "env @ hacked", "python3 @"])(
  "a value names no program in %j",
  async (text) => {
    expect(await (await shell(text)).text("w", { q: "touch" })).toMatch(/only a number is allowed/);
  },
);

test.each([
  "n=@; echo $((n + 1))",
  "n=$(echo @); [[ $n -gt 0 ]]",
  "declare -i n=@",
  "n=@; let m=n",
  `n=@; echo \${!n}`,
  "read @ <<< x",
  "printf -v @ x",
  "test -v @",
  "RANDOM=@",
  "n=@; for ((i = n; i < 0; i++)); do :; done",
])("bash does not get to evaluate a value in %j", async (command) => {
  const space = await shell(command);
  expect(await space.text("w", { q: "a[$(touch hacked)]" })).toMatch(/where bash would run it/);
  expect(space.has("hacked")).toBe(false);
});

test.each([["@"], ["sh", ["-c", "@"]], ["true; {{ raw(get('q')) }}"]])("%j is code on purpose", async (text, args) => {
  expect((await (await shell(text, args)).output({ q: "echo a; echo b" })).stdout).toBe("a\nb\n");
});

test.each([
  ["echo @", "a\0b", /NUL/],
  ["echo @", "x".repeat(200_000), /cannot be over 128 KB/],
  ["echo '@", "x", /not valid bash/],
  ["env -i sh -c 'echo @'", "x", /HANDLOOM_VALUE_0/],
])("%j fails clearly", async (command, q, message) => {
  expect(await (await shell(command)).text("w", { q })).toMatch(message);
});
