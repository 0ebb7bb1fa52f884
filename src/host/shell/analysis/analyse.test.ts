import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { analyse } from "./analyse.js";

const look = (command) => analyse(command, { cwd: "/home/me/app", home: "/home/me" });
const texts = (command) => look(command).parts.map(({ text }) => text);

describe("parts", () => {
  test.each([
    ["ls && rm f || 'e'cho \"a b\"; pwd &", ["ls", "rm f", "echo a b", "pwd"]],
    ["ls $(touch g) `rm h` <(cat i)", ["touch g", "rm h", "cat i", "ls $(touch g) `rm h` <(cat i)"]],
    ["for f in $(ls); do (rm $f); done", ["ls", "rm $f"]],
    ["f() { rm x; }", ["rm x", "f()"]],
    ["cat <<E\n$(rm f)\nE", ["rm f", "cat"]],
    ["cat <<'E'\n$(rm f)\nE", ["cat"]],
    ["echo ${x:-$(rm f)}", ["rm f", "echo ${x:-$(rm f)}"]],
    ["bash -ec 'ls; sh -c \"rm f\"'", ["ls", "rm f"]],
    ["eval rm f", ["rm f"]],
    ["bash <<E\nrm f\nE", ["bash", "rm f"]],
    ["echo 'rm f' | sh", ["echo rm f", "sh", "rm f"]],
    ["ls | xargs -n 1 rm", ["ls", "rm {}"]],
    ["find . -exec rm {} + -exec ls {} \\;", ["find . -exec rm {} + -exec ls {} ;", "rm {}", "ls {}"]],
    ["timeout -s KILL 5 nice -n 3 nohup command rm f", ["rm f"]],
    ["sudo -u root nice rm f", ["sudo -u root rm f"]],
    ["sudo sh -c 'rm f'", ["sudo sh -c rm f", "rm f"]],
    ["A=1 env B=2 ./rm f", ["A=1 B=2 ./rm f"]],
    ["./timeout 5 ls", ["./timeout 5 ls"]],
    ["env -S 'rm f'", ["env -S rm f", "rm f"]],
    ["trap 'rm f' EXIT", ["trap rm f EXIT", "rm f"]],
    ["{rm,f}", ["rm f"]],
    ["r\\\nm $'\\x66'", ["rm f"]],
    ["# only a comment\n\n", []],
  ])("%j", (command, expected) => expect(texts(command)).toEqual(expected));

  test.each([
    ["sudo timeout 5 /bin/rm f", ["sudo timeout 5 /bin/rm f", "timeout 5 /bin/rm f", "/bin/rm f", "rm f"]],
    ["A=1 git -C x -c a=b push origin", ["git push origin"]],
    ["bash -c 'rm f'", ["rm f", "bash -c rm f"]],
    ["cat ~/x", ["cat ~/x", "cat /home/me/x"]],
    ["p=rm; $p f", ["rm f"]],
  ])("the forms of %j", (command, forms) => {
    expect(look(command).parts.at(-1).forms).toEqual(expect.arrayContaining(forms));
  });

  test.each(["$x f", "$(echo rm) f", "/bin/r? f", 'eval "$x"', 'bash -c "ls $x"', "xargs -I% % f", "echo $((x))"])(
    "%j is not exact",
    (command) => expect(look(command).parts.some(({ exact }) => !exact)).toBe(true),
  );
});

describe("files", () => {
  const short = (paths) => paths.map((path) => path.replace("/home/me/app/", "").replace("/home/me", "~")).join(" ");
  test.each([
    ['cat ~/.ssh/id "$HOME"/a ${HOME}/b "~/c" - /dev/null', "~/.ssh/id ~/a ~/b ~/c", ""],
    ["cd src && head -n 5 a > ../b 2>/dev/null", "src/a", "b"],
    ["(cd /x; cat a); cd /y | cat b; cat c", "/x/a b c", ""],
    ["cd /x; cd -; wc < a >> b 2>&1", "a", "b"],
    ["grep -A 3 key a b; rg -e key c; awk -F : '{}' d; jq . e", "a b c d e", ""],
    ["cp a b; cp c ~; cp -t d e", "a c e", "b ~/c d/e"],
    ["mv a b; ln -s c d", "a", "a b d"],
    ["sed -i s/a/b/ f; sed -i '' s/a/b/ g; sed p h", "f g h", "f g"],
    ["rm -f -- -a; touch b; chmod +x c; chmod -x d; ls | tee -a e", "", "-a b c d e"],
    ["dd if=a of=b; sort -o c d", "a d", "b c"],
    ["touch .git/{hooks,info}/x", "", ".git/hooks/x .git/info/x"],
    ["d=~/.aws; cat $d/$name $other", "~/.aws/*", ""],
    ["env -C /x bash -c 'echo > a'", "", "/x/a"],
  ])("%j", (command, reads, writes) => {
    expect([short(look(command).reads), short(look(command).writes)]).toEqual([reads, writes]);
  });
});

describe("what is not understood", () => {
  test.each([
    ["an open quote", 'echo "a'],
    ["an open if", "if ls; then ls"],
    ["an error in a substitution", "echo $(if)"],
    ["an error in an inner script", "bash -c 'ls \"'"],
    ["a null byte", "ls\0"],
    ["substitutions that are read too often", `echo ${"$(".repeat(20)}${"a".repeat(60_000)}${")".repeat(20)}`],
    ["too much text", `echo ${"a".repeat(1_000_000)}`],
    ["too many commands", "ls;".repeat(2001)],
    ["too many wrappers", `${"nice ".repeat(17)}ls`],
    ["too many shells", `${"eval ".repeat(17)}ls`],
    ["too deep a nest", `${"echo $(".repeat(5000)}ls${")".repeat(5000)}`],
  ])("%s", (_, command) => expect(look(command)).toMatchObject({ understood: false, readOnly: false }));

  test.each([
    ["holds over 2000 commands", "ls;".repeat(5000)],
    ["nests over 16 shells or wrappers", `${"eval ".repeat(17)}ls`],
    ["nests over 256 levels deep", `${"{ ".repeat(5000)}ls${"; }".repeat(5000)}`],
    [undefined, 'echo "a'],
  ])("the limit that was met is named: %s", (limit, command) => expect(look(command).pastLimit).toBe(limit));

  test("what comes before a syntax error is still seen, since bash runs it", () => {
    expect(look("rm -rf ~\nif").hardstop).toBe("deleting the home folder");
  });

  test("no text makes it throw", () => {
    const pieces = [..." \n;|&<>(){}[]$`'\"\\#=*~,-", "ls", "eval ", "sh -c ", "find -exec ", "xargs ", "<<E", "cp "];
    const command = fc.array(fc.constantFrom(...pieces), { maxLength: 30, size: "max" });
    fc.assert(
      fc.property(command, (each) => void expect(look(each.join("")).parts).toBeInstanceOf(Array)),
      { numRuns: 3000 },
    );
  });
});
