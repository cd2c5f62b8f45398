import { admitInput } from '../../decide/admit.js';
import { type Projection, project, rowKeys } from '../../decide/project.js';
import { isObject, own } from '../../support/objects.js';
import { unmetValue } from '../expect/expectation.js';
import { listed, shown } from '../expect/wording.js';
import { givenValue, ImpossibleExample, instantOf, type ProjectionExample, type Report, reportOf } from './example.js';

/** Which of the fact's rows the example is about: the one it names or gives, else the one it expects, else the first. */
function chooseKey({ view }: Projection, example: ProjectionExample, keys: readonly string[]): string | undefined {
  const keyOf = (row: unknown): unknown => (isObject(row) ? own(row, view.key) : undefined);
  const given = example.key ?? keyOf(example.row);
  if (given === undefined) return keys.find((key) => key === String(keyOf(example.expect.row))) ?? keys[0];
  if (keys.includes(String(given))) return String(given);
  throw new ImpossibleExample(`it is about the row ${shown(given)}, but the fact concerns ${listed(keys.map(shown))}`);
}

export function runProjection(projection: Projection, example: ProjectionExample): Report {
  return reportOf(() => {
    const fact = admitInput({ kind: 'reaction', input: projection.spec.needs }, example.fact ?? {});
    const at = instantOf(example.at ?? example.now);
    const row = example.row ? givenValue('row', projection.view.row, example.row) : null;
    const key = chooseKey(projection, example, rowKeys(projection, fact, at));
    const projected = key === undefined ? null : project(projection, { fact, row, at, key });
    return unmetValue('row', example.expect.row, projected?.value ?? null);
  });
}
