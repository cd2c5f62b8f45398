// The columns that SQL sees of a collection or view.
import { type Field, type NamedShapes, resolve, type ScopedShape } from '../../spec/shapes/shape.js';
import { groupBy } from '../../support/objects.js';
import type { SelectedTable } from '../select.js';
import { type Column, type ColumnType, columnOf, columnsOf, type RecordTable, type ViewTable } from '../table.js';
import { type Conforming, defaultOf } from './conform-sql.js';
import { currentValue, fieldExpression, KEY_IN_TENANT, literal, SQL_TYPES, storedText } from './sql.js';

export interface SqlColumn {
  /** Not quoted. */
  readonly name: string;
  /** Undefined for `key`. */
  readonly field?: string;
  readonly type: string;
  /** Over the columns of the stored table. */
  readonly expression: string;
}

type FieldColumn = Omit<SqlColumn, 'name'> & { readonly field: string };
type ScopedField = Field & { readonly named: NamedShapes };

/** What PostgreSQL makes of a name that is written without quotes. */
export function sqlName(name: string): string {
  const folded = Buffer.from(name.replace(/[A-Z]/g, (letter) => letter.toLowerCase()));
  return new TextDecoder().decode(folded.subarray(0, 63), { stream: true });
}

/** Of an object, or of one variant of a union, with its tag. */
function fieldsOf({ shape, named }: ScopedShape, variant: string | undefined): ScopedField[] {
  const root = resolve(shape, named);
  if (root.kind !== 'union') return root.kind === 'object' ? root.fields.map((field) => ({ ...field, named })) : [];
  const body = root.variants.find(({ name }) => name === variant);
  const tag: ScopedField = { name: root.tag, shape: { kind: 'string' }, named };
  return [tag, ...(body ? fieldsOf({ shape: body.shape, named }, undefined) : [])];
}

function typeOf(field: ScopedField): ColumnType {
  return (columnsOf({ shape: { kind: 'object', fields: [field] }, named: field.named })[0] as Column).type;
}

function fromText(text: string, type: ColumnType): string {
  return type === 'text' ? `${text} COLLATE "C"` : `${text}::${SQL_TYPES[type]}`;
}

/** As in a read by key, the owner's shape is applied first, and then the reader's, if it has `declared` one. */
function recordField(
  table: RecordTable,
  type: ColumnType,
  owned: ScopedField | undefined,
  declared: ScopedField | undefined,
  conforming: Conforming,
): string {
  const ownDefault = owned && defaultOf(owned, owned.named);
  const readersDefault = declared && defaultOf(declared, declared.named);
  if (!owned) {
    const json = `NULLIF(${literal(JSON.stringify(readersDefault ?? null))}::jsonb, 'null')`;
    return type === 'json' ? json : fromText(`(${json} #>> '{}')`, type);
  }
  // A field that is always stored needs no default, and with one it would miss its index.
  const fallback = ownDefault === undefined && owned.optional ? readersDefault : ownDefault;
  const column: Column = { field: owned.name, type, nullable: true, optional: true, default: fallback };
  const indexed = fieldExpression({ ...table, columns: [column] }, owned.name);
  if (type !== 'json') {
    // The planner uses an index only for the very expression that it was built on. The plain cast is quicker.
    if (table.columns.some(({ field }) => field === owned.name)) return indexed;
    return fromText(storedText(table, column), type);
  }
  // Narrowing fills defaults too.
  if (declared?.shape === owned.shape) return conforming.of(indexed, declared, 'narrow');
  const whole = conforming.of(indexed, owned, 'fill');
  if (!declared) return whole;
  const narrowed = conforming.of('"atlas$whole"', declared, 'narrow');
  if (whole === indexed || narrowed === '"atlas$whole"') return conforming.of(whole, declared, 'narrow');
  return `(SELECT ${narrowed} FROM (SELECT ${whole} OFFSET 0) filled ("atlas$whole"))`;
}

/** A union has the fields of all its variants. One that differs in type between them is `jsonb`. */
function recordColumns(
  table: RecordTable,
  { stored, shape }: Omit<SelectedTable, 'name'>,
  conforming: Conforming,
): FieldColumn[] {
  const roots = [stored, shape ?? stored].map((each) => resolve(each.shape, each.named));
  const union = roots.find((root) => root.kind === 'union');
  const seen = (union?.variants.map(({ name }) => name) ?? [undefined]).flatMap((variant) =>
    fieldsOf(shape ?? stored, variant).map((field) => ({ variant, field })),
  );
  return [...groupBy(seen, ({ field }) => field.name)].map(([name, uses]) => {
    const [first = 'json', ...others] = new Set(uses.map(({ field }) => typeOf(field)));
    const type = others.length > 0 ? 'json' : first;
    const cases = uses.map(({ variant, field }) => {
      const owned = fieldsOf(stored, variant).find((each) => each.name === name);
      const expression = recordField(table, type, owned, shape && field, conforming);
      return variant === undefined ? expression : `WHEN ${literal(variant)} THEN ${expression}`;
    });
    const expression = union
      ? `CASE ${currentValue(table)} ->> ${literal(union.tag)} ${cases.join(' ')} END`
      : cases.join('');
    return { field: name, type: SQL_TYPES[type], expression };
  });
}

function viewColumn(table: ViewTable, field: string): FieldColumn {
  return { field, type: SQL_TYPES[columnOf(table, field).type], expression: fieldExpression(table, field) };
}

/**
 * `key`, and each top-level field under its `sqlName`. Fields that would share that name keep their case, and one that
 * would be taken for the key is called `key$field`.
 */
export function sqlColumns(selected: Omit<SelectedTable, 'name'>, conforming: Conforming): SqlColumn[] {
  const { table } = selected;
  const isView = table.kind === 'view';
  const { type, expression } = isView
    ? viewColumn(table, table.rowKey)
    : { type: 'text', expression: table.tenancy ? KEY_IN_TENANT : 'key' };
  const all = isView
    ? table.columns.map(({ field }) => viewColumn(table, field))
    : recordColumns(table, selected, conforming);
  const fields = [...groupBy(all, ({ field }) => sqlName(field))].flatMap(([folded, columns]) =>
    columns.flatMap((column): SqlColumn[] => {
      const name = columns.length > 1 ? column.field : folded;
      if (name !== 'key') return [{ ...column, name }];
      return isView && column.field === table.rowKey ? [] : [{ ...column, name: 'key$field' }];
    }),
  );
  return [{ name: 'key', type, expression }, ...fields];
}
