interface Line {
  readonly sku: string;
  readonly quantity: number;
}

/** One line for each sku. Two lines of one sku may each fit the stock when together they do not. */
export function mergeLines(lines: readonly Line[]): Line[] {
  const quantities = new Map<string, number>();
  for (const { sku, quantity } of lines) quantities.set(sku, (quantities.get(sku) ?? 0) + quantity);
  return [...quantities].map(([sku, quantity]) => ({ sku, quantity }));
}
