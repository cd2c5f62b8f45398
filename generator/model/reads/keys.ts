import type { KeySpec, Operand } from '../../../runtime/spec-entry.js';
import { rules } from '../../diagnostics/catalogue.js';
import type { Findings } from '../../diagnostics/findings.js';
import { quote } from '../../diagnostics/wording.js';
import { entryOf, isEmpty, type MapNode, type YamlNode } from '../../load/nodes.js';
import { readBoolean, readList, readString, wrongValue } from '../../load/readers.js';
import { isRespelt, needsQuotes } from '../../load/scalars.js';
import { Block } from '../block.js';
import { READ_KEY } from '../language/reads.js';
import { checkName, WORD } from '../names.js';
import { suits } from '../shapes/inspect.js';
import { itemsOf, type PathScope, readPath, type TypedPath, wrongType } from './paths.js';
import { checkSpelling } from './spelling.js';

const FORMS = 'A key is a path, a list of paths, `{ parts: [ … ] }`, `{ const: text }` or `{ fn: name }`.';

function readKeyPath(scope: PathScope, node: YamlNode, what: string): TypedPath | undefined {
  if (node.kind === 'scalar' && typeof node.value === 'number') {
    const help = `For a fixed key, write ${quote(`{ const: '${node.text}' }`)}.`;
    return wrongValue(scope.findings, node, what, 'a path', help);
  }
  if (node.kind === 'map') {
    const help = 'For any other mix of keys, write a key function: `{ fn: name }`, with `many: true` for several.';
    return wrongValue(scope.findings, node, what, 'a path', help);
  }
  const typed = readPath(scope, node, what);
  if (!typed) return undefined;
  const { shapes, many } = itemsOf(typed);
  if (shapes.every((shape) => suits(shape, 'key')))
    return !scope.keyField || checkSpelling(scope.findings, scope.keyField, typed, 'eq')
      ? { ...typed, many }
      : undefined;
  const help = shapes.some(({ kind }) => kind === 'object' || kind === 'union' || kind === 'map')
    ? `Go on to a field: ${quote(`${typed.path.join('.')}${typed.shapes[0]?.kind === 'object' ? '' : '.*'}.id`)}.`
    : 'Use another field, or compute the key with `{ fn: name }`.';
  return wrongType(scope, typed, 'a key must be a string or an int', help);
}

/** A whole number may be a key, unless YAML changes its spelling, as it does with `007`. */
function readConstant({ findings }: PathScope, node: YamlNode): string | undefined {
  if (node.kind !== 'scalar' || typeof node.value !== 'number') return readString(findings, node, '`const`');
  return isRespelt(node) || !Number.isSafeInteger(node.value) ? findings.add(needsQuotes(node)) : node.text;
}

function readPart(scope: PathScope, node: YamlNode): Operand | undefined {
  const fixed = node.kind === 'map' && node.entries.length === 1 ? entryOf(node, 'const')?.value : undefined;
  if (fixed || (node.kind === 'scalar' && typeof node.value === 'number')) {
    const text = readConstant(scope, fixed ?? node);
    return text === undefined ? undefined : { const: text };
  }
  const typed = readKeyPath({ ...scope, keyField: undefined }, node, 'a part of a key');
  if (!typed?.many) return typed && { path: typed.path };
  const help = 'For several composite keys, write a key function: `{ fn: name, many: true }`.';
  return wrongType(scope, { ...typed, many: typed.path.includes('*') }, 'a part of a key must be one value', help);
}

type ItemReader<T> = (item: YamlNode) => T | undefined;

function readAll<T>(findings: Findings, node: YamlNode, what: string, read: ItemReader<T>): T[] | undefined {
  if (isEmpty(node, 'list')) {
    return findings.report(rules.wrongValue, node.at, { message: `${what} lists nothing`, help: FORMS });
  }
  const items = readList(findings, node, what).map(read);
  return items.length > 0 && items.every((item) => item !== undefined) ? items : undefined;
}

/** `many` is undefined when it has a mistake. */
export function readFunction(
  scope: PathScope,
  node: YamlNode,
  many: boolean | undefined,
): Extract<KeySpec, { kind: 'fn' }> | undefined {
  const { findings, keyFunctions } = scope;
  const name = readString(findings, node, '`fn`');
  if (name === undefined || many === undefined) return undefined;
  checkName(findings, { name, at: node.at }, 'key function', WORD);
  const first = keyFunctions.get(name) ?? { many, at: node.at };
  keyFunctions.set(name, first);
  if (first.many === many) return { kind: 'fn', name, many };
  return findings.report(rules.operandType, node.at, {
    message: `the key function ${quote(name)} is used both for one key and for many`,
    help: 'Give both uses the same `many`, or write two functions.',
    related: [{ at: first.at, label: first.many ? 'used for many here' : 'used for one here' }],
  });
}

function readKeyForm(scope: PathScope, node: MapNode): KeySpec | undefined {
  const { findings } = scope;
  const block = new Block(findings, node, { owner: 'a key', at: node.at, keys: READ_KEY });
  const [form, ...others] = block.all().filter(({ key }) => key !== 'many' || !block.get('fn'));
  if (!block.whole) return undefined;
  if (!form || others.length > 0 || form.key === 'many') {
    const message = 'a key has one of `parts`, `const` and `fn`, and `many` only beside `fn`';
    return findings.report(rules.wrongValue, node.at, { message, help: FORMS });
  }
  const many = block.get('many');
  if (form.key === 'fn') return readFunction(scope, form.value, many ? readBoolean(findings, many, '`many`') : false);
  if (form.key === 'const') {
    const key = readConstant(scope, form.value);
    return key === undefined ? undefined : { kind: 'const', key };
  }
  const parts = readAll(findings, form.value, '`parts`', (item) => readPart(scope, item));
  return parts && { kind: 'parts', parts };
}

/** Undefined when the key has a mistake, or leads through a shape that has one. */
export function readKey(scope: PathScope, node: YamlNode | undefined): KeySpec | undefined {
  if (!node) return undefined;
  if (node.kind === 'map') return readKeyForm(scope, node);
  if (node.kind === 'list') {
    const paths = readAll(scope.findings, node, '`key`', (item) => readKeyPath(scope, item, 'an item of `key`')?.path);
    return paths && { kind: 'many', paths };
  }
  const typed = readKeyPath(scope, node, '`key`');
  return typed && (typed.many ? { kind: 'many', paths: [typed.path] } : { kind: 'one', path: typed.path });
}
