import { expect, test } from "vitest";
import { seatbelt } from "./seatbelt.js";

test("paths stay out of the profile, and inner areas come last", () => {
  const areas = [
    { path: '/w") (allow default', access: "write", isFolder: true },
    { path: "/w/key", access: "none", isFolder: false },
  ];
  const { argv } = seatbelt("sandbox-exec", { argv: ["ls"], env: {} }, { cwd: "/w", areas, network: true });
  const [, , profile, ...rest] = argv;
  expect(rest).toEqual(["-D", 'AREA0=/w") (allow default', "-D", "AREA1=/w/key", "--", "ls"]);
  expect(profile.split("\n").slice(-4)).toEqual([
    '(allow file-read-data file-write* (subpath (param "AREA0")))',
    '(deny file-write-unlink (literal (param "AREA0")))',
    '(deny file-read-data file-write* (subpath (param "AREA1")))',
    '(deny network-outbound (remote unix-socket (subpath (param "AREA1"))))',
  ]);
});
