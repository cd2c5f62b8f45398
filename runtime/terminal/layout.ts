// Lays text out for a terminal: escaped, measured, in tables and in trees.
import type { Colours } from './terminal.js';

/** These characters would control the terminal, reorder the line or be invisible in it. */
const HIDDEN = /[^\P{Cc}\n\t]|[\u200B\u200E\u200F\u2028-\u202E\u2066-\u2069\uFEFF]/gu;
const WIDE =
  /^[\u1100-\u115F\u2E80-\u303E\u3041-\uA4CF\uAC00-\uD7A3\uF900-\uFAFF\uFE30-\uFE4F\uFF00-\uFF60\uFFE0-\uFFE6\u{20000}-\u{3FFFD}\p{Emoji_Presentation}]|\uFE0F/u;

/** The text with its control characters spelled out. Line feeds and tabs stay. */
export function printable(text: string): string {
  return text.replace(HIDDEN, (character) => `\\u{${character.charCodeAt(0).toString(16)}}`);
}

let segmenter: Intl.Segmenter | undefined;

/** The number of terminal cells that a printable text takes. */
export function displayWidth(text: string): number {
  if (/^[ -~]*$/.test(text)) return text.length;
  segmenter ??= new Intl.Segmenter('en');
  let width = 0;
  for (const { segment } of segmenter.segment(text)) width += WIDE.test(segment) ? 2 : 1;
  return width;
}

type Cell = string | number;

export function formatCount(count: number): string {
  return count.toLocaleString('en-US');
}

/** Formats an instant to the second, as in `2026-03-08 09:00:00Z`. */
export function formatInstant(instant: string): string {
  return instant.replace('T', ' ').replace(/\.\d+Z$/, 'Z');
}

/** A line for the headings and one for each row. A column of numbers is aligned to the right. */
export function table(headings: readonly string[], rows: readonly (readonly Cell[])[], { bold }: Colours): string[] {
  const texts = [headings, ...rows].map((row) =>
    row.map((cell) => (typeof cell === 'number' ? formatCount(cell) : printable(cell))),
  );
  const widths = headings.map((_, at) => texts.reduce((most, row) => Math.max(most, displayWidth(row[at] ?? '')), 0));
  const padded = (text: string, at: number): string => {
    const padding = ' '.repeat((widths[at] ?? 0) - displayWidth(text));
    return typeof rows[0]?.[at] === 'number' ? padding + text : text + padding;
  };
  return texts.map((row) => row.map(padded).join('  ').trimEnd()).map((line, at) => (at === 0 ? bold(line) : line));
}

export interface Tree {
  readonly label: string;
  readonly children: readonly Tree[];
}

/** Past this depth a chain goes on at the same indent, so that a thousand pages of a fan-out stay on the screen. */
const DEEPEST_INDENT = 24;

/** It does not recurse, because a recurring timer's chain may be deeper than the call stack. */
export function treeLines(root: Tree, dim: (text: string) => string): string[] {
  const lines: string[] = [];
  const pending = [{ tree: root, branch: '', indent: '', depth: 0 }];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { tree, branch, indent, depth } = next;
    lines.push(branch ? dim(branch) + tree.label : tree.label);
    for (const [at, child] of tree.children.toReversed().entries()) {
      const [own, below] = depth >= DEEPEST_INDENT ? ['⋯ ', ''] : at === 0 ? ['└─ ', '   '] : ['├─ ', '│  '];
      pending.push({ tree: child, branch: indent + own, indent: indent + below, depth: depth + 1 });
    }
  }
  return lines;
}
