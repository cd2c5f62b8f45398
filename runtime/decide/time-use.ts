// A live query whose answer depends on the time has to be run again now and then, though nothing is committed.
import { keyOf, pathsOf } from '../spec/reads.js';
import type { Read } from '../spec/registry.js';
import type { Fields } from '../support/objects.js';
import type { Handler } from './handler.js';

/** What a key function looks at is not known. */
function mayUseTime(read: Read): boolean {
  const isComputed = keyOf(read)?.kind === 'fn' || (read.kind === 'page' && read.where.some(({ to }) => 'fn' in to));
  return isComputed || pathsOf(read).some(([root, field]) => root === 'now' || (root === 'meta' && field === 'at'));
}

/** The handler with `usesTime`, which is set as soon as its function looks at `now` or `meta`. */
export function notingTimeUse(handler: Handler): Handler {
  const run = handler.run as ((context: Fields, d: unknown) => unknown) | undefined;
  const noting = { ...handler, usesTime: handler.reads.some(mayUseTime) };
  const noted = (value: unknown): unknown => {
    noting.usesTime = true;
    return value;
  };
  if (run) {
    noting.run = ({ now, meta, ...rest }: Fields, d: unknown) =>
      run(
        {
          ...rest,
          get now() {
            return noted(now);
          },
          get meta() {
            return noted(meta);
          },
        },
        d,
      );
  }
  return noting;
}
