// Where a global capability could mix tenants' data or show it to outsiders, or goes by a tenant that it never has.
import { type KeySpec, type Path, pathsOf, pathsOfKey, sourcesOf } from '../../runtime/spec-entry.js';
import { rules } from '../diagnostics/catalogue.js';
import type { Findings } from '../diagnostics/findings.js';
import { quote } from '../diagnostics/wording.js';
import type { Unit } from '../model/capability.js';
import type { Capability, Command, Query, Reaction } from '../model/model.js';
import type { Side } from '../model/tenancy.js';

/** The side of the capability that emits a fact, if that is known. */
type SideOfFact = (fact: string) => Side | undefined;

function isTenant([root, field]: Path): boolean {
  return root === 'meta' && field === 'tenant';
}

/** In a list of keys each path gives keys of its own, so one that is the tenant does nothing for the others. */
function keepsApart(key: KeySpec): boolean {
  return key.kind === 'many' ? key.paths.every(isTenant) : pathsOfKey(key).some(isTenant);
}

function checkProjections(findings: Findings, { views }: Capability, sideOf: SideOfFact): void {
  for (const view of views) {
    for (const { name, at, key, allow } of view.on) {
      findings.allowed = allow;
      if (sideOf(name) === 'global' && pathsOfKey(key).some(isTenant))
        findings.report(rules.neverATenant, at, { why: `${quote(name)} is a global fact` });
      if (sideOf(name) === 'tenant' && !keepsApart(key))
        findings.report(rules.mixedTenants, at, { view: view.name, fact: name, byFunction: key.kind === 'fn' });
    }
  }
}

function checkShown(findings: Findings, { views }: Capability, handler: Command | Query, sideOf: SideOfFact): void {
  const { name, access, reads, readsAt } = handler;
  if (access !== 'user' && access !== 'public') return;
  for (const read of reads) {
    for (const source of sourcesOf(read)) {
      const view = views.find((each) => 'view' in source && each.name === source.view);
      const fact = view?.on.find((projection) => sideOf(projection.name) === 'tenant');
      if (view && fact)
        findings.report(rules.shownToOutsiders, readsAt.get(read.name) ?? handler.at, {
          handler: name,
          access,
          view: view.name,
          fact,
        });
    }
  }
}

function reportTenantReads(findings: Findings, { at, reads, readsAt }: Command | Query | Reaction, why: string): void {
  for (const read of reads)
    if (pathsOf(read).some(isTenant)) findings.report(rules.neverATenant, readsAt.get(read.name) ?? at, { why });
}

export function checkTenantData(
  findings: Findings,
  units: readonly Unit[],
  unread: ReadonlySet<string>,
  sideOf: SideOfFact,
): void {
  // What follows a rejection has the tenant of the command that was rejected.
  const fromTenants = new Set(
    units.flatMap(({ links: { side, sends } }) =>
      sends.filter(({ form }) => side !== 'global' || form === 'onRejected').map(({ name }) => name),
    ),
  );
  for (const { capability, links } of units) {
    if (!capability || links.side !== 'global') continue;
    checkProjections(findings, capability, sideOf);
    for (const query of capability.queries) {
      findings.allowed = query.allow;
      checkShown(findings, capability, query, sideOf);
      reportTenantReads(findings, query, `${quote(query.name)} is a global query`);
    }
    for (const command of capability.commands) {
      findings.allowed = command.allow;
      checkShown(findings, capability, command, sideOf);
      if (!fromTenants.has(command.name) && !unread.has(command.name))
        reportTenantReads(findings, command, `${quote(command.name)} is global, and no tenant's capability sends it`);
    }
    for (const reaction of capability.reactions) {
      findings.allowed = reaction.allow;
      if (sideOf(reaction.name) === 'global')
        reportTenantReads(findings, reaction, `${quote(reaction.name)} is a global fact`);
    }
  }
  findings.allowed = [];
}
