import { compareText, type Scenario } from '../../runtime/spec-entry.js';
import { rules } from '../diagnostics/catalogue.js';
import type { Diagnostic, SourceFile, Span } from '../diagnostics/diagnostic.js';
import { Findings, inReadingOrder } from '../diagnostics/findings.js';
import { quote } from '../diagnostics/wording.js';
import { loadYaml } from '../load/load.js';
import { isEmpty, placeOf, textOf, type YamlNode } from '../load/nodes.js';
import { readBoolean, readList, readName } from '../load/readers.js';
import { Block } from '../model/block.js';
import { checkGiven } from '../model/examples/examples.js';
import { SCENARIO } from '../model/language/examples.js';
import { SCENARIOS_FILE } from '../model/language/files.js';
import type { System } from '../model/model.js';
import { INSTANT } from '../model/shapes/inspect.js';
import { Members } from './members.js';
import { readStep } from './steps.js';
import { Story } from './story.js';

export interface ScenarioSuite {
  /** From the project's root. */
  readonly file: string;
  readonly scenarios: readonly Scenario[];
}

export function isScenarioFile(path: string): boolean {
  return /\.scenarios\.ya?ml$/i.test(path);
}

/** Its path under generated/. */
export function testFileOf(path: string): string {
  return path.replace(/^specs\//, '').replace(/\.ya?ml$/i, '.test.ts');
}

function readScenario(findings: Findings, node: YamlNode, members: Members, names: Map<string, Span>): Scenario {
  const at = placeOf(node);
  const block = new Block(findings, node, {
    owner: 'a scenario',
    at,
    keys: SCENARIO,
    misplaced: { state: 'A scenario starts with no records. Dispatch the commands that make them.' },
  });
  const title = readName(findings, block.get('name'), "a scenario's `name`");
  const first = title && names.get(title.name);
  if (title && first) {
    findings.report(rules.twinScenarios, title.at, {
      message: `two scenarios are called ${quote(title.name)}`,
      help: 'Say how they differ in their names.',
      related: [{ at: first, label: 'the first' }],
    });
  } else if (title) names.set(title.name, title.at);
  checkGiven(findings, block.entry('now'), INSTANT);
  const help = SCENARIO.steps.required;
  const stepsNode = block.get('steps');
  if (isEmpty(stepsNode, 'list'))
    findings.report(rules.malformedStep, block.entry('steps')?.at ?? at, {
      message: 'this scenario has no steps',
      help,
    });

  const story = new Story(findings, members);
  const steps = readList(findings, stepsNode, '`steps`').flatMap((item) => readStep(story, item) ?? []);
  const now = textOf(block.get('now'));
  const tenant = members.tenant(block.entry('tenant'));
  const invariants = readBoolean(findings, block.get('invariants'), '`invariants`');
  return {
    file: at.file.path,
    name: title?.name ?? '',
    ...(now !== undefined && { now }),
    ...(tenant !== undefined && { tenant }),
    ...(invariants === false && { invariants }),
    steps,
  };
}

function readSuite(findings: Findings, file: SourceFile, members: Members): Scenario[] {
  const root = loadYaml(findings, file);
  if (!root) return [];
  const help = 'Start the file with `scenarios:`, and list them below it.';
  const at = placeOf(root);
  if (root.kind === 'list') {
    findings.report(rules.wrongValue, at, { message: 'a scenarios file must be a mapping, but is a list', help });
    return [];
  }
  const block = new Block(findings, root, {
    owner: 'a scenarios file',
    at,
    keys: SCENARIOS_FILE,
    misplaced: { capability: 'A capability has a file of its own, whose name does not end in `.scenarios.yaml`.' },
  });
  const names = new Map<string, Span>();
  const items = readList(findings, block.require('scenarios', help), '`scenarios`');
  return items.map((item) => readScenario(findings, item, members, names));
}

/** Without a `system`, because the specs have errors, only the form of the scenarios is checked. */
export function readScenarios(
  files: readonly SourceFile[],
  system: System | undefined,
): { suites: ScenarioSuite[]; diagnostics: Diagnostic[] } {
  if (files.length === 0) return { suites: [], diagnostics: [] };
  const findings = new Findings();
  const members = new Members(findings, system);
  const taken = new Map<string, string>();
  const suites = files
    .toSorted((a, b) => compareText(a.path, b.path))
    .map((file) => {
      const output = testFileOf(file.path).normalize().toLowerCase();
      const twin = taken.get(output);
      taken.set(output, file.path);
      if (twin) {
        const message = `this file and ${quote(twin)} would share one generated test file`;
        findings.report(rules.twinScenarios, { file, start: 0, end: 0 }, { message, help: 'Rename one of the two.' });
      }
      return { file: file.path, scenarios: findings.within(() => readSuite(findings, file, members)) ?? [] };
    });
  return { suites, diagnostics: inReadingOrder(findings.list()) };
}
