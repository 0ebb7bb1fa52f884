import { expect, test } from "vitest";
import { visibleCommands } from "./rewrite-points.js";

test.each([
  ["cd x && git status", ["git status"]],
  ["echo é😀; A=1 go test ./... 2>&1", ["echo é😀", "A=1 go test ./..."]],
  ["diff a b && echo same || echo other", ["echo other"]],
  ["if git diff; then ls; else (pwd); fi", ["ls", "pwd"]],
  ["while grep a f; do ls; done", ["ls"]],
  ["echo $(git status)", ["echo $(git status)"]],
  ["diff a b; echo $?", ["echo $?"]],
  ["git log | head; ls > f; { ls; } > f; ! ls; f() { ls; }; cat <<E\na\nE", []],
  ["{ ls; } && x=1", []],
  ["exec > log; ls", []],
  ["ls; echo 'open", []],
])("%j", (command, expected) => {
  expect(visibleCommands(command).map(({ start, end }) => command.slice(start, end))).toEqual(expected);
});
