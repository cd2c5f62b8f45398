// Turns a failing story into a scenario that the user can save as a test.
import {
  calledType,
  isCallStep,
  type Json,
  type Scenario,
  type Step,
  spellDuration,
} from '../../runtime/spec-entry.js';
import { type Yaml, yamlEntry } from '../contract/yaml.js';
import { camelCase } from '../print/names.js';
import { mapLeaves } from './inputs/leaves.js';
import type { FailingStory } from './player.js';
import { scenarioMoves } from './shrink.js';

/** Each string in a value, with the way to it. Only fields that `$saved` can name are followed. */
function textsIn(value: unknown, path: string): [text: string, path: string][] {
  if (typeof value === 'string') return [[value, path]];
  const fields = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  return fields.flatMap(([name, field]) => (/[.[\]]/.test(name) ? [] : textsIn(field, `${path}.${name}`)));
}

/** An id from `d.id()` is written as a `$saved` reference to the result that returned it, if there is one. */
function stepsOf(failing: FailingStory): Step[] {
  const sources = new Map<string, { readonly at: number; readonly path: string }>();
  const steps: Step[] = [];
  for (const [at, { step, result }] of scenarioMoves(failing).entries()) {
    const named = mapLeaves(step, '', (_, leaf) => {
      const source = sources.get(leaf as string);
      if (!source) return leaf;
      steps[source.at] = { ...steps[source.at], save: source.path.split('.')[0] } as Step;
      return { $saved: source.path };
    });
    steps.push(named);
    if (!isCallStep(step)) continue;
    for (const [text, path] of textsIn(result, `${camelCase(calledType(step))}${at + 1}`))
      if (failing.idOrigins.has(text) && !sources.has(text)) sources.set(text, { at, path });
  }
  return steps;
}

export function scenarioOf(failing: FailingStory, name: string): Scenario {
  return { file: '', name, now: new Date(failing.start).toISOString().replace('.000Z', 'Z'), steps: stepsOf(failing) };
}

/** The whole text of a scenarios file. */
export function scenarioYaml({ name, now = '', steps }: Scenario): string {
  const lines = steps.map((step) => {
    const spelt = 'advance' in step ? { advance: spellDuration(step.advance) } : step;
    // Each step gets its own line, however short the list is.
    return yamlEntry('step', spelt as Json).replace('step:', '      -');
  });
  const head = new Map<string, Yaml>(Object.entries({ name, now }));
  return `${yamlEntry('scenarios', [head])}    steps:\n${lines.join('').replace(/(?<=\{ advance: )"(\w+)"/g, '$1')}`;
}
