import { posix } from 'node:path';
import { type Step, spellDuration } from '../../runtime/spec-entry.js';
import { type ImportExtension, importPath, stringLiteral } from '../print/encode.js';
import { Code, literal } from '../print/literal.js';
import type { Files } from '../print/marker.js';
import { template } from '../print/template.js';
import { type ScenarioSuite, testFileOf } from '../scenarios/read.js';

const render = template<{
  registry: string;
  options: string;
  tests: readonly { readonly name: string; readonly scenario: string }[];
  todo: string;
}>(new URL('./templates/scenarios.hbs', import.meta.url));

function printable(step: Step): unknown {
  return 'advance' in step ? { advance: new Code(`${step.advance} /* ${spellDuration(step.advance)} */`) } : step;
}

function emitSuite({ file, scenarios }: ScenarioSuite, extension: ImportExtension): Files[number] {
  const path = testFileOf(file);
  const options = {
    spec: file,
    root: posix.relative(posix.dirname(`/generated/${path}`), '/'),
    load: new Code('(path) => import(/* @vite-ignore */ path)'),
  };
  const text = render({
    registry: importPath(path, 'generated/registry.ts', extension),
    options: literal(options, { used: Infinity }),
    tests: scenarios.map(({ name, now, invariants, steps }) => ({
      name: stringLiteral(name),
      scenario: literal({ now, invariants, steps: steps.map(printable) }, { used: Infinity }),
    })),
    // vitest fails a file that has no test.
    todo: stringLiteral(`add scenarios to ${file}`),
  });
  return [path, text];
}

/** One test file for each scenarios file. */
export function emitScenarioTests(suites: readonly ScenarioSuite[], extension: ImportExtension): Files {
  return suites.map((suite) => emitSuite(suite, extension));
}
