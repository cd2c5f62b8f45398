// Splits SQL as PostgreSQL does, as far as is needed to tell code from strings and comments.

export interface Token {
  /** `unclosed` is a string, quoted name or comment that runs to the end of the text. */
  readonly kind: 'word' | 'quoted' | 'string' | 'number' | 'parameter' | 'operator' | 'sign' | 'unclosed';
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

const LETTER = 'A-Za-z_\\u0080-\\uffff';
/** Two strings with a line break between them are one, and the second takes its escapes from the first. */
const CONTINUED = String.raw`'(?:[ \t\f\v]|--[^\n\r]*(?=[\n\r]))*[\n\r](?:[ \t\f\v\n\r]|--[^\n\r]*[\n\r])*'`;

const FORMS: readonly (readonly [Token['kind'] | 'space', RegExp])[] = [
  ['space', /[ \t\n\r\f\v]+|--[^\n\r]*/y],
  ['string', new RegExp(String.raw`e'(?:[^'\\]|\\[^]|''|${CONTINUED})*'(?!')`, 'iy')],
  ['unclosed', /e'.*/isy],
  ['string', /(?:[bxn]|u&)?'[^']*(?:''[^']*)*'(?!')/iy],
  ['string', new RegExp(String.raw`(\$(?:[${LETTER}][${LETTER}\d]*)?\$)[^]*?\1`, 'y')],
  ['quoted', /(?:u&)?"[^"]*(?:""[^"]*)*"(?!")/iy],
  ['unclosed', new RegExp(String.raw`(?:['"]|\$(?:[${LETTER}][${LETTER}\d]*)?\$)[^]*`, 'y')],
  ['word', new RegExp(String.raw`[${LETTER}][${LETTER}\d$]*`, 'y')],
  ['number', /(?:\d[\d_]*\.?[\d_]*|\.\d[\d_]*)(?:e[-+]?\d+)?/iy],
  ['parameter', /:[\p{L}_][\p{L}\p{M}\p{N}_]*/uy],
  ['operator', /(?:(?!--|\/\*)[-+*/<>=~!@#%^&|`?])+/y],
  ['sign', /::|./sy],
];

/** Comments nest. Undefined if this one never ends. */
function endOfComment(sql: string, start: number): number | undefined {
  const marks = /\/\*|\*\//g;
  marks.lastIndex = start;
  let depth = 0;
  for (let mark = marks.exec(sql); mark; mark = marks.exec(sql)) {
    depth += mark[0] === '/*' ? 1 : -1;
    if (depth === 0) return marks.lastIndex;
  }
  return undefined;
}

function scan(sql: string, start: number): [Token['kind'] | 'space', number] {
  if (sql.startsWith('/*', start)) {
    const end = endOfComment(sql, start);
    return end === undefined ? ['unclosed', sql.length] : ['space', end];
  }
  for (const [kind, form] of FORMS) {
    form.lastIndex = start;
    if (form.test(sql)) return [kind, form.lastIndex];
  }
  return ['sign', start + 1];
}

export function endsValue({ kind, text }: Token): boolean {
  return kind === 'sign' ? text === ')' || text === ']' : kind !== 'operator';
}

/** Without white space and comments. */
export function tokensOf(sql: string): Token[] {
  const tokens: Token[] = [];
  const brackets: string[] = [];
  for (let start = 0; start < sql.length; ) {
    let [kind, end] = scan(sql, start);
    const last = tokens.at(-1);
    // The colon of `list[1:n]`, or of `json_object('name':n)`.
    const isAttached = kind === 'parameter' && last?.end === start && endsValue(last);
    if (isAttached && (brackets.at(-1) === '[' || last.kind === 'string')) [kind, end] = ['sign', start + 1];
    const text = sql.slice(start, end);
    if (text === '(' || text === '[') brackets.push(text);
    if (text === ')' || text === ']') brackets.pop();
    if (kind !== 'space') tokens.push({ kind, text, start, end });
    start = end;
  }
  return tokens;
}

/** The `--` comments between the tokens of `sql`. */
export function lineComments(sql: string, tokens: readonly Token[]): Pick<Token, 'start' | 'end'>[] {
  const ends = new Map(tokens.map(({ start, end }) => [start, end]));
  const comments: Pick<Token, 'start' | 'end'>[] = [];
  for (let start = 0; start < sql.length; ) {
    const end = ends.get(start) ?? scan(sql, start)[1];
    if (sql.startsWith('--', start)) comments.push({ start, end });
    start = end;
  }
  return comments;
}

/** PostgreSQL lowers only the ASCII letters of a name that has no quotes. */
export function folded(name: string): string {
  return name.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}

/** A word in lower case, and any other token as it is written. */
export function spelling(token: Token | undefined): string {
  return token?.kind === 'word' ? folded(token.text) : (token?.text ?? '');
}

/** The name that a word or a quoted name stands for. */
export function nameOf(token: Token | undefined): string | undefined {
  if (token?.kind === 'quoted') return token.text.slice(token.text.indexOf('"') + 1, -1).replaceAll('""', '"');
  return token?.kind === 'word' ? folded(token.text) : undefined;
}
