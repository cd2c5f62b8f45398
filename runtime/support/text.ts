import { hash } from 'node:crypto';

/** The SQLSTATE with which PostgreSQL would refuse this text, if it would refuse or alter it. */
export function unstorable(text: string): string | undefined {
  if (text.includes('\0')) return '22P05';
  return text.isWellFormed() ? undefined : '22P02';
}

/** Text that is safe to store and to log as one line. */
export function oneLine(text: string, longest = 2000): string {
  const short = text.length > longest ? `${text.slice(0, longest)}…` : text;
  return short.toWellFormed().replace(/[\p{Cc}\u2028\u2029]/gu, (character) => {
    return character === '\n' ? '\\n' : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  });
}

/** The message of anything that can be thrown. */
export function messageOf(error: unknown): string {
  try {
    if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0]);
    return String(error instanceof Error ? error.message : error);
  } catch {
    return 'a value that cannot be printed';
  }
}

export function sha256(text: string): string {
  return hash('sha256', text);
}

/** Code point order, which is that of `COLLATE "C"`. JavaScript's `<` puts emoji before U+E000 to U+FFFF. */
export function compareText(a: string, b: string): number {
  if (a === b) return 0;
  let at = 0;
  while (a.charCodeAt(at) === b.charCodeAt(at)) at++;
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}

export function counted(count: number, one: string, many: string = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}
