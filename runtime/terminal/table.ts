import type { Colours } from './colours.js';
import { displayWidth, printable } from './visible.js';

export type Cell = string | number;

export function grouped(count: number): string {
  return count.toLocaleString('en-US');
}

/** To the second: `2026-03-08 09:00:00Z`. */
export function moment(instant: string): string {
  return instant.replace('T', ' ').replace(/\.\d+Z$/, 'Z');
}

/** A line for the headings and one for each row. A column of numbers is aligned to the right. */
export function table(headings: readonly string[], rows: readonly (readonly Cell[])[], { bold }: Colours): string[] {
  const texts = [headings, ...rows].map((row) =>
    row.map((cell) => (typeof cell === 'number' ? grouped(cell) : printable(cell))),
  );
  const widths = headings.map((_, at) => texts.reduce((most, row) => Math.max(most, displayWidth(row[at] ?? '')), 0));
  const padded = (text: string, at: number): string => {
    const padding = ' '.repeat((widths[at] ?? 0) - displayWidth(text));
    return typeof rows[0]?.[at] === 'number' ? padding + text : text + padding;
  };
  return texts.map((row) => row.map(padded).join('  ').trimEnd()).map((line, at) => (at === 0 ? bold(line) : line));
}
