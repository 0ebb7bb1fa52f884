import { messageOf } from "../../../core/index.js";

/** Their folder. Only a damaged index in there is kept, since any other holds nothing but what files do. */
export const COLLECTIONS = "collections";

const DAMAGED = "The index was damaged, and is kept in";

/** The worker's error, once it has set a damaged index aside. */
export const describeDamage = (file: string): string =>
  `${DAMAGED} ${file}.damaged. Add its files and texts again with embedding_vectorize.`;

/** Runs `work` once more, on an empty index, if it met a damaged one. It then gets the sentence that says so. */
export function rebuilding<T>(work: (damage?: string) => Promise<T>): Promise<T> {
  return work().catch((error) =>
    messageOf(error).startsWith(DAMAGED) ? work(messageOf(error)) : Promise.reject(error),
  );
}
