import { expect, test } from "vitest";
import { analyse } from "./analyse.js";

const lines = (text) => text.trim().split(/\n\s*/);
const onlyReads = (command) => analyse(command, { cwd: "/home/me/app", home: "/home/me" }).readOnly;

test.each(
  lines(String.raw`
    echo "a"-b; ls; ls
    cat a | grep b | head
    git log --oneline -5 2>/dev/null
    cd src && ls -la *.ts 2>&1
    tail -f log >&2
    LC_ALL=C timeout 5 sort -u a | uniq -c
    sed -n '1,20p;/a[bc]/p' f; sed -e 's|a|b|g' f
    awk -F: 'NR>1 || $2 {print $1}' f
    find . -name '*.ts' -exec grep -l x {} +
    git ls-files | xargs wc -l
    rg -n foo src/*.ts
    git -C x --no-pager diff HEAD~1 -- a; git branch -avv; git tag -l 'v*'
    git remote -v; git stash list; git config user.name
    for f in *.md; do [ -f "$f" ] && wc -l "$f"; done
    while read -r line; do echo "$line"; done < f
    diff <(ls a) <(ls b); echo $(pwd) $((1 + 2))
    bash -c 'ls'; command -v git; node --version; printf '%s\n' a`),
)("only reads: %s", (command) => expect(onlyReads(command)).toBe(true));

test.each(
  lines(`
    ls > f
    ls >& f
    { ls; } >> f
    [[ a ]] > f
    > f
    cat <> f
    cat < /dev/tcp/localhost/1
    ls $(touch g)
    ./ls
    sudo ls
    PATH=. ls
    PATH=.; ls
    for PATH in .; do ls; done
    read PATH; ls
    env LD_PRELOAD=x ls
    env --un ls rm f
    /usr/bin/time -o f ls
    ls() { ls; }
    sed -ni p f
    sed --in-pl p f
    sed 'w g' f
    sed 's/a/b/e' f
    sed -e p -e 'w g' f
    sed -f script f
    sort -uo f f
    sort --out=f f
    sort {-o,f} a
    sort $flags f
    sort *
    uniq a b
    awk '{print > "f"}'
    awk 'BEGIN {system("x")}'
    find . -delete
    find . -fprint f
    find . -exec rm {} +
    ls | xargs sort
    ls | xargs -in rm ls
    rg --pre x y
    git -c core.pager=x log
    git diff --output=f
    git grep -Ox y
    git branch -D x
    git branch new
    git tag v1
    git stash
    git remote -v add a b
    git reflog expire
    git config a.b c
    git config a.b --get
    date -s now
    printf -v PATH .
    test -v 'a[$(rm f)]'
    [ $x ]
    x='a[$(rm f)]'; echo $((x))
    [[ $x -eq 1 ]]
    echo $[x]
    ((x))
    for ((;x;)); do ls; done
    sh -c '[[ a > b ]]'
    bash -lc ls
    bash script.sh
    constructor`),
)("may write: %s", (command) => expect(onlyReads(command)).toBe(false));

test.each(["echo ${x@P}", "echo ${!x}", "echo ${a[x]}", "echo ${a:x}", "echo ${PATH:=.}"])(
  "may run what a variable holds: %s",
  (command) => expect(onlyReads(command)).toBe(false),
);
