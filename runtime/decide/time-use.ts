// A live query whose answer depends on the time has to be run again now and then, though nothing is committed.
import { functionsOf, pathsOf, pathsOfAnswer } from '../spec/reads.js';
import type { Fields } from '../support/objects.js';
import type { Handler } from './handler.js';

/** What a function under `keys` looks at is not known. */
function mayUseTime({ reads, answer }: Handler): boolean {
  const paths = [...reads.flatMap(pathsOf), ...(answer ? pathsOfAnswer(answer) : [])];
  const isComputed = reads.some((read) => functionsOf(read).length > 0);
  return isComputed || paths.some(([root, field]) => root === 'now' || (root === 'meta' && field === 'at'));
}

/** The handler with `usesTime`, which is set as soon as its function looks at `now` or `meta`. */
export function notingTimeUse(handler: Handler): Handler {
  const run = handler.run as ((context: Fields, d: unknown) => unknown) | undefined;
  const noting = { ...handler, usesTime: mayUseTime(handler) };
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
