// The rules that a registry declares, in the form in which they are stored for the writers of every release.
import type { CollectionSpec, PageRead, UniqueSpec } from '../spec/registry.js';
import { resolve } from '../spec/shapes/shape.js';
import type { Rule } from '../stores/own-tables.js';
import type { RecordTable } from '../stores/table.js';
import { sha256 } from '../support/text.js';

export type DeclaredRule = Omit<Rule, 'id' | 'isBuilding'> & { readonly or?: string };

function declare(spec: CollectionSpec, table: RecordTable, rule: Pick<Rule, 'kind' | 'fields' | 'fold'>): DeclaredRule {
  const { shape, named } = spec.record;
  const root = resolve(shape, named);
  const fields = rule.fields.toSorted();
  const defaults = (root.kind === 'object' ? root.fields : [])
    .filter(({ name }) => fields.includes(name))
    .map((field) => [field.name, resolve(field.shape, named).default] as const)
    .filter(([, value]) => value !== undefined)
    .sort(([a], [b]) => (a < b ? -1 : 1));
  const described = { ...rule, version: table.shapeVersion, fields, defaults: Object.fromEntries(defaults) };
  return { digest: sha256(JSON.stringify([table.name, described])).slice(0, 16), ...described };
}

export function uniqueRule(spec: CollectionSpec, table: RecordTable, { fields, fold, or }: UniqueSpec): DeclaredRule {
  return { ...declare(spec, table, { kind: 'unique', fields, fold: fold || undefined }), or };
}

/** A page's prefix is the fields that it always filters by equality, and at most one that it filters by a list. */
export function pageRule(spec: CollectionSpec, table: RecordTable, { where }: PageRead): DeclaredRule {
  const always = where.filter(({ to }) => !('path' in to && to.optional));
  const filters = [...always.filter(({ is }) => is === 'eq'), ...always.filter(({ is }) => is === 'in').slice(0, 1)];
  return declare(spec, table, { kind: 'page', fields: [...new Set(filters.map(({ field }) => field))] });
}
