import { lstatSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { isEmpty, outlinesOf, stubsOf } from '../check/modules/outline.js';
import { GENERATED } from '../files/output.js';
import type { System } from '../model/model.js';
import { stringLiteral } from '../print/encode.js';
import { template } from '../print/template.js';

const render = template<{ type: string; types: string; stubs: string }>(
  new URL('./templates/module.hbs', import.meta.url),
);

/** Creates each module that the specs need and that does not exist, and gives their paths. */
export function scaffoldModules(root: string, system: System): string[] {
  const created: string[] = [];
  for (const capability of system.capabilities) {
    for (const { path, type, root: outline } of outlinesOf(capability)) {
      if (isEmpty(outline) || lstatSync(join(root, path), { throwIfNoEntry: false })) continue;
      const types = stringLiteral(
        posix.relative(`/${posix.dirname(path)}`, `/${GENERATED}/${capability.name}/types.js`),
      );
      writeFileSync(join(root, path), render({ type, types, stubs: stubsOf(outline.members) }), { flag: 'wx' });
      created.push(path);
    }
  }
  return created;
}
