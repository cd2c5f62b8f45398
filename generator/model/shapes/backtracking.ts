// Finds a repetition that can match one text in two ways. It then matches n such texts in 2^n ways, and
// JavaScript tries them all before it refuses a value.
import { SPEC_LIMITS } from '../../diagnostics/limits.js';
import { patternTree, type Repeat, type Term } from './pattern-tree.js';

/** Up to this many repetitions, trying every way to match is still fast. */
const HARMLESS_ROUNDS = 8;

/** One character of the pattern. A place is listed once for each way that leads to it. */
interface Place {
  readonly id: number;
  readonly source: string;
  readonly next: Place[];
}

interface Fragment {
  readonly first: readonly Place[];
  readonly last: readonly Place[];
  /** In how many ways it matches no text: 0, 1, or 2 for more. */
  readonly empty: number;
}

const NO_TEXT: Fragment = { first: [], last: [], empty: 1 };
const NO_WAY: Fragment = { first: [], last: [], empty: 0 };

export class TooIntricate {}

const LITERAL = /^(?:[^.]|\\\W)$/u;
let everyCharacter: string | undefined;
const overlaps = new Map<string, boolean>();

/** Whether some character matches both. */
function overlap(a: string, b: string): boolean {
  if (a === b) return true;
  if (LITERAL.test(a)) return new RegExp(b, 'u').test(a.replace(/^\\/, ''));
  if (LITERAL.test(b)) return overlap(b, a);
  const both = `(?=${a})${b}`;
  everyCharacter ??= Array.from({ length: 0x110 }, (_, block) =>
    String.fromCodePoint(...Array.from({ length: 0x1000 }, (_, at) => block * 0x1000 + at)),
  ).join('');
  if (!overlaps.has(both)) overlaps.set(both, new RegExp(both, 'u').test(everyCharacter));
  return overlaps.get(both) as boolean;
}

class Search {
  #steps = 0;

  #spend(steps: number): void {
    this.#steps += steps + 1;
    if (this.#steps > SPEC_LIMITS.patternSteps) throw new TooIntricate();
  }

  #place(source: string): Fragment {
    this.#spend(0);
    const places = [{ id: this.#steps, source, next: [] }];
    return { first: places, last: places, empty: 0 };
  }

  #link(from: Fragment, to: Fragment): void {
    this.#spend(from.last.length * to.first.length);
    for (const place of from.last) for (const next of to.first) place.next.push(next);
  }

  #join(a: Fragment, b: Fragment): Fragment {
    this.#link(a, b);
    const first = a.first.concat(...Array(a.empty).fill(b.first));
    const last = b.last.concat(...Array(b.empty).fill(a.last));
    this.#spend(first.length + last.length);
    return { first, last, empty: Math.min(2, a.empty * b.empty) };
  }

  #repeat({ body, min, max }: Pick<Repeat, 'body' | 'min' | 'max'>): Fragment {
    let rest = NO_TEXT;
    // JavaScript never lets an optional round match no text.
    for (let round = min; round < (max === Infinity ? min + 1 : max); round++) {
      const copy = { ...this.#build(body), empty: 0 };
      if (max === Infinity) this.#link(copy, copy);
      rest = { ...this.#join(copy, rest), empty: 1 };
    }
    for (let round = 0; round < min; round++) rest = this.#join(this.#build(body), rest);
    return rest;
  }

  #build(term: Term): Fragment {
    switch (term.kind) {
      case 'character':
        return this.#place(term.source);
      case 'repeat':
        return this.#repeat(term);
      case 'assertion':
        return NO_TEXT;
      case 'edge':
        return NO_WAY;
      case 'sequence':
        return term.terms.reduce((before, next) => this.#join(before, this.#build(next)), NO_TEXT);
      case 'choice': {
        const options = term.terms.map((option) => this.#build(option));
        const empty = options.reduce((sum, option) => sum + option.empty, 0);
        const [first, last] = [options.flatMap(({ first }) => first), options.flatMap(({ last }) => last)];
        return { first, last, empty: Math.min(2, empty) };
      }
    }
  }

  /** Walks two matches of `body*` over the same text, to see whether they can diverge and both reach the end. */
  #isAmbiguous(body: Term): boolean {
    const [start, end] = [this.#place(''), this.#place('')];
    this.#join(this.#join(start, this.#repeat({ body, min: 0, max: Infinity })), end);
    const [from, to] = [start.first[0], end.first[0]] as [Place, Place];
    const walks = new Map<string, readonly [Place, Place, parted: boolean]>([['', [from, from, false]]]);
    for (const [one, other, parted] of walks.values()) {
      this.#spend(one.next.length * other.next.length);
      for (const [i, a] of one.next.entries()) {
        for (const [j, b] of other.next.entries()) {
          const apart = parted || i !== j;
          if (a === to && b === to && apart) return true;
          if (a !== to && b !== to && overlap(a.source, b.source)) walks.set(`${a.id} ${b.id} ${apart}`, [a, b, apart]);
        }
      }
    }
    return false;
  }

  find(term: Term): Repeat | undefined {
    if (term.kind === 'repeat') {
      return this.find(term.body) ?? (term.max > HARMLESS_ROUNDS && this.#isAmbiguous(term.body) ? term : undefined);
    }
    for (const part of 'terms' in term ? term.terms : []) {
      const found = this.find(part);
      if (found) return found;
    }
    return undefined;
  }
}

/** The innermost such repetition, as written. Throws `TooIntricate` past a limit. */
export function ambiguousRepetition(pattern: string): string | undefined {
  if (pattern.length > SPEC_LIMITS.patternLength) throw new TooIntricate();
  return new Search().find(patternTree(pattern))?.source;
}
