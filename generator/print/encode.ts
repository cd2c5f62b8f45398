// The only places where a user's text becomes TypeScript: as a string, a key, a comment or an import path.
import { posix } from 'node:path';

const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;
/** Controls, line separators, lone surrogates, and the marks that reorder or hide text in a review. */
const INVISIBLE = /[\p{Cc}\p{Cs}\u2028-\u202e\u2066-\u2069\ufeff]/gu;
const NEEDS_NO_ESCAPE = /^[ -&(-[\]-~]*$/;
const SHORT_ESCAPES: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

function visible(text: string): string {
  return text.replace(
    INVISIBLE,
    (character) => SHORT_ESCAPES[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export function stringLiteral(text: string): string {
  if (NEEDS_NO_ESCAPE.test(text)) return `'${text}'`;
  const quote = text.includes("'") && !text.includes('"') ? '"' : "'";
  return quote + visible(text.replaceAll('\\', '\\\\').replaceAll(quote, `\\${quote}`)) + quote;
}

/** The name of a member of a type. */
export function typeKey(name: string): string {
  return IDENTIFIER.test(name) ? name : stringLiteral(name);
}

/** The name of a property in an object literal, where a bare `__proto__` would set the prototype. */
export function propertyKey(name: string): string {
  return name === '__proto__' ? "['__proto__']" : typeKey(name);
}

/** Text for the rest of a `//`, `--` or `#` line. It cannot end the comment or pass for a compiler directive. */
export function commentText(text: string): string {
  return visible(text)
    .replaceAll('*/', '*\\/')
    .replace(/@(?=ts-|jsx|internal|vitest-|jest-)/g, '@\\');
}

/** A doc comment with its indent and final line break, or nothing when there is no text. */
export function docComment(text: string | undefined, indent = ''): string {
  if (!text?.trim()) return '';
  const lines = text
    .trim()
    .split(/\r\n?|\n/)
    .map(commentText);
  if (lines.length === 1) return `${indent}/** ${lines[0]} */\n`;
  return `${indent}/**\n${lines.map((line) => `${`${indent} * ${line}`.trimEnd()}\n`).join('')}${indent} */\n`;
}

/** How an import of a TypeScript file ends. `importExtensionOf` says which a project needs. */
export type ImportExtension = '.js' | '';

/** The quoted specifier by which a file under `generated/` imports a module given from the project's root. */
export function importPath(generatedFile: string, module: string, extension: ImportExtension): string {
  const path = posix.relative(posix.dirname(`/generated/${generatedFile}`), `/${module}`).replace(/\.ts$/, extension);
  return stringLiteral(path.startsWith('../') ? path : `./${path}`);
}
