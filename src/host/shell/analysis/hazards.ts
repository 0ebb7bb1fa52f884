import { isWithin } from "../../files/paths.js";
import { type Invocation, programOf } from "./call.js";
import { pathsOf } from "./files.js";
import { mentions, parseCommandArguments } from "./options.js";
import { pushesImage } from "./outward.js";
import { codeOf } from "./scripts.js";
import { type Arg, names } from "./words.js";

const DISK = /^\/dev\/([shv]d[a-z*]|xvd|nvme|mmcblk|r?disk|md\d|dm-|mapper\/|loop\d|k?mem$)/;
const DISK_TOOLS = /^(mkfs(\..+)?|mke2fs|mkswap|newfs(_.+)?|wipefs|blkdiscard)$/;
const PARTITIONERS = names("fdisk sfdisk cfdisk gdisk sgdisk parted");
const POWER = names("shutdown reboot halt poweroff");
const SYSTEM_FOLDER = /^\/(bin|boot|dev|etc|home|lib|lib64|opt|root|sbin|usr|var|Users|System|Library|Applications)$/;
const FIND_WITHOUT_FILTER = /^-(delete|depth|xdev|mindepth|maxdepth|type|print|exec|[rRf]+|[HLP])$/;

const ELEVATORS = names("sudo doas su pkexec run0 runuser sudoedit");
const INSTALLS = /^(install|reinstall|remove|uninstall|purge|autoremove|erase|update|(dist-|full-)?upgrade|add|del)$/;
const PACKAGE_MANAGERS = names("apt apt-get aptitude dnf microdnf yum zypper apk brew port snap flatpak");
const INSTALL_OPTIONS = new Map([
  ["dpkg", /^(-[irP]|--(install|remove|purge|configure))$/],
  ["rpm", /^(-[iUe][vh]*|--(install|upgrade|erase))$/],
  ["pacman", /^(-S[yu]*|-[RU]\w*|--(sync|remove|upgrade))$/],
]);
const TRACERS = names("gdb lldb strace ltrace dtruss py-spy perf dlv");

/** Why a call must be asked about in every mode, as a phrase. */
export function hardstopOfCall(call: Invocation, home: string): string | undefined {
  const { program, argv, cwd } = call;
  const args = argv.slice(1);
  const [verb = ""] = parseCommandArguments(args).operands.map(({ text }) => text);
  const partitions = PARTITIONERS.includes(program) && !mentions(args, "-l --list");
  if (DISK_TOOLS.test(program) || (program === "diskutil" && /^(erase|zero|partition|reformat)/i.test(verb))) {
    return "formatting a disk";
  }
  if (partitions && pathsOf(args, cwd).some((path) => DISK.test(path))) return "writing to a raw disk";
  const powersOff = /^(systemctl|loginctl)$/.test(program) && POWER.includes(verb);
  if (POWER.includes(program) || powersOff || (/^(tel)?init$/.test(program) && /^[06]$/.test(verb))) {
    return "shutting down or restarting the machine";
  }
  if (runsDownload(call)) return "running downloaded code";
  const removed = pathsOf(removedTrees(call), cwd).map(withoutStars);
  if (removed.some((path) => path === "/" || SYSTEM_FOLDER.test(path))) return "deleting the root or a system folder";
  return removed.some((path) => isWithin(path, home)) ? "deleting the home folder" : undefined;
}

export function hardstopOfWrite(path: string): string | undefined {
  if (DISK.test(path)) return "writing to a raw disk";
  return /^(\/private)?\/etc(\/|$)/.test(path) ? "writing into /etc" : undefined;
}

/** Why a sandbox cannot hold a call, as a phrase. */
export function unconfinedOf(call: Invocation): string | undefined {
  const { program, argv, spellings } = call;
  if (pushesImage(call)) return "publishing an image as you";
  if (spellings.some((each) => ELEVATORS.includes(programOf(each)))) return "running as another user";
  const args = argv.slice(1);
  const [verb] = parseCommandArguments(args, "-o -t -c").operands;
  const installs = PACKAGE_MANAGERS.includes(program) && INSTALLS.test(verb?.text ?? "");
  if (installs || args.some(({ text }) => INSTALL_OPTIONS.get(program)?.test(text)))
    return "installing system packages";
  const attaches =
    TRACERS.includes(program) && args.some(({ text }) => /^(-f?p\d*|--?pid(=.*)?|--attach.*|attach)$/.test(text));
  return attaches && !args.some(({ text }) => text === "--args") ? "attaching to a process" : undefined;
}

function runsDownload(call: Invocation): boolean {
  const code = codeOf(call);
  if (!code) return !!call.argv[0]?.downloaded;
  return !!(code.from === "input" ? call.input.downloaded : code.arg.downloaded);
}

function removedTrees({ program, argv }: Invocation): Arg[] {
  const args = argv.slice(1);
  if (program === "rm") return mentions(args, "-r -R --recursive") ? parseCommandArguments(args).operands : [];
  if (program !== "find" || !args.some(({ text }) => text === "-delete" || text === "rm")) return [];
  if (!args.every(({ text }) => !text.startsWith("-") || FIND_WITHOUT_FILTER.test(text))) return [];
  const expression = args.findIndex(({ text }) => /^-[a-z]/.test(text));
  return expression === 0 ? [{ ...(args[0] as Arg), value: "." }] : args.slice(0, expression);
}

/** To delete `a/*` is as good as deleting `a`. */
function withoutStars(path: string): string {
  const segments = path.split("/");
  const last = segments.findLastIndex((segment) => !/^\.?\*+$/.test(segment));
  return segments.slice(0, last + 1).join("/") || "/";
}
