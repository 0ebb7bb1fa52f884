import { expect, test } from "vitest";
import { seatbelt } from "./seatbelt.js";

test("paths stay out of the profile, and inner areas come last", () => {
  const areas = [
    { path: '/w") (allow default', access: "write", isFolder: true },
    { path: "/w/key", access: "none", isFolder: false },
  ];
  const { argv } = seatbelt("sandbox-exec", { argv: ["ls"], env: {} }, { cwd: "/w", areas, network: true });
  const [, , profile, ...rest] = argv;
  expect(rest).toEqual(["-D", 'PATH0=/w") (allow default', "-D", "PATH1=/w/key", "--", "ls"]);
  expect(profile.split("\n").slice(-4)).toEqual([
    '(allow file-read-data file-write* (subpath (param "PATH0")))',
    '(deny file-write-unlink (literal (param "PATH0")))',
    '(deny file-read-data file-write* (subpath (param "PATH1")))',
    '(deny network-outbound (remote unix-socket (subpath (param "PATH1"))))',
  ]);
});

test("it starts closed, and opens only loopback less this machine's services", () => {
  const network = { proxyPort: 1, prefix: [], closedPorts: [5432] };
  const [, , profile] = seatbelt("sandbox-exec", { argv: ["ls"], env: {} }, { cwd: "/w", areas: [], network }).argv;
  expect(profile).toMatch(/^\(version 1\)\n\(deny default/);
  expect(profile).not.toMatch(/\(allow (default|file-write\*|network\*)\)/);
  const code = profile.replace(/^;.*|"[^"]*"/gm, "");
  expect(code.split("(").length).toBe(code.split(")").length);
  expect(profile.match(/.*network-outbound.*/g)).toEqual([
    '(allow network-outbound (remote ip "localhost:*"))',
    '(deny network-outbound (remote ip "localhost:5432"))',
  ]);
});
