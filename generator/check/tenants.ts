// The line between tenants and global capabilities, and the collection of a tenant's members.
import { type ResolvedShape, resolve } from '../../runtime/spec-entry.js';
import { rules } from '../diagnostics/catalogue.js';
import type { Diagnostic } from '../diagnostics/diagnostic.js';
import type { Findings } from '../diagnostics/findings.js';
import { quote, suggestion } from '../diagnostics/wording.js';
import type { Named } from '../load/nodes.js';
import type { Unit } from '../model/capability.js';
import type { Capability, Collection } from '../model/model.js';
import type { Links } from '../model/scope.js';
import { fieldPlaces, isUnknown, spell } from '../model/shapes/inspect.js';
import type { DeclaredTenancy, Side } from '../model/tenancy.js';
import type { Directory, Owned } from './directory.js';
import { checkTenantData } from './tenant-data.js';

type SideOf = (found: Owned<Named> | undefined) => Side | undefined;

function declaredBy({ owner, item }: Owned<Named>): Pick<Diagnostic, 'related'> {
  const scope = owner.perTenant ? "a tenant's" : 'global';
  return { related: [{ at: item.at, label: `declared by ${quote(owner.name)}, which is ${scope}` }] };
}

function checkRoleNames(findings: Findings, units: readonly Unit[], members: Named, item: ResolvedShape): void {
  if (item.kind !== 'enum') return;
  for (const { name, at } of units.flatMap(({ links }) => (links.side === 'tenant' ? links.roles : []))) {
    // SYSTEM has this role, and is no member.
    if (item.values.includes(name) || name === 'system') continue;
    findings.report(rules.unknownRole, at, {
      message: `no member can have the role ${quote(name)}`,
      help: suggestion(name, item.values),
      related: [{ at: members.at, label: `the roles are those of ${quote(members.name)}` }],
    });
  }
}

function checkRoles(findings: Findings, units: readonly Unit[], { name, at, record }: Collection): void {
  const root = resolve(record.shape, record.named);
  const field = root.kind === 'object' ? root.fields.find((each) => each.name === 'roles') : undefined;
  const list = field && resolve(field.shape, record.named);
  const item = list?.kind === 'list' ? resolve(list.item, record.named) : undefined;
  if ([root, list, item].some((shape) => shape && isUnknown(shape))) return;
  if (item && !item.nullable && !list?.nullable && (item.kind === 'string' || item.kind === 'enum')) {
    checkRoleNames(findings, units, { name, at: (field && fieldPlaces.get(field)) ?? at }, item);
    return;
  }
  findings.report(rules.badTenancy, (field && fieldPlaces.get(field)) ?? at, {
    message: `${quote(name)} holds the members of a tenant, but its record ${field ? `gives \`roles\` as ${quote(spell(field.shape))}` : 'has no field `roles`'}`,
    help: 'Give it `roles: [string]`, or a list of an enum such as `roles: [enum(admin | member)]`.',
  });
}

function checkMembers(
  findings: Findings,
  directory: Directory,
  units: readonly Unit[],
  sideOf: SideOf,
  { name, at }: Named,
): void {
  const found = directory.collections.get(name);
  if (!found && !directory.unread.has(name)) {
    const declare = `Declare it under \`owns:\` in a tenant's capability: ${quote(`${name}: { record: { roles: [string] } }`)}.`;
    const help = suggestion(name, directory.collections.keys(), declare);
    findings.report(rules.badTenancy, at, { message: `there is no collection ${quote(name)}`, help });
  } else if (found && sideOf(found) === 'global') {
    findings.report(rules.badTenancy, at, {
      message: `${quote(name)} is global, so whoever is in it would be a member of every tenant`,
      help: 'Move it to a capability without `scope: global`.',
      ...declaredBy(found),
    });
  } else if (found && !found.contested) checkRoles(findings, units, found.item);
}

function checkGlobal(
  findings: Findings,
  directory: Directory,
  sideOf: SideOf,
  capability: Capability,
  links: Links,
): void {
  const reads = [...links.shapes, ...links.strays.filter(({ use }) => use === 'read' || use === 'page')];
  for (const { name, at } of reads) {
    const found = directory.collections.get(name);
    if (!found || sideOf(found) !== 'tenant') continue;
    findings.report(rules.acrossTheLine, at, {
      message: `${quote(capability.name)} is global, so it cannot read ${quote(name)}, which each tenant has for itself`,
      help: `Keep what you need in a view here, from the facts of ${quote(found.owner.name)}, or move this handler to a tenant's capability.`,
      ...declaredBy(found),
    });
  }
  for (const { name, at, form } of links.sends) {
    const found = directory.receivers.get(name);
    if (!found || sideOf(found) !== 'tenant' || (form !== 'onFailure' && form !== 'onRejected')) continue;
    // What follows a rejection runs in the tenant that rejected.
    const rejected = capability.sends.filter(({ onRejected }) => onRejected === name);
    if (form === 'onRejected' && rejected.every((sent) => sideOf(directory.receivers.get(sent.name)) !== 'global'))
      continue;
    findings.report(rules.acrossTheLine, at, {
      message: `${quote(name)} is a tenant's command, and \`${form}\` has no tenant to send it into`,
      help: `Name an internal command of ${quote(capability.name)}, which can send it with \`{ tenant }\`.`,
      ...declaredBy(found),
    });
  }
}

function checkPerTenant(
  findings: Findings,
  directory: Directory,
  sideOf: SideOf,
  capability: Capability,
  links: Links,
): void {
  for (const { name, at } of links.needs) {
    const found = directory.facts.get(name);
    if (!found || sideOf(found) !== 'global') continue;
    findings.report(rules.acrossTheLine, at, {
      message: `${quote(name)} is a global fact, which happens in no tenant, so ${quote(capability.name)} cannot follow it`,
      help: `Have ${quote(found.owner.name)} send a command with \`d.send(type, payload, { tenant })\`, or read its collection through a \`shape\`.`,
      ...declaredBy(found),
    });
  }
}

export function checkTenants(
  findings: Findings,
  directory: Directory,
  units: readonly Unit[],
  { rule, at }: DeclaredTenancy,
): void {
  const sides = new Map(units.map(({ capability, links }) => [capability, links.side]));
  const sideOf: SideOf = (found) => (found && !found.contested ? sides.get(found.owner) : undefined);
  if (rule && at && 'members' in rule) checkMembers(findings, directory, units, sideOf, { name: rule.members, at });
  for (const { capability, links } of units) {
    if (capability && links.side === 'global') checkGlobal(findings, directory, sideOf, capability, links);
    if (capability && links.side === 'tenant') checkPerTenant(findings, directory, sideOf, capability, links);
  }
  checkTenantData(findings, units, directory.unread, (fact) => sideOf(directory.facts.get(fact)));
}

/** Marks what global capabilities send into tenants, which no file says by itself. */
export function withDestinations(capabilities: readonly Capability[]): Capability[] {
  const inTenants = new Set(
    capabilities
      .flatMap(({ perTenant, commands, tasks }) => (perTenant ? [...commands, ...tasks] : []))
      .map(({ name }) => name),
  );
  return capabilities.map((capability) => {
    if (capability.perTenant || !capability.sends.some(({ name }) => inTenants.has(name))) return capability;
    const sends = capability.sends.map((send) => (inTenants.has(send.name) ? { ...send, intoTenant: true } : send));
    return { ...capability, sends };
  });
}
