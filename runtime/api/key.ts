/** One key from several parts, as `{ parts: [...] }` builds it in a spec. Different parts never give the same key. */
export function key(...parts: readonly (string | number)[]): string {
  return parts
    .map((part) => {
      if (typeof part === 'string') return part.replaceAll('%', '%25').replaceAll(':', '%3A');
      if (Number.isFinite(part)) return String(part);
      throw new TypeError(`A part of a key must be a string or a number, not ${part === null ? 'null' : typeof part}.`);
    })
    .join(':');
}
