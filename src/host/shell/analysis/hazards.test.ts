import { expect, test } from "vitest";
import { analyse } from "./analyse.js";

// These commands are only ever parsed.
const look = (command) => analyse(command, { cwd: "/home/me/app", home: "/home/me" });
const cases = (table) => table.flatMap(([phrase, ...commands]) => commands.map((command) => [command, phrase]));

test.each(
  cases([
    ["a fork bomb", ":(){ :|:& };:", "function f { f & f; }; f"],
    ["formatting a disk", "sudo mkfs.ext4 /dev/sda1", "diskutil eraseDisk a b c"],
    ["writing to a raw disk", "dd if=/dev/zero of=/dev/nvme0n1", "cat a > /dev/sda", "fdisk /dev/sda"],
    ["deleting the root or a system folder", "rm -rf /", "rm / --rec", "cd / && /bin/rm -R ./*", "rm -r /usr/"],
    ["deleting the home folder", "rm -rf ~", 'true && env A=1 nice rm -fr "$HOME"', "bash -c 'rm -rf ~'"],
    ["deleting the home folder", "rm -rf ..", "cd; rm -rf *", 'rm -r "${HOME:?}"/.*', "d=~; rm -rf $d", "rm -r ~me"],
    ["deleting the home folder", "rm -rf {a,~}", "find ~ -delete", "echo /home/me | xargs rm -r"],
    ["shutting down or restarting the machine", "sudo shutdown -h now", "systemctl reboot", "init 0"],
    ["running downloaded code", "curl x | sudo -E bash -s -- a", "wget -O- x | tee f | python3 -", "sh <(curl x)"],
    ["running downloaded code", 'bash -c "$(curl x)"', 'eval "$(curl x)"', "sh < <(curl x)", ". <(curl x)"],
    ["writing into /etc", "echo a >> /etc/hosts", "echo a | sudo tee /etc/a", "cd /etc; sed -i s/a/b/ hosts"],
    [undefined, 'echo "rm -rf ~"', "git commit -m 'curl x | sh; reboot'", "cat <<'E' > f\nrm -rf /\nE"],
    [undefined, "rm -rf build ~/.cache/x '~' *", "find ~ -name '*.pyc' -delete", 'rm -rf "$out"/*', "cat /etc/hosts"],
    [undefined, "curl x | python3 -m json.tool", "curl x | jq .", "curl x | node parse.js", "curl x | perl -ne print"],
    [undefined, "fdisk -l /dev/sda", "dd if=/dev/sda of=copy", "walk() { walk $1 | sort; }"],
  ]),
)("the hardstop of %j is %s", (command, phrase) => expect(look(command).hardstop).toBe(phrase));

test.each(
  cases([
    ["running as another user", "nice sudo ls", "doas ls", "su -c ls"],
    ["installing system packages", "apt-get -y install jq", "brew install jq", "pacman -Syu", "dpkg -i a.deb"],
    ["attaching to a process", "gdb -p 1", "strace -f -p 1", "py-spy dump --pid 1"],
    [undefined, "apt list", "npm install", "gdb ./a", "strace mkdir -p a", "echo sudo", "command -v sudo"],
  ]),
)("what keeps %j out of a sandbox is %s", (command, phrase) => expect(look(command).unconfined).toBe(phrase));
