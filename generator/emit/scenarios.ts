import { posix } from 'node:path';
import { runsSql, type Step, spellDuration } from '../../runtime/spec-entry.js';
import type { System } from '../model/model.js';
import { type ImportExtension, importPath, stringLiteral } from '../print/encode.js';
import { Code, literal } from '../print/literal.js';
import { type Files, MARKER, paragraphs } from '../print/marker.js';
import { type ScenarioSuite, testFileOf } from '../scenarios/read.js';
import { todoFile } from './examples.js';

function printable(step: Step): unknown {
  return 'advance' in step ? { advance: new Code(`${step.advance} /* ${spellDuration(step.advance)} */`) } : step;
}

/** The test file of one scenarios file. */
export function emitScenarioTests(
  { file, scenarios }: ScenarioSuite,
  extension: ImportExtension,
  { capabilities }: System,
): Files {
  const path = testFileOf(file);
  if (scenarios.length === 0) return [[path, todoFile(`add scenarios to ${file}`)]];
  const options = {
    spec: file,
    root: posix.relative(posix.dirname(`/generated/${path}`), '/'),
    load: new Code('(path) => import(/* @vite-ignore */ path)'),
  };
  const head = `// ${MARKER}
import { scenariosOf } from 'atlas-spec/testing';
import { test } from 'vitest';
import { registry } from ${importPath(path, 'generated/registry.ts', extension)};

const play = scenariosOf(registry, ${literal(options, { used: Infinity })});`;
  const tests = scenarios.map(({ name, now, tenant, invariants, steps }) => {
    const scenario = literal({ now, tenant, invariants, steps: steps.map(printable) }, { used: Infinity });
    // The first such scenario starts a database, which may take longer than a test is given by default.
    const timeout = runsSql(capabilities, { steps }) ? ', 120_000' : '';
    return `test(${stringLiteral(name)}, ({ task }) => play(task, ${scenario})${timeout});`;
  });
  return [[path, paragraphs(head, tests)]];
}
