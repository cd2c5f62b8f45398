import { type Access, closest } from '../../runtime/spec-entry.js';
import { rules } from '../diagnostics/catalogue.js';
import type { Findings } from '../diagnostics/findings.js';
import { quote } from '../diagnostics/wording.js';
import { Block } from '../load/block.js';
import { sourceOf, textOf, type YamlNode } from '../load/nodes.js';
import { readNames, wrongValue } from '../load/readers.js';
import { ACCESS, ACCESS_CHOICES } from './language/members.js';
import { sortedNames } from './names.js';

const LEVELS = ['public', 'user', 'internal'] as const;
const OTHER_WORDS = new Map([
  ['anonymous', 'public'],
  ['anyone', 'public'],
  ['authenticated', 'user'],
  ['private', 'internal'],
  ['system', 'internal'],
]);

/** After a mistake it gives `internal`, about which no other check complains. */
export function readAccess(findings: Findings, node: YamlNode | undefined): Access {
  if (node?.kind === 'map') {
    const roles = new Block(findings, node, { owner: '`access`', at: node.at, keys: ACCESS }).get('roles');
    const errors = findings.errors;
    const names = sortedNames(readNames(findings, roles, '`roles`'));
    if (names.length > 0) return { roles: names };
    const wording = {
      message: '`roles` is empty, so nobody could call this',
      help: 'List a role, or write `access: internal`.',
    };
    if (roles && findings.errors === errors) findings.add(rules.wrongValue.at(roles.at, wording));
    return 'internal';
  }
  const text = textOf(node);
  const level = LEVELS.find((each) => each === text);
  if (level || !node) return level ?? 'internal';
  const near = text && (OTHER_WORDS.get(text) ?? closest(text, LEVELS));
  const roles = node.kind === 'list' ? sourceOf(node.at) : `[${text ?? 'admin'}]`;
  const help = near ? `Did you mean ${quote(near)}?` : `To ask for a role, write ${quote(`{ roles: ${roles} }`)}.`;
  return wrongValue(findings, node, '`access`', ACCESS_CHOICES, help) ?? 'internal';
}
