// What can be said of a SQL text without a database: that it is one whole SELECT, with parameters of the right form.
import { closest } from '../../../runtime/spec-entry.js';
import { rules } from '../../diagnostics/catalogue.js';
import type { Rule, Wording } from '../../diagnostics/diagnostic.js';
import { quote } from '../../diagnostics/wording.js';
import { tooDeepAt } from './depth.js';
import { endsValue, spelling, type Token } from './tokens.js';

/** A mistake, by its offsets in the SQL. */
export interface Slip extends Wording {
  readonly rule: Rule<Wording>;
  readonly start: number;
  readonly end: number;
}

type Search = (tokens: readonly Token[], names: readonly string[]) => Slip | undefined;

const OPENINGS = ['select', 'with', 'values', 'table'];
const WRITE = /^(?:insert into|delete from|merge into|update (?:\S+ ){1,5}?set) /;
const LOCK = /^for (?:update|share|no key update|key share) /;
const USE_A_COMMAND = 'A query only reads. To change records, write a command.';
const CLOSERS: Readonly<Record<string, string>> = { '(': ')', '[': ']' };
/** After these a value is due, so `?` cannot be the operator of jsonb. */
const BEFORE_A_VALUE = /^(?:select|where|and|or|not|on|when|then|else|like|ilike|in|between|limit|offset|having)$/;

function slip(rule: Rule<Wording>, { start, end }: Pick<Token, 'start' | 'end'>, message: string, help: string): Slip {
  return { rule, start, end, message, help };
}

