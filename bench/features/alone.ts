import { spawnSync } from "node:child_process";

/**
 * Starts this benchmark again with no network but loopback, and with process ids of its own, and returns only there.
 * Nothing that it starts then outlives it, and all CPU time in /proc is its own, an orphan's too.
 */
export function runAlone(): void {
  if (process.env.BENCH_ALONE) return;
  const asRoot = process.getuid?.() === 0 ? [] : ["--map-root-user"];
  const alone = [...asRoot, "--net", "--pid", "--fork", "--kill-child", "--mount-proc"];
  // The shell stays, as the first process, and reaps the orphans.
  const again = ["sh", "-c", 'ip link set lo up && BENCH_ALONE=1 "$@"; exit $?', "sh", ...process.argv];
  process.exit(spawnSync("unshare", [...alone, ...again], { stdio: "inherit" }).status ?? 1);
}
