// What a release stores and handles, in the form that other releases read from the database.

import { type Catalog, firstName } from '../decide/catalog.js';
import type { Lineage } from '../decide/upgrade.js';
import { watchlistOf } from '../reads/marks.js';
import { normalForm } from '../spec/shapes/normal-form.js';
import type { Surplus } from '../spec/shapes/shape.js';
import type { Contract, KnownShape, Scope } from '../stores/own-tables.js';
import { indexesOf } from '../stores/postgres/ddl.js';
import { selectFunction } from '../stores/postgres/select-statement.js';
import { DEFAULT_SCHEMA } from '../stores/postgres/sql.js';
import type { Message } from '../stores/store.js';
import { cached } from '../support/objects.js';
import { sha256 } from '../support/text.js';

export type SubjectKind = 'collection' | 'fact' | 'command';

/** How each kind of stored value is read. */
export const SURPLUS: Readonly<Record<SubjectKind, Surplus>> = { collection: 'exact', fact: 'drop', command: 'refuse' };

export interface Release {
  readonly hash: string;
  readonly contract: Contract;
  readonly subjects: ReadonlyMap<string, { readonly lineage: Lineage; readonly written: KnownShape }>;
}

export function subjectOf({ type, recipient }: Message): string {
  return `${recipient === null ? 'fact' : 'command'}:${type}`;
}

export function splitSubject(subject: string): { kind: SubjectKind; name: string } {
  const colon = subject.indexOf(':');
  return { kind: subject.slice(0, colon) as SubjectKind, name: subject.slice(colon + 1) };
}

export function scopesOf(catalog: Catalog): Record<string, Scope> {
  return Object.fromEntries(
    catalog.registry.capabilities.flatMap((capability) => {
      const scope = (views: typeof capability.views): Scope => ({
        perTenant: capability.perTenant === true,
        projects: [...new Set(views.flatMap(({ on }) => on.map(({ name }) => catalog.storedFact(name))))],
      });
      return [
        ...capability.views.map((view) => [`view:${view.name}`, scope([view])]),
        [`capability:${firstName(capability)}`, scope(capability.views)],
      ];
    }),
  );
}

/** Indexes and the functions of SQL reads are named by their definitions, so these tell what a release needs. */
function prunableOf({ tables, selects }: Catalog): string[] {
  return [
    ...tables.flatMap((table) => [table.name, ...indexesOf(DEFAULT_SCHEMA, table).map(({ name }) => name)]),
    ...[...selects.values()].map((select) => selectFunction(DEFAULT_SCHEMA, select).name),
  ];
}

function describe(catalog: Catalog, watched: string | undefined): Release {
  const { collections, facts, recipients, reactions, views, registry, tenantFacts } = catalog;
  const lineages = [
    ...[...collections.values()].map(
      ({ table, lineage }) => [`collection:${table.name}`, lineage, table.tenancy !== undefined] as const,
    ),
    ...[...facts].map(([name, lineage]) => [`fact:${name}`, lineage, tenantFacts.has(name)] as const),
    ...[...recipients].map(
      ([name, { lineage, handler }]) => [`command:${name}`, lineage, handler.capability.perTenant] as const,
    ),
  ];
  const subjects = new Map(
    lineages.map(([subject, lineage, perTenant]) => {
      const version = lineage.shapes.length;
      const shape = JSON.stringify(normalForm(lineage.shapes[version - 1] as Lineage['shapes'][number]));
      const hash = sha256(version + shape + (perTenant ? ' per tenant' : '')).slice(0, 16);
      return [subject, { lineage, written: { version, shape, hash, perTenant: perTenant || undefined } }];
    }),
  );
  const rules = [...collections.values()].flatMap((collection) => [...collection.rules.keys()]).sort();
  const contract: Contract = {
    reactions: Object.fromEntries([...reactions].map(([capability, handlers]) => [capability, [...handlers.keys()]])),
    shapes: Object.fromEntries([...subjects].map(([subject, { written }]) => [subject, written.hash])),
    views: [...views.values()].map(({ table }) => table.name),
    indexes: sha256(JSON.stringify([prunableOf(catalog), rules])).slice(0, 16),
    schedules: Object.fromEntries(
      registry.capabilities.flatMap(({ commands }) =>
        commands.flatMap(({ name, every }) => (every ? [[name, every]] : [])),
      ),
    ),
    ...(watched && { watched }),
    ...(registry.tenancy && { scopes: scopesOf(catalog) }),
  };
  return { hash: sha256(JSON.stringify(contract)).slice(0, 32), contract, subjects };
}

const releases = new WeakMap<Catalog, Release>();

export function releaseOf(catalog: Catalog): Release {
  return cached(releases, catalog, () => describe(catalog, watchlistOf(catalog).digest));
}