const strayCharacter: Search = (tokens) => {
  for (const { kind, text, start } of tokens) {
    const isCode = kind !== 'string' && kind !== 'quoted' && kind !== 'unclosed';
    const found = isCode ? /[\p{Z}\p{Cc}\p{Cf}‘’“”`]/u.exec(text) : null;
    if (!found) continue;
    const [character] = found;
    const at = { start: start + found.index, end: start + found.index + character.length };
    if (character === '`')
      return slip(rules.sqlRefused, at, 'PostgreSQL does not put names in backticks', 'Write the name without them.');
    if (/[‘’“”]/.test(character))
      return slip(
        rules.sqlRefused,
        at,
        `${quote(character)} is a curly quote`,
        "Write text in straight quotes: `'text'`.",
      );
    const code = character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0');
    return slip(
      rules.sqlRefused,
      at,
      `there is an invisible character here, U+${code}`,
      'Replace it with a plain space.',
    );
  }
  return undefined;
};

const unclosed: Search = (tokens) => {
  const last = tokens.at(-1);
  if (last?.kind !== 'unclosed') return undefined;
  const [opening = ''] = /^(?:\/\*|\$[^$]*\$|e?['"])/i.exec(last.text) ?? [];
  const [what, closer] =
    opening === '/*' ? ['comment', '*/'] : opening === '"' ? ['name', '"'] : ['string', opening.replace(/^e/i, '')];
  const inner = closer === "'" ? " A quote inside a string is written twice: `'it''s'`." : '';
  const at = { start: last.start, end: last.start + opening.length };
  return slip(rules.sqlRefused, at, `this ${what} is never closed`, `End it with ${quote(closer)}.${inner}`);
};

const notSelect: Search = (tokens) => {
  const first = tokens.find(({ text }) => text !== '(');
  if (!first || OPENINGS.includes(spelling(first))) return undefined;
  const near = closest(spelling(first), ['select', 'with']);
  const isWrite = /^(?:insert|update|delete|merge|truncate)$/.test(spelling(first));
  const help = isWrite ? USE_A_COMMAND : near ? `Did you mean ${quote(near)}?` : 'Start it with `select` or `with`.';
  return slip(rules.sqlNotSelect, first, `\`sql\` must be a SELECT, but starts with ${quote(first.text)}`, help);
};

const secondStatement: Search = (tokens) => {
  const at = tokens.findIndex(({ text }) => text === ';');
  const [semicolon, next] = [tokens[at], tokens.slice(at).find(({ text }) => text !== ';')];
  if (!semicolon || !next) return undefined;
  if (next.kind !== 'word' || /^(?:from|where|group|having|order|limit|union|join|and|or)$/.test(spelling(next)))
    return slip(rules.sqlNotSelect, semicolon, 'this `;` ends the statement, but more follows', 'Remove it.');
  const help = 'Give each SELECT a read of its own, or combine them with `with` or `union all`.';
  return slip(rules.sqlNotSelect, next, 'a second statement starts here, and `sql` holds only one', help);
};

/** The text runs inside brackets of the runtime's, which it must not be able to close. */
const unbalanced: Search = (tokens) => {
  const open: Token[] = [];
  for (const token of tokens) {
    if (token.kind !== 'sign') continue;
    if (CLOSERS[token.text]) open.push(token);
    if (token.text !== ')' && token.text !== ']') continue;
    const opener = open.at(-1);
    if (!opener)
      return slip(
        rules.sqlRefused,
        token,
        `this ${quote(token.text)} closes nothing`,
        'Remove it, or add its opening bracket.',
      );
    if (CLOSERS[opener.text] !== token.text) break;
    open.pop();
  }
  const left = open.at(-1);
  const help = `Add its ${quote(CLOSERS[left?.text ?? ''] ?? '')}.`;
  return left && slip(rules.sqlRefused, left, `this ${quote(left.text)} is never closed`, help);
};

const writeOrLock: Search = (tokens) => {
  for (const [at, token] of tokens.entries()) {
    const before = spelling(tokens[at - 1]);
    if (token.kind !== 'word' || before === '.' || before === 'as') continue;
    const phrase = `${tokens
      .slice(at, at + 7)
      .map(spelling)
      .join(' ')} `;
    if ((before === '(' || before === ')') && WRITE.test(phrase))
      return slip(rules.sqlNotSelect, token, `${quote(token.text)} writes, which a SQL read may not do`, USE_A_COMMAND);
    if (spelling(token) === 'into')
      return slip(rules.sqlNotSelect, token, '`select into` would make a table', 'Remove `into` and its name.');
    const lock = LOCK.exec(phrase)?.[0].trim();
    if (!lock) continue;
    const end = tokens[at + lock.split(' ').length - 1]?.end ?? token.end;
    const help = 'Remove it: all reads of a query come from one snapshot.';
    return slip(rules.sqlNotSelect, { ...token, end }, `${quote(lock)} locks rows, and a query takes no lock`, help);
  }
  return undefined;
};

/** The placeholders of other tools: `$1`, `?`, `$name`, `@name`, `%s`, `%(name)s` and a name in braces. */
const foreignPlaceholder: Search = (tokens, names) => {
  const unused = names.filter((name) => !tokens.some(({ text }) => text === `:${name}`));
  for (const [at, token] of tokens.entries()) {
    if (token.kind !== 'sign' && token.kind !== 'operator') continue;
    const before = tokens[at - 1];
    const lead = token.kind === 'operator' ? token.text.slice(0, -1) : '';
    const isValueDue =
      /^[=<>!|]+$/.test(lead) || !before || !endsValue(before) || BEFORE_A_VALUE.test(spelling(before));
    let run = token.text.slice(lead.length);
    for (const next of tokens.slice(at + 1, at + 8))
      run = run.padEnd(next.start - token.start - lead.length) + next.text;
    const forms = isValueDue ? /^(?:[$#]?\{+ *([\w.]+) *\}+|[$@](\w+)|%\((\w+)\)s|%s\b|\?)/ : /^\$(\w+)/;
    const [written, ...groups] = forms.exec(run) ?? [];
    const given = groups.find((group) => group !== undefined);
    // `@` is also the operator for an absolute value.
    if (!written || (written.startsWith('@') && !names.includes(given ?? ''))) continue;
    const meant = (given && !/^\d/.test(given) ? given.split('.').at(-1) : unused[0]) ?? 'name';
    const declare = names.includes(meant) ? '' : `, and give its path: ${quote(`with: { ${meant}: input.${meant} }`)}`;
    const start = token.start + lead.length;
    const message = `a parameter is written \`:name\`, not ${quote(written)}`;
    return slip(
      rules.sqlParameter,
      { start, end: start + written.length },
      message,
      `Write ${quote(`:${meant}`)}${declare}.`,
    );
  }
  return undefined;
};

const tooDeep: Search = (tokens) => {
  const token = tooDeepAt(tokens);
  const help =
    'Use fewer brackets, operators and joins on top of each other. `concat(…)` and `in (…)` take any number of values.';
  return token && slip(rules.limit, token, 'the SQL nests too deeply here', help);
};

const SEARCHES = [
  strayCharacter,
  unclosed,
  notSelect,
  secondStatement,
  unbalanced,
  writeOrLock,
  foreignPlaceholder,
  tooDeep,
];

/** Only the first, since what follows a mistake cannot be read with certainty. `names` are those under `with`. */
export function firstSlip(tokens: readonly Token[], names: readonly string[]): Slip | undefined {
  for (const search of SEARCHES) {
    const found = search(tokens, names);
    if (found) return found;
  }
  return undefined;
}
