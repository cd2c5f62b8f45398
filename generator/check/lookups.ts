// Checks a read's `by` against the `unique` of the collection.
import { canonicalText, isScalar, uniqueEntry } from '../../runtime/spec-entry.js';
import { rules } from '../diagnostics/catalogue.js';
import type { Findings } from '../diagnostics/findings.js';
import { declaredHere, listOf, quote } from '../diagnostics/wording.js';
import type { Collection } from '../model/model.js';
import type { Lookup, LookupField } from '../model/reads/by.js';
import { readColumn } from '../model/reads/columns.js';
import { comparable } from '../model/reads/filters.js';
import { wrongType } from '../model/reads/paths.js';
import { checkSpelling } from '../model/reads/spelling.js';
import { spell } from '../model/shapes/inspect.js';
import { checkValue } from '../model/values.js';
import type { Directory } from './directory.js';

function checkField(findings: Findings, { name: collection, record }: Collection, field: LookupField): void {
  const column = readColumn(findings, { kind: 'collection', name: collection, shape: record }, field);
  if (!column) return;
  const { name, value } = field;
  if ('path' in value) {
    if (value.shapes.every((shape) => comparable(column, shape, 'eq')))
      checkSpelling(findings, { name, shape: column }, value, 'eq');
    else
      wrongType({ findings }, value, `${quote(name)} is ${quote(spell(column))}`, 'Give it a value of its own type.');
  } else if (checkValue(findings, value, { ...record, shape: column }, { label: name, at: value.at })) {
    const stored =
      typeof value.value === 'string' && isScalar(column) ? canonicalText(column, value.value) : value.value;
    if (stored === value.value) return;
    const message = `${quote(name)} is stored in another spelling, so this would find nothing`;
    findings.report(rules.operandType, value.at, { message, help: `Write ${quote(String(stored))}.` });
  }
}

export function checkLookup(findings: Findings, directory: Directory, { name, byAt, fields }: Lookup): void {
  const found = directory.collections.get(name);
  if (!found || found.contested || !found.item.hasSoundUnique) return;
  const { unique = [], at } = found.item;
  const errors = findings.errors;
  for (const field of fields) checkField(findings, found.item, field);
  const names = fields.map((field) => field.name);
  if (findings.errors > errors || uniqueEntry(unique, names)) return;
  const add = `${quote(`{ fields: [${names.join(', ')}], or: already-taken }`)} to its \`unique\``;
  const entries = unique.map((entry) => `[${entry.fields.join(', ')}]`);
  findings.report(rules.badUnique, byAt, {
    message: `the collection ${quote(name)} has no unique value made of ${listOf(names)}`,
    help:
      entries.length > 0
        ? `Name all fields of ${listOf(entries, 'or')}, or add ${add}.`
        : `Add ${add}, or read a page with \`where\`.`,
    related: declaredHere(at),
  });
}
