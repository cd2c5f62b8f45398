import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { generatedCode, libraryFiles } from './user-project.js';

const files = libraryFiles();
const before = generatedCode(files);

function changedBy(path: string, edit: (text: string) => string) {
  const text = edit(files[path]);
  expect(text).not.toBe(files[path]);
  const after = generatedCode({ ...files, [path]: text });
  return Object.keys(after).filter((name) => after[name] !== before[name]);
}

test("a new field changes its own capability's code and no other", () => {
  const changed = changedBy('specs/members.yaml', (text) =>
    text.replace('CopyReturned: { loanId: string', '$&, by?: string'),
  );
  expect(changed).toEqual(['generated/members/types.ts', 'generated/members/validators.ts']);
});

test("an example's data and a comment change nothing", () => {
  expect(changedBy('specs/loans.yaml', (text) => `# Loans.\n${text.replaceAll('c1', 'c2')}`)).toEqual([]);
});

test('the order of handlers, facts and blocks changes nothing', () => {
  const reversed = (block: object) => Object.fromEntries(Object.entries(block).reverse());
  const reorder = (text: string) => {
    const spec = parse(text);
    return stringify(
      reversed({
        ...spec,
        commands: reversed(spec.commands),
        emits: reversed(spec.emits),
        shapes: reversed(spec.shapes),
      }),
    );
  };
  expect(changedBy('specs/shelves.yaml', reorder)).toEqual([]);
});

test('a shared shape that nothing reaches is left out', () => {
  expect(changedBy('specs/common.shapes.yaml', (text) => text.replace('nobody', 'no one'))).toEqual([]);
});

test("a capability's registry loads no tasks, and the system's adds them", () => {
  expect(before['generated/members/registry.ts'].match(/specs\/.*\.js/g)).toEqual(['specs/members.decide.js']);
  expect(before['generated/registry.ts']).toContain('{ ...members, taskHandlers: membersTasks }');
  expect(before['generated/registry.ts']).toContain("retired: ['cards']");
});

test('intents and $doc become doc comments', () => {
  expect(before['generated/loans/types.ts']).toContain('/** A member takes a copy home. */\nexport type BorrowHandler');
  expect(before['generated/shelves/types.ts']).toContain('  /** What the sign says. */\n  label: string;');
});
