// Keeps SQL to its tables. It judges the statement as PostgreSQL resolved it, and refuses all that it does not know.
import { rules } from '../../diagnostics/catalogue.js';
import { listOf, quote, suggestion } from '../../diagnostics/wording.js';
import { columnNames } from './names.js';
import type { Mention, Subject } from './subject.js';
import { FUNCTION_FIELDS, nodeAt, oidIn, type Placed, type TreeNode, TYPE_FIELDS } from './tree.js';

const CONSTRUCTS = new Set(
  `QUERY TARGETENTRY FROMEXPR JOINEXPR RANGETBLREF RANGETBLENTRY RANGETBLFUNCTION ALIAS COMMONTABLEEXPR CTESEARCHCLAUSE
  CTECYCLECLAUSE SETOPERATIONSTMT SORTGROUPCLAUSE GROUPINGSET WINDOWCLAUSE VAR CONST PARAM AGGREF GROUPINGFUNC WINDOWFUNC
  SUBSCRIPTINGREF FUNCEXPR NAMEDARGEXPR OPEXPR DISTINCTEXPR NULLIFEXPR SCALARARRAYOPEXPR BOOLEXPR SUBLINK FIELDSELECT
  RELABELTYPE COERCEVIAIO ARRAYCOERCEEXPR COLLATEEXPR CASEEXPR CASEWHEN CASETESTEXPR ARRAYEXPR ROWEXPR ROWCOMPAREEXPR
  COALESCEEXPR MINMAXEXPR NULLTEST BOOLEANTEST JSONFORMAT JSONRETURNING JSONVALUEEXPR JSONCONSTRUCTOREXPR JSONISPREDICATE
  JSONBEHAVIOR JSONEXPR TABLEFUNC JSONTABLEPATH JSONTABLEPATHSCAN JSONTABLESIBLINGJOIN`.split(/\s+/),
);

/** No value of these names an object of the database, but for the language of a text search. */
const TYPES = new RegExp(
  `^(?:${`text|character(?: varying)?|unknown|boolean|smallint|integer|bigint|numeric|real|double precision|jsonb?|jsonpath
    |uuid|bytea|bit(?: varying)?|date|interval|time(?:stamp)? with(?:out)? time zone|record|tsvector|tsquery|regconfig|"char"|name
    |inet|cidr|point|box|circle|polygon|(?:int4|int8|num|date|ts|tstz)(?:multi)?range`.replace(
    /\n */g,
    '',
  )})(?:\\[\\])?$`,
);

/** PostgreSQL does not call these immutable only because they follow settings, such as the time zone, that a read fixes. */
const SETTLED = new RegExp(
  `^(?:${`concat|concat_ws|format|quote_literal|quote_nullable|anytextcat|textanycat|array_to_string|convert_(?:to|from)|length
    |to_(?:char|date|number|timestamp|jsonb?)|(?:array|row)_to_json|jsonb?_(?:build_|agg|object_agg|to_|populate_|path_)\\w*
    |extract|overlaps|generate_series|make_timestamptz|timezone|time|timetz|(?:date|timestamp|timestamptz|interval)(?:_\\w+)?
    |to_tsvector|(?:plain|phrase|websearch_)?to_tsquery|ts_headline|ts_match_t[tq]`.replace(/\n */g, '')})$`,
);

const CLOCK =
  /^(?:now|age|timeofday|\w+_timestamp|current_(?:date|time)|localtime(?:stamp)?|'(?:now|today|tomorrow|yesterday)')$/i;
const USE_NOW = 'Pass the time in, so that tests can set it: `with: { now: now }`, and `:now` in the SQL.';
const ONLY_COMPUTE =
  'A SQL read may use what computes a result from its arguments alone, and nothing that looks at the server or changes it.';

