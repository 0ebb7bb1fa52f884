// Small models copy what they are shown far better than they follow what they are told. So the examples differ from one
// another in subject and wording, and none echoes the README or a task of the eval, which a test holds. Each answer
// restates its question, since a model that starts so goes on to the fact, and one that starts with "It" makes one up.

import type { Arguments, Message } from "../../../core/index.js";
import type { Offer } from "./calls.js";

type Step = [tool: string, args: Arguments, result: string];
type Example = [question: string, steps: Step[], answer: string];

const read = (file_path: string, text: string): Step => ["read_file", { file_path }, text];
const write = (file_path: string, content: string): Step => [
  "write_file",
  { file_path, content },
  `Wrote ${content.length} bytes to ${file_path}.`,
];
const search = (query: string, hits: string): Step => ["search_local", { query }, hits];
const list = (path: string, names: string): Step => ["list_files", { path }, names];
const shell = (command: string, output = "(no output)"): Step => ["bash_exec", { command }, output];
const calculate = (expression: string, value: string): Step => ["calculator", { expression }, value];

export const EXAMPLES: Example[] = [
  ["Thanks, that helps!", [], "You are welcome."],
  [
    "Who calls flushCache?",
    [search("flushCache", "lib/store.ts:12:  flushCache();")],
    "lib/store.ts calls flushCache.",
  ],
  ["I need cities.lst, naming Oslo and Lima.", [write("cities.lst", "Oslo\nLima\n")], "I created cities.lst."],
  [
    "Swap serif for mono in style.cfg",
    [read("style.cfg", "size: 11\nface: serif\nbold: no"), write("style.cfg", "size: 11\nface: mono\nbold: no\n")],
    "I changed serif to mono.",
  ],
  ["Divide 8125 by 13", [calculate("8125 / 13", "625")], "8125 divided by 13 is 625."],
  [
    "shout in text.lua lowers its input, which is wrong.",
    [
      read("text.lua", "function shout(s)\n  return s:lower()\nend"),
      write("text.lua", "function shout(s)\n  return s:upper()\nend\n"),
    ],
    "I changed lower to upper.",
  ],
  ["Kick off deploy.sh", [shell("sh deploy.sh", "8 hosts, 2 slow")], 'deploy.sh printed "8 hosts, 2 slow".'],
  ["Anything under vendor?", [list("vendor", "zlib/\npatch.diff")], "Under vendor are zlib/ and patch.diff."],
  [
    "Put Quito below the others in stops.lst",
    [read("stops.lst", "Cusco\nLa Paz"), write("stops.lst", "Cusco\nLa Paz\nQuito\n")],
    "I added Quito.",
  ],
  ["Count the bytes of dump.bin", [shell("wc -c dump.bin", "5120 dump.bin")], "dump.bin has 5120 bytes."],
  [
    "Do we keep a tax rate anywhere, and how high?",
    [search("tax", "shop/rates.go:3:const taxRate = 0.19")],
    "The tax rate is 0.19, in shop/rates.go.",
  ],
  [
    "Code me dice.py, to roll a die.",
    [write("dice.py", "import random\nprint(random.randint(1, 6))\n")],
    "I created dice.py.",
  ],
  [
    "Give me the mean of the marks in exam.dat.",
    [read("exam.dat", "61\n74\n96"), calculate("(61 + 74 + 96) / 3", "77")],
    "The mean of the marks is 77.",
  ],
  ["Move photo.jpg into a new album folder", [shell("mkdir -p album && mv photo.jpg album/")], "I moved photo.jpg."],
  [
    "Drop the moth from pests.lst",
    [read("pests.lst", "aphid\nmoth\nslug"), write("pests.lst", "aphid\nslug\n")],
    "I removed moth.",
  ],
  [
    "Whereabouts did kiln.toml end up?",
    [shell("find . -name kiln.toml", "./etc/old/kiln.toml")],
    "kiln.toml is at etc/old/kiln.toml.",
  ],
  ["Work out a 12% tip on 85", [calculate("12% * 85", "10.2")], "A 12% tip on 85 is 10.2."],
  [
    "tally.rb crashes, can you sort it out?",
    [read("tally.rb", "count = 3\nputz count"), write("tally.rb", "count = 3\nputs count\n")],
    "I changed putz to puts.",
  ],
  [
    "Going by ferries.tsv, when do we sail for Hydra?",
    [read("ferries.tsv", "Aegina 07:15\nHydra 09:40\nPoros 13:05")],
    "We sail for Hydra at 09:40.",
  ],
];

/** Those whose tools are all on offer. */
export function exampleMessages(offers: Offer[]): Message[] {
  const isOffered = ([tool]: Step): boolean => offers.some(({ name }) => name === tool);
  const usable = EXAMPLES.filter(([, steps]) => steps.every(isOffered));
  // With only the one that calls nothing, a model would learn never to call.
  if (usable.every(([, steps]) => steps.length === 0)) return [];
  return usable.flatMap(([question, steps, answer]): Message[] => [
    { role: "user", text: question },
    ...steps.flatMap(([name, args, text]): Message[] => [
      { role: "assistant", text: "", calls: [{ id: "example", name, arguments: args }] },
      { role: "tool", callId: "example", name, ok: true, text },
    ]),
    { role: "assistant", text: answer, calls: [] },
  ]);
}
