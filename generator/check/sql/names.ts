import type { SeenTable } from './subject.js';

/** From each column's name in SQL to the way it is best written: as its field is, in quotes if it must be. */
export function columnNames(tables: readonly SeenTable[]): Map<string, string> {
  return new Map(
    tables.flatMap(({ columns }) =>
      columns.map(({ name, field = name }) => {
        const isPlain = /^[\p{L}_][\p{L}\p{N}_$]*$/u.test(name) && !/[A-Z]/.test(name);
        return [name, isPlain ? (field.toLowerCase() === name ? field : name) : `"${name}"`] as const;
      }),
    ),
  );
}
