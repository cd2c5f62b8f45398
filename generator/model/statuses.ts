import { byName, closest, RUNTIME_CODES } from '../../runtime/spec-entry.js';
import { rules } from '../diagnostics/catalogue.js';
import type { Findings } from '../diagnostics/findings.js';
import { quote } from '../diagnostics/wording.js';
import type { YamlNode } from '../load/nodes.js';
import { readEntries, readInt } from '../load/readers.js';
import { checkRejectionCode } from './names.js';

/** `codes` are those of all the handlers, or absent when some handler could not be read. */
export function readStatuses(
  findings: Findings,
  node: YamlNode | undefined,
  codes: ReadonlySet<string> | undefined,
): Record<string, number> {
  const entries = readEntries(findings, node, '`statuses`');
  const listed = new Set(entries.map(({ key }) => key));
  const statuses = entries.map(({ key: name, at, value }) => {
    if (checkRejectionCode(findings, { name, at }) && codes && !codes.has(name)) {
      const near = closest(
        name,
        [...codes].filter((code) => !listed.has(code)),
      );
      const remove = Object.hasOwn(RUNTIME_CODES, name)
        ? "The runtime's own codes have fixed statuses. Remove it."
        : "Show it in an example, add it to a handler's `rejects`, or remove it.";
      const message = `no handler of this capability rejects with ${quote(name)}`;
      findings.add(
        rules.unusedStatus.at(
          at,
          near ? { message, help: `Did you mean ${quote(near)}?`, severity: 'error' } : { message, help: remove },
        ),
      );
    }
    return { name, status: readInt(findings, value, `the status of ${quote(name)}`, 400, 599) ?? 422 };
  });
  return Object.fromEntries(byName(statuses).map(({ name, status }) => [name, status]));
}
