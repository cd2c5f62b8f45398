// Which texts need a cast, where PostgreSQL finds one in the place of a time.
import { listOf } from '../../diagnostics/wording.js';
import { typeOfPath } from '../../model/reads/path-type.js';
import { nameOf } from '../../model/sql/tokens.js';
import type { Subject } from './subject.js';
import { type TimeFormat, timeFormatOf } from './times.js';

const ENDS = /^(?:|,|select|from|where|on|and|or|when|then|else|end|as|by|group|having|order|limit|union)$/;
const TYPES: Readonly<Record<TimeFormat, string>> = { instant: 'timestamptz', date: 'date', time: 'time' };

/** The tokens of the expression that holds this one. */
function around(subject: Subject, at: number): number[] {
  const found = [at];
  for (const step of [-1, 1]) {
    let [depth, isBetween] = [0, step > 0 && [at, at + 1].some((each) => subject.word(each) === 'between')];
    for (let next = at + step; subject.word(next) !== ''; next += step) {
      const word = subject.word(next);
      depth += word === '(' ? step : word === ')' ? -step : 0;
      if (depth === 0 && isBetween && word === 'and') isBetween = false;
      else if (depth < 0 || (depth === 0 && ENDS.test(word))) break;
      found.push(next);
    }
  }
  return found.sort((a, b) => a - b);
}

function formatAt({ read, tables }: Subject, at: number): TimeFormat | undefined {
  const token = read.tokens[at];
  const parameter = read.parameters.find(({ name }) => token?.text === `:${name}`);
  if (parameter) return timeFormatOf({ type: parameter.typed });
  for (const { columns, seen } of tables) {
    const field = columns.find(({ name }) => name === nameOf(token))?.field;
    const type = field === undefined ? undefined : typeOfPath(seen, [field]);
    if (type && !('step' in type)) return timeFormatOf({ type });
  }
  return undefined;
}

export function castHelp(subject: Subject, at: number): string {
  const tokens = around(subject, at);
  const casts = tokens.flatMap((each) => {
    const format = subject.word(each + 1) === '::' ? undefined : formatAt(subject, each);
    return format ? `${subject.source(each)}::${TYPES[format]}` : [];
  });
  const isLastDay =
    tokens.some((each) => /^(?:between|<=)$/.test(subject.word(each))) && casts.at(-1)?.endsWith('::date');
  const how = casts.length > 0 ? `write ${listOf(new Set(casts))}` : 'cast it with `::timestamptz` or `::date`';
  const caution = isLastDay ? ' A date is its midnight, so to include the last day write `<` and that date `+ 1`.' : '';
  return `Instants, dates and times are \`text\`, in parameters too. To compute with one, ${how}.${caution}`;
}
