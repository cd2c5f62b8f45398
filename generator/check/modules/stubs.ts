import { propertyKey, stringLiteral } from '../../print/encode.js';
import { isEmpty, type Outline } from './outline.js';
import type { FunctionNode } from './syntax.js';

const indented = (text: string): string => text.replace(/^/gm, '  ');
const unwritten = (name: string): string => `throw new Error(${stringLiteral(`${name} is not written yet`)});`;

/** The member of an object literal that stands in for a part. */
export function stubOf(part: Outline): string {
  const key = propertyKey(part.name);
  switch (part.kind) {
    case 'function':
      return `${part.async ? 'async ' : ''}${key}(${part.parameters}) {\n  ${unwritten(part.name)}\n},`;
    case 'list':
      return `${key}: [\n${indented(upgradeStubs(1, part.length))}\n],`;
    case 'object':
      return `${key}: {\n${stubsOf(part.members)}\n},`;
  }
}

/** Indented, to stand between braces. */
export function stubsOf(parts: readonly Outline[]): string {
  const needed = parts.filter((part) => !isEmpty(part));
  return indented(needed.map(stubOf).join('\n'));
}

/** For the upgrades from version `first` to that from version `last`. */
export function upgradeStubs(first: number, last: number): string {
  const versions = Array.from({ length: last - first + 1 }, (_, index) => first + index);
  return versions.map((from) => `(v${from}) => {\n  ${unwritten(`The upgrade from version ${from}`)}\n},`).join('\n');
}

export function isStub({ body }: FunctionNode): boolean {
  return body?.type === 'BlockStatement' && body.body[0]?.type === 'ThrowStatement';
}
