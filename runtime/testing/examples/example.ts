import type { Meta } from '../../spec/registry.js';
import { canonicalInstant } from '../../spec/shapes/formats.js';
import { describeIssues } from '../../spec/shapes/issue.js';
import { parse } from '../../spec/shapes/parse.js';
import type { ScopedShape } from '../../spec/shapes/shape.js';
import type { Fields } from '../../support/objects.js';
import type { Expect, FailureDetails, Unmet } from '../expect/expectation.js';

export interface HandlerExample {
  /** Without one the example runs as SYSTEM. Null is an anonymous caller. */
  readonly actor?: unknown;
  readonly now?: string;
  readonly meta?: Partial<Meta> | null;
  readonly state?: Readonly<Fields> | null;
  /** By `collection/key`, stored records that the handler does not read. They hold their unique values. */
  readonly others?: Readonly<Fields> | null;
  readonly input?: unknown;
  readonly fact?: unknown;
  readonly expect: Expect;
}

export interface ProjectionExample {
  readonly row?: unknown;
  readonly fact?: unknown;
  /** `at` and `now` both give the fact's time. */
  readonly at?: string;
  readonly now?: string;
  readonly meta?: Partial<Meta> | null;
  /** Which row is meant, where one fact concerns several. */
  readonly key?: string | number;
  readonly expect: Pick<Expect, 'row'>;
}

export interface UpgradeExample {
  readonly value: unknown;
  readonly expect: unknown;
}

/** The example holds when nothing is unmet. */
export interface Report extends FailureDetails {
  readonly unmet: readonly Unmet[];
}

/** The example describes a situation that cannot occur, so it fails whatever it expects. */
export class ImpossibleExample extends Error {}

export function problem(text: string): Unmet {
  return { key: 'example', problems: [text], expected: undefined, actual: undefined };
}

export function instantOf(given = '2026-01-01T00:00:00Z'): string {
  const instant = canonicalInstant(given);
  if (!instant) throw new ImpossibleExample('its time is not an instant such as 2026-03-08T09:00:00Z');
  return instant;
}

const MESSAGE_ID = '00000000-0000-4000-8000-000000000000';

/** What the example leaves out is as for a message that begins a chain. */
export function metaOf(
  given: Partial<Meta> | null | undefined,
  now: string,
  actorId: string | null,
  tenant: string | null = null,
): Meta {
  const { id = MESSAGE_ID, rootId = id, at = now, by = actorId } = given ?? {};
  return { id, at: instantOf(at), rootId, by, tenant: given?.tenant ?? tenant };
}

/** A value of the example as a store would hand it over. */
export function givenValue(label: string, shape: ScopedShape, value: unknown): unknown {
  const parsed = parse(shape, value, 'drop');
  if (parsed.ok) return parsed.value;
  throw new ImpossibleExample(`${label} does not have its shape: ${describeIssues(parsed.issues)}`);
}
