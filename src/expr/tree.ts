/** A parsed expression. `at` is the offset that an error in the node points to. */
export type Node = { at: number } & (
  | { type: "literal"; value: null | boolean | number | string }
  | { type: "name"; name: string }
  | { type: "array"; items: Node[] }
  | { type: "map"; entries: [key: Node, value: Node][] }
  | { type: "unary"; operator: string; operand: Node }
  | { type: "binary"; operator: string; left: Node; right: Node }
  | { type: "if"; condition: Node; yes: Node; no: Node }
  | { type: "let"; name: string; value: Node; body: Node }
  | { type: "sequence"; first: Node; rest: Node }
  | { type: "member"; target: Node; key: Node; optional: boolean }
  | { type: "slice"; target: Node; from: Node; to: Node; optional: boolean }
  | { type: "call"; name: string; args: Node[] }
  | { type: "method"; target: Node; name: string; args: Node[]; optional: boolean }
);

export type NodeOf<Type extends Node["type"]> = Extract<Node, { type: Type }>;

/** A node and everything under it, in no set order. */
export function nodesOf(root: Node): Node[] {
  const nodes = [root];
  for (const node of nodes) for (const child of childrenOf(node)) nodes.push(child);
  return nodes;
}

export function childrenOf(node: Node): Node[] {
  const fields: unknown[] = Object.values(node).flat(2);
  return fields.filter((field): field is Node => typeof field === "object" && field !== null);
}

/** The text of a string literal. */
export function literalOf(node: Node | undefined): string | undefined {
  return node?.type === "literal" && typeof node.value === "string" ? node.value : undefined;
}
