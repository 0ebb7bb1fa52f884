import { chmodSync, closeSync, constants, fstatSync, lchmodSync, lstatSync, openSync, type Stats } from "node:fs";

/** Linux's flag for a handle that names a file without opening it, and so needs no right to read it. */
const O_PATH = 0o10000000;

export const isFileOrFolder = (stats: Stats): boolean => stats.isFile() || stats.isDirectory();

/** Sets the mode of a regular file or a folder. It leaves a link, a pipe or a device as it is, and gives false. */
export function changeMode(path: string | Buffer, mode: number | string): boolean {
  if (process.platform !== "linux") {
    if (!isFileOrFolder(lstatSync(path))) return false;
    lchmodSync(path, mode);
    return true;
  }
  // Linux has no lchmod. Through the handle, nothing can take the file's place between the check and the change.
  const handle = openSync(path, O_PATH | constants.O_NOFOLLOW);
  try {
    if (!isFileOrFolder(fstatSync(handle))) return false;
    chmodSync(`/proc/self/fd/${handle}`, mode);
    return true;
  } finally {
    closeSync(handle);
  }
}
