import { identityGet } from "./identity-get.js";
import { kvDelete } from "./kv/kv-delete.js";
import { kvGet } from "./kv/kv-get.js";
import { kvList } from "./kv/kv-list.js";
import { kvSet, kvSetNx } from "./kv/kv-set.js";
import { memoryDelete } from "./memory/memory-delete.js";
import { memoryList } from "./memory/memory-list.js";
import { memorySave } from "./memory/memory-save.js";
import { memorySearch } from "./memory/memory-search.js";

export const stateTools = [
  memorySave,
  memorySearch,
  memoryDelete,
  memoryList,
  identityGet,
  kvGet,
  kvSet,
  kvSetNx,
  kvDelete,
  kvList,
];
