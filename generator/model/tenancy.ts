// `tenancy:` in a shapes file, and a capability's `scope:`.
import type { ScopedShape, Tenancy } from '../../runtime/spec-entry.js';
import { isTenantName, resolve, TENANT_FORM } from '../../runtime/spec-entry.js';
import { rules } from '../diagnostics/catalogue.js';
import type { Span } from '../diagnostics/diagnostic.js';
import type { Findings } from '../diagnostics/findings.js';
import { quote, suggestion } from '../diagnostics/wording.js';
import { type Entry, type Named, textOf } from '../load/nodes.js';
import { readName, wrongValue } from '../load/readers.js';
import { Block } from './block.js';
import { TENANCY } from './language/files.js';
import { fieldPlaces, isUnknown, spell } from './shapes/inspect.js';

export interface DeclaredTenancy {
  /** Absent after a mistake. The project then still counts as one with tenants, so that nothing else is reported. */
  readonly rule?: Tenancy;
  /** The name of the collection or field. */
  readonly at?: Span;
}

/** `none` is that of every capability in a project without tenancy, and `unclear` follows a mistake. */
export type Side = 'none' | 'tenant' | 'global' | 'unclear';

const FORMS =
  "Write `tenancy: { members: staff }` to name a collection, or `tenancy: { actor: orgId }` to name an actor's field.";
export const ADD_TENANCY = 'add `tenancy: { members: staff }` to a `*.shapes.yaml` file';

function checkActorField(findings: Findings, { name, at }: Named, actor: ScopedShape | undefined): void {
  // An actor's id names a tenant of one: each user has a tenant of their own.
  if (name === 'id' || (actor && actor.shape.kind !== 'object')) return;
  const fields = actor?.shape.kind === 'object' ? actor.shape.fields : [];
  const field = fields.find((each) => each.name === name);
  if (!field || !actor) {
    const declare = `Declare it in a shapes file: ${quote(`actor: { ${name}: string }`)}.`;
    const help =
      name === 'roles'
        ? "Name a field that holds one tenant's name."
        : suggestion(
            name,
            fields.map((each) => each.name),
            declare,
          );
    findings.report(rules.badTenancy, at, { message: `\`actor\` declares no field ${quote(name)}`, help });
    return;
  }
  const shape = resolve(field.shape, actor.named);
  if (isUnknown(shape) || (['string', 'enum'].includes(shape.kind) && !shape.sensitive && !field.shape.sensitive))
    return;
  const declared = fieldPlaces.get(field);
  findings.report(rules.badTenancy, at, {
    message: `the actor's field ${quote(name)} is ${quote(spell(field.shape))}, so it cannot name a tenant`,
    help: "Make it a `string`, a `uuid` or an enum, and not `sensitive`: a tenant's name is a text, and appears in logs.",
    ...(declared && { related: [{ at: declared, label: 'declared here' }] }),
  });
}

export function readTenancy(
  findings: Findings,
  [entry, ...more]: readonly Entry[],
  actor: ScopedShape | undefined,
): DeclaredTenancy | undefined {
  if (!entry) return undefined;
  for (const { at } of more)
    findings.report(rules.duplicateName, at, {
      kind: 'key',
      name: 'tenancy',
      first: entry.at,
      help: 'Remove one of the two.',
    });
  if (entry.value.kind !== 'map') return wrongValue(findings, entry.value, '`tenancy`', 'a mapping', FORMS) ?? {};
  const block = new Block(findings, entry.value, { owner: '`tenancy`', at: entry.at, keys: TENANCY });
  const [given, other] = block.all();
  if (!given || other) {
    const message = other ? '`tenancy` has both `members` and `actor`' : '`tenancy` does not say who is a member';
    if (block.whole) findings.report(rules.badTenancy, (other ?? entry).at, { message, help: FORMS });
    return {};
  }
  const named = readName(findings, given.value, quote(given.key));
  if (!named) return {};
  if (given.key === 'members') return { rule: { members: named.name }, at: named.at };
  checkActorField(findings, named, actor);
  return { rule: { actor: named.name }, at: named.at };
}

export function readSide(findings: Findings, scope: Entry | undefined, tenancy: DeclaredTenancy | undefined): Side {
  if (!scope) return tenancy ? 'tenant' : 'none';
  const side = textOf(scope.value);
  if (!tenancy) {
    const message = '`scope` has no meaning in a project without `tenancy:`';
    findings.report(rules.needsTenancy, scope.at, { message, help: `Remove it, or ${ADD_TENANCY}.` });
    return 'unclear';
  }
  if (side === 'global' || side === 'tenant') return side;
  return wrongValue(findings, scope.value, '`scope`', '`global` or `tenant`') ?? 'unclear';
}

/** The name of a tenant, in an example or a scenario. */
export function readTenant(findings: Findings, { key, value }: Entry): string | undefined {
  const name = value.kind === 'broken' ? undefined : readName(findings, value, quote(key))?.name;
  if (name === undefined || isTenantName(name)) return name;
  return findings.report(rules.wrongValue, value.at, {
    message: `${quote(name)} is not the name of a tenant`,
    help: `A name is ${TENANT_FORM}.`,
  });
}
