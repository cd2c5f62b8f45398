import { compareText } from '../../runtime/spec-entry.js';
import { rules } from './catalogue.js';
import type { Diagnostic, Rule, Span } from './diagnostic.js';
import { SPEC_LIMITS } from './limits.js';

const MOST_RELATED = 8;

/** Ends a search that has found too many mistakes. */
class TooManyMistakes {
  constructor(readonly at: Span) {}
}

/** Gathers diagnostics so that one mistake gives one message, however many aliases or uses lead to it. */
export class Findings {
  /** Grows with every error, repeats included, so that a reader can tell whether a part was sound. */
  errors = 0;
  /** The warnings that the handler being read allows. */
  allowed: readonly string[] = [];
  readonly byCause = new Map<string, Diagnostic>();
  private readonly aliases = new Map<string, string>();
  private bounded = false;

  /** Runs a search, and stops it at the limit of mistakes, because each suggestion costs a pass over all names. */
  within<T>(search: () => T): T | undefined {
    try {
      this.bounded = true;
      return search();
    } catch (error) {
      if (!(error instanceof TooManyMistakes)) throw error;
      const message = `the check stopped here, at the limit of ${SPEC_LIMITS.mistakes.toLocaleString('en-US')} mistakes`;
      this.byCause.set(
        'enough',
        rules.limit.at(error.at, { message, help: 'Fix those that were found, and run it again.' }),
      );
      return undefined;
    } finally {
      this.bounded = false;
    }
  }

  /** It gives undefined, so that a reader can report a mistake and give up in one statement. */
  report<Details>(rule: Rule<Details>, at: Span, details: NoInfer<Details>): undefined {
    return this.add(rule.at(at, details));
  }

  add(diagnostic: Diagnostic): undefined {
    const { code, at } = diagnostic;
    return this.once(`${code} ${at.file.path} ${at.start} ${at.end}`, diagnostic);
  }

  /** Later diagnostics with the same `cause` only add their place to the first. */
  once(cause: string, diagnostic: Diagnostic): undefined {
    if (this.bounded && this.errors >= SPEC_LIMITS.mistakes) throw new TooManyMistakes(diagnostic.at);
    if (diagnostic.severity === 'error') this.errors++;
    else if (this.allowed.includes(diagnostic.code)) return;
    this.keep(cause, diagnostic, []);
  }

  /** Takes over what another search found. If the cause is known, all its places are added to the first. */
  adopt(cause: string, diagnostic: Diagnostic): void {
    this.keep(cause, diagnostic, diagnostic.related ?? []);
  }

  private keep(cause: string, diagnostic: Diagnostic, further: NonNullable<Diagnostic['related']>): void {
    const first = this.byCause.get(cause);
    if (!first) {
      this.byCause.set(cause, diagnostic);
      return;
    }
    const related = [...(first.related ?? [])];
    for (const place of [{ at: diagnostic.at, label: 'also here' }, ...further]) {
      const known = [first, ...related].some(({ at }) => samePlace(at, place.at));
      if (!known && related.length < MOST_RELATED) related.push(place);
    }
    if (related.length > 0) this.byCause.set(cause, { ...first, related });
  }

  /** Gives one name to two causes that are the same mistake, so that it is reported once. */
  unite(cause: string, other: string): string {
    const name = this.aliases.get(cause) ?? this.aliases.get(other) ?? cause;
    this.aliases.set(cause, name).set(other, name);
    return name;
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
