// Where each character of a string stands in its file, however YAML folded, indented or escaped it.
import type { Span } from '../diagnostics/diagnostic.js';
import { type ScalarNode, sourceOf } from './nodes.js';

const BLANK = /^[ \t\r\n]$/;
/** What makes one character of the value, by the sign that the scalar starts with. */
const PIECES: Readonly<Record<string, RegExp>> = {
  '"': /\\(?:x\w{2}|u\w{4}|U\w{8}|.)|[^ \t\r\n]/gs,
  "'": /''|[^ \t\r\n]/g,
};

/** How many UTF-16 units other than white space a piece stands for. */
function sizeOf(piece: string): number {
  if (piece.length === 1 || piece === "''") return 1;
  if (piece.length === 2) return /[ntr \t\r\n]/.test(piece.charAt(1)) ? 0 : 1;
  const character = String.fromCodePoint(Number.parseInt(piece.slice(2), 16));
  return BLANK.test(character) ? 0 : character.length;
}

/** The sign that the scalar starts with, or the whole header of a block. */
function openingOf(source: string): string {
  return /^(?:["']|[|>].*)?/.exec(source)?.[0] ?? '';
}

/** YAML changes only white space and escapes, so the other characters of the value and of its source pair off in order. */
export function spanIn(node: ScalarNode, start: number, end: number): Span {
  const source = sourceOf(node.at);
  const opening = openingOf(source);
  const count = (length: number): number => node.text.slice(0, length).replace(/[ \t\r\n]/g, '').length;
  const [before, through] = [count(start), count(end)];
  const base = node.at.start + opening.length;
  let [seen, first] = [0, -1];
  for (const { 0: piece, index } of source.slice(opening.length).matchAll(PIECES[opening] ?? /[^ \t\r\n]/g)) {
    seen += sizeOf(piece);
    if (first < 0 && seen > before) first = base + index;
    if (first >= 0 && seen >= through) return { file: node.at.file, start: first, end: base + index + piece.length };
  }
  return node.at;
}

/** The offsets in the value of the characters that start a line in the file. */
export function lineStarts(node: ScalarNode): Set<number> {
  const opening = openingOf(sourceOf(node.at));
  const source = sourceOf(node.at).slice(opening.length);
  const offsets = Array.from(node.text.matchAll(/[^ \t\r\n]/g), ({ index }) => index);
  const starts = new Set<number>();
  let [seen, previous] = [0, 0];
  for (const { 0: piece, index } of source.matchAll(PIECES[opening] ?? /[^ \t\r\n]/g)) {
    if (/[\r\n]/.test(source.slice(previous, index))) starts.add(offsets[seen] ?? node.text.length);
    [seen, previous] = [seen + sizeOf(piece), index];
  }
  return starts;
}
