// `$pattern`, `$size` and `$open`, which change a shape's values and suit only some kinds.
import { flawInPattern, messageOf, type Range, type ResolvedShape } from '../../../runtime/spec-entry.js';
import { rules } from '../../diagnostics/catalogue.js';
import type { Diagnostic, Span } from '../../diagnostics/diagnostic.js';
import type { Findings } from '../../diagnostics/findings.js';
import { SPEC_LIMITS } from '../../diagnostics/limits.js';
import { quote } from '../../diagnostics/wording.js';
import type { YamlNode } from '../../load/nodes.js';
import { readBoolean, readInt, readString } from '../../load/readers.js';
import { isUnknown, spell, suits, UNKNOWN } from './inspect.js';
import type { LongForm } from './long-form.js';
import { readRange } from './short-form.js';
import type { ShapeTable } from './table.js';

const HELP = {
  $pattern: 'It is for strings.',
  $size: 'It is for strings, lists and maps. A number takes a range: `int(1..9)`.',
  $open: 'It is for objects. In a union, put it on each variant.',
};

export interface Refinement {
  readonly key: keyof typeof HELP;
  readonly at: Span;
  readonly change: Range | { readonly pattern: string } | { readonly open: boolean };
}

function readPattern(findings: Findings, node: YamlNode, released: boolean): { pattern: string } | undefined {
  const pattern = readString(findings, node, '`$pattern`');
  if (pattern === undefined) return undefined;
  try {
    new RegExp(pattern, 'u');
  } catch (error) {
    const problem = messageOf(error).split(': ').at(-1)?.toLowerCase();
    return findings.report(rules.badConstraint, node.at, {
      message: `this is not a regular expression: ${problem}`,
      help:
        problem === 'invalid character class'
          ? 'Inside `[ ]`, a `-` beside `\\w` or `\\d` starts a range. Put it last, or write `\\-`.'
          : 'Write a JavaScript pattern, without slashes. It runs in Unicode mode, where only signs with a meaning may be escaped.',
    });
  }
  const flaw = released ? undefined : flawOf(pattern, node.at);
  return flaw ? findings.add(flaw) : { pattern };
}

const IN_PLACE_OF_FLAGS = {
  i: 'For `i`, list both cases, as in `[a-zA-Z]`.',
  m: 'For `m`, write `(^|\\n)` and `($|\\n)` where a line starts and ends.',
  s: 'For `s`, write `[^]` for each `.`.',
};

function flawOf(pattern: string, at: Span): Diagnostic | undefined {
  if (pattern.length > SPEC_LIMITS.patternLength) {
    const message = `this pattern has more than ${SPEC_LIMITS.patternLength.toLocaleString('en-US')} characters`;
    return rules.limit.at(at, { message, help: 'Shorten it, and check the rest in the handler.' });
  }
  const [, slashed, flags = ''] = /^\/(\^.*|.*[^\\]\$)\/([a-z]*)$/.exec(pattern) ?? [];
  if (slashed && !pattern.includes('|/')) {
    const advice = Object.entries(IN_PLACE_OF_FLAGS).flatMap(([flag, help]) => (flags.includes(flag) ? help : []));
    return rules.badConstraint.at(at, {
      message: 'the slashes around this pattern would be matched as text',
      help:
        advice.length > 0
          ? `Leave out the slashes and the flags. ${advice.join(' ')}`
          : `Write ${quote(slashed)}, without slashes or flags.`,
    });
  }
  const flaw = flawInPattern(pattern);
  if (flaw?.kind !== 'size') return flaw && rules.slowPattern.at(at, { kind: flaw.kind, source: flaw.source });
  return rules.limit.at(at, {
    message: 'this pattern repeats too often, or nests too deeply',
    help: 'A count, times the counts around it, may be 1,000 at most. Write `+` or `*` for a large one, and bound the length with `$size`.',
  });
}

function readSize(findings: Findings, node: YamlNode): Range | undefined {
  if (node.kind === 'scalar' && typeof node.value === 'string')
    return readRange(findings, node.value, node.at, 'length');
  if (node.kind !== 'scalar') return readRange(findings, '…', node.at, 'length');
  const size = readInt(findings, node, '`$size`', 0);
  return size === undefined ? undefined : { min: size, max: size };
}

function readOpen(findings: Findings, node: YamlNode): { open: boolean } | undefined {
  const open = readBoolean(findings, node, '`$open`');
  return open === undefined ? undefined : { open };
}

export function readRefinements({ findings, released }: ShapeTable, form: LongForm): Refinement[] {
  const readers = [
    ['$pattern', readPattern],
    ['$size', readSize],
    ['$open', readOpen],
  ] as const;
  return readers.flatMap(([key, read]) => {
    const entry = form.entry(key);
    const change = entry && read(findings, entry.value, released);
    return change ? [{ key, at: entry.at, change }] : [];
  });
}

export function refined(findings: Findings, base: ResolvedShape, refinements: readonly Refinement[]): ResolvedShape {
  let shape = base;
  for (const { key, at, change } of isUnknown(base) ? [] : refinements) {
    if (!suits(shape, key)) {
      const message = `${quote(key)} does not suit ${quote(spell(base))}`;
      return findings.report(rules.badConstraint, at, { message, help: HELP[key] }) ?? UNKNOWN;
    }
    shape = { ...shape, ...change };
    const { min = 0, max = Infinity } = shape as Range;
    if (min > max) {
      const message = `this size and the range of ${quote(spell(base))} have nothing in common`;
      return findings.report(rules.badConstraint, at, { message, help: 'Give the size in one place.' }) ?? UNKNOWN;
    }
  }
  return shape;
}
