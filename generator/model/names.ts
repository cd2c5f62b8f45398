import { rules } from '../diagnostics/catalogue.js';
import type { Findings } from '../diagnostics/findings.js';
import { quote } from '../diagnostics/wording.js';
import type { Named } from '../load/nodes.js';

interface NameForm {
  readonly description: string;
  readonly pattern: RegExp;
  readonly join: (words: readonly string[]) => string;
}

function pascalCase(words: readonly string[]): string {
  return words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join('');
}

export const KEBAB: NameForm = {
  description: 'kebab-case, in ASCII letters and digits',
  pattern: /^[a-z0-9]+(?:-[a-z0-9]+)*$/,
  join: (words) => words.join('-'),
};
export const PASCAL: NameForm = {
  description: 'PascalCase, in ASCII letters and digits',
  pattern: /^[A-Z][A-Za-z0-9]*$/,
  join: pascalCase,
};
export const WORD: NameForm = {
  description: 'one word of letters, digits, `-` and `_` that starts with a letter',
  pattern: /^[\p{L}_][\p{L}\p{M}\p{N}_-]*$/u,
  join: ([first = '', ...rest]) => first + pascalCase(rest),
};

const WINDOWS_DEVICES = /^(?:con|prn|aux|nul|com\d|lpt\d)$/;
const LONGEST_FOLDER = 255;
/** Node reads an import as a URL and TypeScript as a path, and no spelling of these suits both. */
const NOT_IMPORTABLE = /[#?%\\]/;

function respelling(name: string, form: NameForm): string {
  const words =
    name
      .normalize('NFD')
      .replace(/\p{M}/gu, '')
      .match(/[A-Z]+(?![a-z])\d*|[A-Z]?[a-z0-9]+/g) ?? [];
  const respelt = form.join(words.map((word) => word.toLowerCase()));
  return form.pattern.test(respelt) ? `Write ${quote(respelt)}.` : 'Choose a name that starts with a letter.';
}

export function checkName(findings: Findings, { name, at }: Named, kind: string, form: NameForm): void {
  if (form.pattern.test(name)) return;
  const message = `the ${kind} name ${quote(name)} is not ${form.description}`;
  findings.once(`name ${name}`, rules.badName.at(at, { message, help: respelling(name, form) }));
}

export function checkCapabilityName(findings: Findings, { name, at }: Named, path: string): void {
  const [sign] = NOT_IMPORTABLE.exec(path) ?? [];
  checkName(findings, { name, at }, 'capability', KEBAB);
  if (WINDOWS_DEVICES.test(name)) {
    const message = `Windows reserves the name ${quote(name)}, so ${quote(`generated/${name}/`)} could not exist there`;
    findings.report(rules.unportableName, at, {
      message,
      help: `Choose another name, such as ${quote(`${name}-desk`)}.`,
    });
  } else if (sign) {
    const message = `the path ${quote(path)} holds ${quote(sign)}, so generated code could not import its decide module`;
    findings.report(rules.unportableName, at, { message, help: 'Rename the file or folder.' });
  } else if (name.length > LONGEST_FOLDER) {
    const message = `a capability names a folder, so it has at most ${LONGEST_FOLDER} characters`;
    findings.report(rules.unportableName, at, { message, help: 'Choose a shorter name.' });
  }
}

export function checkRejectionCode(findings: Findings, { name, at }: Named): boolean {
  if (KEBAB.pattern.test(name)) return true;
  const message = `the rejection code ${quote(name)} is not kebab-case`;
  findings.once(`code ${name}`, rules.rejectionCode.at(at, { message, help: respelling(name, KEBAB) }));
  return false;
}

export function sortedNames(items: readonly Named[]): string[] {
  return [...new Set(items.map(({ name }) => name))].sort();
}

/** The words of text that could not be understood. A name among them may well be declared there. */
export function wordsOf(text: string): string[] {
  return text.match(/[\p{L}\p{M}\p{N}_-]+/gu) ?? [];
}
