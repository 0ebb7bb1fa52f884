export const LIMITS = {
  /** The largest file that a checkpoint copies. */
  fileBytes: 10e6,
  /** The largest file that is copied before a file tool changes it. */
  namedFileBytes: 100e6,
  /** Past any of these three, a checkpoint takes on no further files. */
  treeBytes: 250e6,
  treeEntries: 100_000,
  scanMs: 10_000,
  /** For all workspaces together. */
  archiveBytes: 1e9,
  archiveDays: 30,
};

export type Limits = typeof LIMITS;
