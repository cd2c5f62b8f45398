import { type Examples, reachableShapes } from '../../runtime/spec-entry.js';
import type { Capability, Example, Handler } from '../model/model.js';
import { type ImportExtension, stringLiteral } from '../print/encode.js';
import { inlineLiteral, literal } from '../print/literal.js';
import type { Files } from '../print/marker.js';
import { template } from '../print/template.js';

interface Suite {
  readonly title: string;
  readonly method: keyof Examples;
  readonly target: readonly (string | number)[];
  readonly examples: readonly Example[];
}

interface PrintedSuite {
  readonly title: string;
  readonly method: string;
  readonly target: string;
  readonly tests: readonly { readonly name: string; readonly example: string }[];
}

const render = template<{ extension: string; options: string; suites: readonly PrintedSuite[]; todo: string }>(
  new URL('./templates/examples.hbs', import.meta.url),
);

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

function printSuite({ title, method, target, examples }: Suite): PrintedSuite {
  return {
    title: stringLiteral(title),
    method,
    target: target.map(inlineLiteral).join(', '),
    tests: examples.map(({ name, data }) => ({
      name: stringLiteral(name),
      example: literal(data, { indent: '  ', used: Infinity }),
    })),
  };
}

export function emitExampleTests(capability: Capability, extension: ImportExtension): Files {
  const { name, file, actor } = capability;
  const options = {
    spec: file.path,
    actor: actor && { shape: actor.shape, named: reachableShapes([actor.shape], actor.named) },
  };
  const text = render({
    extension,
    options: literal(options, { used: 'const examples = examplesOf(capability, );'.length }),
    suites: suitesOf(capability).map(printSuite),
    // vitest fails a file that has no test.
    todo: stringLiteral(`add examples to ${file.path}`),
  });
  return [[`${name}/examples.test.ts`, text]];
}
