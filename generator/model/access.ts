import { type Access, closest } from '../../runtime/spec-entry.js';
import { rules } from '../diagnostics/catalogue.js';
import type { Findings } from '../diagnostics/findings.js';
import { quote } from '../diagnostics/wording.js';
import { Block } from '../load/block.js';
import { sourceOf, textOf } from '../load/nodes.js';
import { readNames, wrongValue } from '../load/readers.js';
import { sortedNames } from './names.js';

const LEVELS = ['public', 'user', 'internal'] as const;
const CHOICES = '`public`, `user`, `internal` or `{ roles: [admin] }`';
const OTHER_WORDS = new Map([
  ['anonymous', 'public'],
  ['anyone', 'public'],
  ['authenticated', 'user'],
  ['private', 'internal'],
  ['system', 'internal'],
]);

/** After a mistake it gives `internal`, about which no other check complains. */
export function readAccess(findings: Findings, handler: Pick<Block<'access'>, 'require'>): Access {
  const node = handler.require('access', `Say who may call it: ${CHOICES}.`);
  if (node?.kind === 'map') {
    const roles = new Block(findings, node, { owner: '`access`', at: node.at, keys: ['roles'] }).require(
      'roles',
      `Write ${CHOICES}.`,
    );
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
  return wrongValue(findings, node, '`access`', CHOICES, help) ?? 'internal';
}
