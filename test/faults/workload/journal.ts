/** `origin` is the tenant of the caller who began it all, as that caller said; without tenancy it is empty. */
export interface Entry {
  kind: string;
  op: string;
  origin: string;
  /** In the global journal: the tenant as the runtime gave it. */
  tenant?: string | null;
}

/** A capability's own list of what it was given, in order. */
export function journal(name: string, ...moreFields: string[]) {
  const fields = ['kind: string', 'op: string', 'origin: string', ...moreFields].join(', ');
  return {
    owns: `${name}: { record: { ${fields} } }\n  ${name}Length: { record: { n: int } }`,
    reads: `{ length: { from: ${name}Length, key: { const: all } } }`,
    append(state, d, entry: Entry) {
      const length = state.length?.n ?? 0;
      return [
        d.write(name, String(length).padStart(9, '0'), entry),
        d.write(`${name}Length`, 'all', { n: length + 1 }),
      ];
    },
  };
}
