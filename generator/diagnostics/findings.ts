import { compareText } from '../../runtime/support/text.js';
import type { Diagnostic, Span } from './diagnostic.js';

const MOST_RELATED = 8;

/** Gathers diagnostics so that one mistake gives one message, however many aliases or uses lead to it. */
export class Findings {
  /** Grows with every error, repeats included, so that a reader can tell whether a part was sound. */
  errors = 0;
  /** The warnings that the handler being read allows. */
  allowed: readonly string[] = [];
  readonly byCause = new Map<string, Diagnostic>();

  add(diagnostic: Diagnostic): undefined {
    const { code, at } = diagnostic;
    return this.once(`${code} ${at.file.path} ${at.start} ${at.end}`, diagnostic);
  }

  /** Later diagnostics with the same `cause` only add their place to the first. */
  once(cause: string, diagnostic: Diagnostic): undefined {
    if (diagnostic.severity === 'error') this.errors++;
    else if (this.allowed.includes(diagnostic.code)) return;
    const first = this.byCause.get(cause);
    if (!first) {
      this.byCause.set(cause, diagnostic);
      return;
    }
    const related = first.related ?? [];
    const known = [first, ...related].some(({ at }) => samePlace(at, diagnostic.at));
    if (known || related.length >= MOST_RELATED) return;
    this.byCause.set(cause, { ...first, related: [...related, { at: diagnostic.at, label: 'also here' }] });
  }

  list(): Diagnostic[] {
    return [...this.byCause.values()];
  }
}

function samePlace(a: Span, b: Span): boolean {
  return a.file.path === b.file.path && a.start === b.start;
}

export function inReadingOrder(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  return diagnostics.toSorted((a, b) => compareText(a.at.file.path, b.at.file.path) || a.at.start - b.at.start);
}
