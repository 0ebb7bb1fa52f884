import type { Fact, Memory } from "../../../host/store/memory.js";

const PROMPT_CHARACTERS = 2000;
const MAX_WORDS = 16;
const HITS_A_WORD = 20;
const WORD = /[\p{L}\p{M}\p{N}]{3,}/gu;
const FILLER = new Set(
  `the and for are but not you all any can was our has had how its let now who why did does get use this that with from
  have what when where which will would should could there their then than into about please your some them`.split(
    /\s+/,
  ),
);

/** The facts that share words with the prompt, best first. A rare word counts for more, and so does one in a key. */
export async function relevantFacts(memory: Memory, prompt: string): Promise<Fact[]> {
  const words = [...new Set(prompt.slice(0, PROMPT_CHARACTERS).toLowerCase().match(WORD))];
  const scored = new Map<number, { fact: Fact; score: number }>();
  for (const word of words.filter((each) => !FILLER.has(each)).slice(0, MAX_WORDS)) {
    const hits = await memory.search(word, HITS_A_WORD);
    for (const fact of hits) {
      const weight = (fact.key.toLowerCase().includes(word) ? 2 : 1) / hits.length;
      scored.set(fact.id, { fact, score: (scored.get(fact.id)?.score ?? 0) + weight });
    }
  }
  return [...scored.values()].sort((a, b) => b.score - a.score || b.fact.id - a.fact.id).map(({ fact }) => fact);
}
