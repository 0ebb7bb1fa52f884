// Lengths are in points. `y` grows down the page, and directions are in degrees against the clock.

export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

export type Span = Pick<Box, "left" | "right">;

/** A box as someone sees it who has turned the page until text in this direction is upright. */
export function turned(box: Box, direction: number): Box {
  if (direction === 0) return box;
  const [cos, sin] = [Math.cos((direction * Math.PI) / 180), Math.sin((direction * Math.PI) / 180)];
  const [x1, y1] = [box.left * cos - box.top * sin, box.left * sin + box.top * cos];
  const [x2, y2] = [box.right * cos - box.bottom * sin, box.right * sin + box.bottom * cos];
  return boxAround(x1, y1, x2, y2);
}

export function boxAround(x1: number, y1: number, x2: number, y2: number): Box {
  return { left: Math.min(x1, x2), top: Math.min(y1, y2), right: Math.max(x1, x2), bottom: Math.max(y1, y2) };
}

export function overlap(one: Span, other: Span): number {
  return Math.min(one.right, other.right) - Math.max(one.left, other.left);
}

export function spanOf(spans: Span[]): Span {
  const whole = { left: Infinity, right: -Infinity };
  for (const { left, right } of spans)
    [whole.left, whole.right] = [Math.min(whole.left, left), Math.max(whole.right, right)];
  return whole;
}

/** The trait that the most text has. */
export function commonest<Item extends { text: string }, Trait>(
  items: Item[],
  traitOf: (item: Item) => Trait,
): Trait | undefined {
  const amounts = new Map<Trait, number>();
  items.forEach((item) => {
    const trait = traitOf(item);
    amounts.set(trait, (amounts.get(trait) ?? 0) + item.text.length);
  });
  return [...amounts].sort(([, one], [, other]) => other - one)[0]?.[0];
}
