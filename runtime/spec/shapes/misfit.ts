import type { ResolvedShape } from './shape.js';

export type MisfitProblem =
  | 'missing' // the consumer requires a field that the producer lacks
  | 'optional' // the consumer requires a field that the producer may leave out
  | 'nullable'
  | 'surplus'
  | 'claimed' // the consumer declares a field that an `$open` producer may hold with any value
  | 'kind'
  | 'range'
  | 'enum'
  | 'variant'
  | 'pattern'
  | 'format'
  | 'sensitive-dropped'
  | 'default-changed';

export interface Misfit {
  /** Such as `lines.*.quantity`, or `payment(card).number` inside a variant; empty for the value itself. */
  readonly path: string;
  /** The field names on the way, and `*` for the entries of a list or map. */
  readonly segments: readonly string[];
  readonly problem: MisfitProblem;
  /** Follows the path in a sentence: "may be null, which is not allowed". */
  readonly message: string;
  /** The two shapes at the path. A field that one side lacks has no shape on that side. */
  readonly producer?: ResolvedShape;
  readonly consumer?: ResolvedShape;
  /** The enum values or variants that the consumer refuses. */
  readonly values?: readonly string[];
}

export type Finding = Omit<Misfit, 'path' | 'segments'>;

/** The way from the root to a shape, last step first. */
export type Trail = { readonly from: Trail; readonly step: string; readonly variant?: boolean } | undefined;

export function misfitAt(trail: Trail, finding: Finding): Misfit {
  const segments: string[] = [];
  let path = '';
  for (let at = trail; at; at = at.from) {
    if (!at.variant) segments.push(at.step);
    const name = /^(?:\*|[\p{L}\p{N}_$-]+)$/u.test(at.step) ? at.step : JSON.stringify(at.step);
    path = at.variant ? `(${name})${path}` : `${at.from ? '.' : ''}${name}${path}`;
  }
  return { path, segments: segments.reverse(), ...finding };
}

/** False where every value still passes, and only its meaning or its marking changes. */
export function isRefusal({ problem }: Misfit): boolean {
  return problem !== 'sensitive-dropped' && problem !== 'default-changed';
}
