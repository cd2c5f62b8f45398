import { type Examples, reachableShapes } from '../../runtime/spec-entry.js';
import type { Capability, Example, Handler } from '../model/model.js';
import { type ImportExtension, stringLiteral } from '../print/encode.js';
import { inlineLiteral, literal } from '../print/literal.js';
import { type Files, MARKER, paragraphs } from '../print/marker.js';

interface Suite {
  readonly title: string;
  readonly method: keyof Examples;
  readonly target: readonly (string | number)[];
  readonly examples: readonly Example[];
}

function suitesOf({ commands, reactions, queries, views, collections, facts, tasks }: Capability): Suite[] {
  const ofHandlers = (
    method: Suite['method'],
    label: string,
    handlers: readonly (Handler & { name: string })[],
  ): Suite[] => handlers.map(({ name, examples }) => ({ title: `${label} ${name}`, method, target: [name], examples }));
  const projections = views.flatMap((view) =>
    view.on.map(({ name, examples }): Suite => {
      return { title: `view ${view.name} on ${name}`, method: 'projection', target: [view.name, name], examples };
    }),
  );
  const upgrades = [...collections, ...facts, ...commands, ...tasks].flatMap(({ name, upgrades }) =>
    upgrades.map(({ examples }, at): Suite => {
      return {
        title: `upgrade of ${name} from version ${at + 1}`,
        method: 'upgrade',
        target: [name, at + 1],
        examples,
      };
    }),
  );
  return [
    ...ofHandlers('command', 'command', commands),
    ...ofHandlers('reaction', 'reaction to', reactions),
    ...ofHandlers('query', 'query', queries),
    ...projections,
    ...upgrades,
  ].filter(({ examples }) => examples.length > 0);
}

function printSuite({ title, method, target, examples }: Suite): string {
  const tests = examples.map(({ name, data }) => {
    const example = literal(data, { indent: '  ', used: Infinity });
    return `  test(${stringLiteral(name)}, ({ task }) => check(task.name, ${example}));`;
  });
  return `describe(${stringLiteral(title)}, () => {
  const check = examples.${method}(${target.map(inlineLiteral).join(', ')});

${tests.join('\n\n')}
});`;
}

/** A test file with one reminder in it, because vitest fails a file that has no test. */
export function todoFile(reminder: string): string {
  return paragraphs(`// ${MARKER}\nimport { test } from 'vitest';`, `test.todo(${stringLiteral(reminder)});`);
}

export function emitExampleTests(capability: Capability, extension: ImportExtension): Files {
  const { name, file, actor, tenancy } = capability;
  const options = {
    spec: file.path,
    actor: actor && { shape: actor.shape, named: reachableShapes([actor.shape], actor.named) },
    tenancy,
  };
  const head = `// ${MARKER}
import { examplesOf } from 'atlas-spec/testing';
import { describe, test } from 'vitest';
import { capability } from './registry${extension}';

const examples = examplesOf(capability, ${literal(options, { used: 'const examples = examplesOf(capability, );'.length })});`;
  const suites = suitesOf(capability).map(printSuite);
  const text = suites.length > 0 ? paragraphs(head, suites) : todoFile(`add examples to ${file.path}`);
  return [[`${name}/examples.test.ts`, text]];
}
