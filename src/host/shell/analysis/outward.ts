// Commands that act as the user on another machine.

import type { Invocation } from "./call.js";
import { gitCommandOf } from "./git.js";
import { parseCommandArguments, valuesOf } from "./options.js";
import { literal, names } from "./words.js";

const NODE_REGISTRY =
  /^(npm )?(publish|unpublish|deprecate|(dist-tags?|owner|team) (add|rm|create|destroy)|access (set|grant|revoke))( |$)/;
/** Each program, with the operands that make it publish. */
const PUBLISHERS: [programs: string, operands: RegExp][] = [
  ["npm pnpm yarn bun lerna changeset vsce ovsx jsr deno", NODE_REGISTRY],
  ["cargo", /^(\+\S+ )?(publish|yank|owner)( |$)/],
  ["twine", /^upload( |$)/],
  ["uv poetry hatch flit pdm maturin", /^(publish|upload)( |$)/],
  ["gem", /^(push|yank)( |$)/],
  ["mvn mvnw", /(^| )(deploy|deploy:\S+|release:perform)( |$)/],
  ["gradle gradlew", /(^|[ :])publish(?!\w*ToMavenLocal)\w*( |$)/],
  ["dotnet nuget helm", /^(nuget )?(push|delete)( |$)/],
];
const VALUED =
  "--prefix --registry -w --workspace --filter -F -C --dir --cwd --directory --manifest-path --userconfig --tag";
/** They run another program by its name. */
const LAUNCHERS = /^(npx|bunx|uvx|(pnpm|yarn) (dlx|exec)|(uv|poetry|pipx) run|python[\d.]* -m|corepack) (-\S+ )*/;
const IMAGE_PUSH = /^(docker|podman|nerdctl|buildah) (((image|compose|manifest) )?push|.* --push)( |$)/;
const FORGES: Record<string, string[]> = { gh: ["*.github.com", "*.githubusercontent.com"], glab: ["gitlab.com"] };
const GIT_VALUED =
  "-o --push-option --repo --receive-pack --upload-pack --depth -b --branch -j --jobs --origin -c --config --filter";

export interface Outward {
  /** As a phrase. */
  what: string;
  hosts?: string[];
  /** For git: whether it is outward depends on where the remote is. None named means the branch's own. */
  remote?: { name?: string; cwd: string; isPush: boolean };
}

export function outwardOf(call: Invocation): Outward | undefined {
  if (call.program === "git") return gitOutward(call);
  const line = [call.program, ...call.argv.slice(1).map(({ text }) => text)].join(" ");
  if (/ (--dry-run|--help|--version)( |$)/.test(line)) return undefined;
  if (IMAGE_PUSH.test(line)) return { what: "publishing an image" };

  const [named = "", ...rest] = line.replace(LAUNCHERS, "").split(" ");
  const program = named.replace(/(?<=.)@.*/, "");
  if (Object.hasOwn(FORGES, program)) return { what: `using your ${program} login`, hosts: FORGES[program] };
  const operands = parseCommandArguments(rest.map(literal), VALUED)
    .operands.map(({ text }) => text)
    .join(" ");
  const publishes = PUBLISHERS.some(([programs, verbs]) => names(programs).includes(program) && verbs.test(operands));
  return publishes ? { what: "publishing a package" } : undefined;
}

/** An image is pushed by the container engine, which no sandbox can hold. */
export function pushesImage(call: Invocation): boolean {
  return outwardOf(call)?.what === "publishing an image";
}

function gitOutward(call: Invocation): Outward | undefined {
  const { verb, args, cwd } = gitCommandOf(call);
  const isPush = verb === "push";
  if (!isPush && !/^(fetch|pull|clone|ls-remote)$/.test(verb)) return undefined;
  const parsed = parseCommandArguments(args, GIT_VALUED);
  const named = parsed.operands[0] ?? valuesOf(parsed, "--repo")[0];
  return {
    what: isPush ? "pushing" : "signing in with your ssh key",
    remote: { name: named && (named.value ?? named.text), cwd, isPush },
  };
}