export function reportTable(subject: Subject, { first, last, name }: Mention): void {
  const { findings, tables } = subject;
  const written = subject.source(first, last);
  const listed = tables.find((table) => table.name.toLowerCase() === name.toLowerCase());
  const isSystem = /^(?:pg_|information_schema|atlas\$)/.test(subject.word(first).replace('"', ''));
  const seen = tables.length > 0 ? `It sees only ${listOf(tables.map((table) => table.name))}.` : 'It sees no table.';
  const help = listed
    ? `Write ${quote(/^[\p{L}_][\p{L}\p{N}_]*$/u.test(listed.name) ? listed.name : `"${listed.sqlName}"`)}.`
    : isSystem || first < last
      ? seen
      : suggestion(
          name,
          tables.map((table) => table.name),
          `Add it there. Another capability's collection needs a \`shape\`, and a view is listed as ${quote(`${written}: { view: ${written} }`)}.`,
        );
  const message =
    first < last
      ? `${quote(written)} names a schema, which a SQL read may not do`
      : `${quote(written)} is not under \`tables\``;
  findings.report(rules.sqlTable, subject.span(first, last), { message, help });
}

/** Whether it reported one. Some exist and some do not, and the mistake is the same. */
export function refusesQualified(subject: Subject): boolean {
  const qualified = subject.mentions.find(({ first, last }) => first < last);
  if (qualified) reportTable(subject, qualified);
  return qualified !== undefined;
}

function isAllowed(called: ReturnType<Subject['functionOf']>): boolean {
  if (!called || called.name.startsWith('pg_')) return false;
  return called.volatility === 'i' || (called.volatility === 's' && SETTLED.test(called.name));
}

/** What is wrong with a node, if anything: a function's name, or a type, or only that it is unknown. */
function offenceOf(subject: Subject, node: TreeNode): { readonly name?: string; readonly type?: string } | undefined {
  if (!CONSTRUCTS.has(node.tag) || (node.tag === 'QUERY' && node.fields.commandType !== '1')) return {};
  if (
    node.tag === 'PARAM' &&
    node.fields.paramkind === '0' &&
    Number(node.fields.paramid) > subject.read.parameters.length
  )
    return {};
  const called = subject.functionOf(node);
  if (oidIn(node, FUNCTION_FIELDS) && !isAllowed(called)) return { name: called?.name };
  const oid = oidIn(node, TYPE_FIELDS);
  const type = oid && (subject.description.types[oid] ?? oid);
  if (type && !TYPES.test(type)) return { type };
  const isTime = node.tag === 'CONST' && /^(?:date|time)/.test(type ?? '');
  return isTime && CLOCK.test(subject.word(subject.tokenOf(node) ?? -1)) ? {} : undefined;
}

/** Whether the statement stays within its tables. If not, it reports the first way out. */
export function checkReach(subject: Subject, nodes: readonly Placed[]): boolean {
  const { findings, mentions, tables } = subject;
  const relation = nodes.find(({ node }) => node.tag === 'RANGETBLENTRY' && (node.fields.relid ?? '0') !== '0')?.node;
  if (relation) {
    const alias = nodeAt(relation, 'eref')?.fields.aliasname;
    const named = mentions.filter((mention) => mention.alias === alias || mention.name === alias);
    const mention = named.find(({ name }) => name.startsWith('pg_')) ?? named[0];
    reportTable(subject, mention ?? { first: 0, last: 0, name: String(alias), alias: '' });
    return false;
  }
  const offences = nodes.flatMap(({ node }) => {
    const offence = offenceOf(subject, node);
    return offence ? [{ ...offence, at: subject.tokenOf(node) }] : [];
  });
  // A cast that PostgreSQL added has no place, and a type is often only what a function gives.
  const placed = offences.filter(({ at }) => at !== undefined);
  const offence = placed.find(({ type }) => !type) ?? placed[0] ?? offences[0];
  if (!offence) return true;
  const { name, type, at = 0 } = offence;
  const word = subject.word(at);
  const what = type ? `the type ${quote(type)}` : quote(name ?? subject.source(at));
  const isOwnName = [...tables.map(({ sqlName }) => sqlName), ...columnNames(tables).keys()].includes(word);
  const help =
    (!name && !type && isOwnName && `${quote(word)} is a word of SQL. For your own, write ${quote(`"${word}"`)}.`) ||
    (!type && CLOCK.test(name ?? word) && USE_NOW) ||
    (!type &&
      /user$|^current_role$/.test(name ?? word) &&
      'For the caller, write `with: { me: actor.id }`, and `:me` in the SQL.') ||
    (/random|uuid/.test(name ?? '') && 'Order by a hash instead, such as `md5(key || :seed)`.') ||
    ONLY_COMPUTE;
  findings.report(rules.sqlForbidden, subject.span(at), { message: `a SQL read may not use ${what}`, help });
  return false;
}
