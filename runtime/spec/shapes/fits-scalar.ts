import type { Finding } from './misfit.js';
import { parse } from './parse.js';
import { type Range, type ResolvedShape, type ShapeOf, type StringFormat, spellRange } from './shape.js';

const FORMAT_LENGTHS: Readonly<Record<StringFormat, Range>> = {
  instant: { min: 24, max: 24 },
  date: { min: 10, max: 10 },
  time: { min: 5, max: 5 },
  uuid: { min: 36, max: 36 },
  email: { min: 5, max: 254 },
};

const NOUNS: Readonly<Record<ResolvedShape['kind'] | StringFormat, string>> = {
  string: 'a string',
  int: 'an int',
  number: 'a number',
  boolean: 'a boolean',
  json: 'any JSON value',
  enum: 'an enum',
  list: 'a list',
  map: 'a map',
  object: 'an object',
  union: 'a tagged union',
  instant: 'an instant',
  date: 'a date',
  time: 'a time',
  uuid: 'a uuid',
  email: 'an email',
};

function nounOf(shape: ResolvedShape): string {
  return NOUNS[(shape.kind === 'string' && shape.format) || shape.kind];
}

export function wrongKind(producer: ResolvedShape, consumer: ResolvedShape): Finding {
  return { problem: 'kind', message: `is ${nounOf(producer)}, but must be ${nounOf(consumer)}` };
}

/** Compares two ranges: of values or, given a `unit`, of sizes. */
export function rangeFindings(given: Range, allowed: Range, unit?: string): Finding[] {
  const least = unit ? 0 : -Infinity;
  const limits = [
    ...((given.min ?? least) < (allowed.min ?? least) ? [`at least ${allowed.min}`] : []),
    ...((given.max ?? Infinity) > (allowed.max ?? Infinity) ? [`at most ${allowed.max}`] : []),
  ].join(' and ');
  if (!limits) return [];
  const span = spellRange(given);
  const message = unit
    ? `may have ${span ?? 'any number of'} ${unit}, but must have ${limits}`
    : `may be ${span ?? 'of any size'}, but must be ${limits}`;
  return [{ problem: 'range', message }];
}

function lengthOf({ format, min = 0, max = Infinity }: ShapeOf<'string'>): Range {
  const implied = format ? FORMAT_LENGTHS[format] : {};
  const [least, most] = [Math.max(min, implied.min ?? 0), Math.min(max, implied.max ?? Infinity)];
  return { ...(least > 0 && { min: least }), ...(most < Infinity && { max: most }) };
}

function stringFindings(producer: ShapeOf<'string'>, consumer: ShapeOf<'string'>, raw: boolean): Finding[] {
  if (consumer.format && consumer.format !== producer.format) {
    return [{ ...wrongKind(producer, consumer), problem: 'format' }];
  }
  // A caller's instant or uuid was judged only after normalising, which a plain string does not get.
  const respelled = raw && !consumer.format && (producer.format === 'instant' || producer.format === 'uuid');
  const length = respelled && producer.format === 'instant' ? { min: 20 } : lengthOf(producer);
  const findings = rangeFindings(length, consumer, 'characters');
  if (consumer.pattern !== undefined && (respelled || consumer.pattern !== producer.pattern)) {
    findings.push({ problem: 'pattern', message: `is not known to match the pattern ${consumer.pattern}` });
  }
  return findings;
}

function numberFindings(producer: ShapeOf<'int' | 'number'>, consumer: ShapeOf<'int' | 'number'>): Finding[] {
  if (producer.kind === 'number') {
    return consumer.kind === 'int' ? [wrongKind(producer, consumer)] : rangeFindings(producer, consumer);
  }
  const { min = -Infinity, max = Infinity } = consumer;
  return rangeFindings(producer, {
    ...(min > Number.MIN_SAFE_INTEGER && { min }),
    ...(max < Number.MAX_SAFE_INTEGER && { max }),
  });
}

function enumFindings(producer: ShapeOf<'enum'>, consumer: ShapeOf<'enum' | 'string'>): Finding[] {
  const allowed = consumer.kind === 'enum' ? new Set(consumer.values) : undefined;
  const values = producer.values.filter((value) => {
    return !(allowed ? allowed.has(value) : parse({ shape: consumer, named: {} }, value, 'refuse').ok);
  });
  if (values.length === 0) return [];
  const rule = consumer.kind === 'enum' ? `but must be one of ${consumer.values.join(', ')}` : 'which is not allowed';
  return [{ problem: 'enum', message: `may be ${values.join(' or ')}, ${rule}`, values }];
}

/** Compares two shapes of which at least one holds no other shape. The caller compares their marks. */
export function scalarFindings(producer: ResolvedShape, consumer: ResolvedShape, raw: boolean): Finding[] {
  const mismatch = (): Finding[] => [wrongKind(producer, consumer)];
  switch (producer.kind) {
    case 'string':
      if (consumer.kind === 'string') return stringFindings(producer, consumer, raw);
      if (consumer.kind !== 'enum') return mismatch();
      return [{ problem: 'enum', message: `is ${nounOf(producer)}, but must be one of ${consumer.values.join(', ')}` }];
    case 'enum':
      return consumer.kind === 'enum' || consumer.kind === 'string' ? enumFindings(producer, consumer) : mismatch();
    case 'int':
    case 'number':
      return consumer.kind === 'int' || consumer.kind === 'number' ? numberFindings(producer, consumer) : mismatch();
    case 'boolean':
      return consumer.kind === 'boolean' ? [] : mismatch();
    case 'json':
    case 'list':
    case 'map':
    case 'object':
    case 'union':
      return mismatch();
  }
}
