import { closest, type Fields, type Step } from '../../runtime/spec-entry.js';
import { rules } from '../diagnostics/catalogue.js';
import { listOf, quote } from '../diagnostics/wording.js';
import { type MapNode, type Named, placeOf, toJson, type YamlNode } from '../load/nodes.js';
import { readDuration, readName, readNames, readString, wrongValue } from '../load/readers.js';
import { Block, slipOf } from '../model/block.js';
import { readRecordName } from '../model/examples/expect.js';
import { STEPS } from '../model/language/examples.js';
import { namesOf } from '../model/language/key.js';
import { orNull } from '../model/shapes/inspect.js';
import { checkMatcher } from '../model/values.js';
import { checkCall, checkTask, type StepBlock } from './calls.js';
import type { Story } from './story.js';

type Action = keyof typeof STEPS;

const ACTIONS = namesOf(STEPS);
const SYNONYMS = new Map(Object.entries({ command: 'dispatch', wait: 'advance', sleep: 'advance', read: 'record' }));
const MISPLACED = {
  now: 'Set `now` on the scenario, and move the clock with an `advance` step.',
  state: 'A scenario reads real records. Dispatch the commands that make them.',
  name: 'Only the scenario has a name. Use a `# comment` here.',
  rejects: 'Write `expect: { rejects: … }`.',
};
/** Much further, and the clock would pass the last year that an instant can hold. */
const LONGEST_ADVANCE_DAYS = 100_000;

/** The step with its action under the right key, or undefined once the reason has been reported. */
function withAction({ findings }: Story, node: MapNode): [Action, MapNode] | undefined {
  const [first, second] = node.entries.filter(({ key }) => Object.hasOwn(STEPS, key));
  if (first && second) {
    const message = `a step does one thing, but this has both ${quote(first.key)} and ${quote(second.key)}`;
    return findings.report(rules.malformedStep, second.at, { message, help: 'Start another step with `- `.' });
  }
  if (first) return [first.key as Action, node];
  for (const entry of node.entries) {
    const meant = (SYNONYMS.get(entry.key) ?? closest(entry.key, ACTIONS)) as Action | undefined;
    const help = slipOf(entry) ?? (meant && `Did you mean ${quote(meant)}?`);
    if (!help) continue;
    findings.report(rules.unknownKey, entry.at, { key: entry.key, owner: 'a step', help });
    const entries = node.entries.map((each) => (each === entry && meant ? { ...each, key: meant } : each));
    return meant && !slipOf(entry) ? [meant, { ...node, entries }] : undefined;
  }
  const help = `Give it one of ${listOf(ACTIONS, 'or')}. If these keys belong to the step above, remove the \`- \`.`;
  return findings.report(rules.malformedStep, placeOf(node), { message: 'this step does not say what to do', help });
}

/** `collection/key`, or `[collection, key]`, where the key may be a `$saved`. */
function checkRecord(story: Story, block: StepBlock, node: YamlNode): void {
  const { findings, members } = story;
  let collection: Named | undefined;
  if (node.kind === 'scalar') {
    const name = readName(findings, node, '`record`');
    collection = name && readRecordName(findings, name);
  } else if (node.kind === 'list' && node.items.length === 2) {
    const [name, key] = node.items as [YamlNode, YamlNode];
    collection = readName(findings, name, 'the collection');
    if (key.kind !== 'broken') readString(findings, key, 'the key');
  } else wrongValue(findings, node, '`record`', '`collection/key` or `[collection, key]`');
  const owned = members.find('collection', collection);
  members.tenant(block.entry('tenant'), owned?.capability);
  const record = owned?.member.record;
  const expect = block.entry('expect');
  if (record && expect) checkMatcher(findings, expect, orNull(record));
  story.save(block.entry('save'), record);
}

function checkParties(story: Story, action: Action, node: YamlNode): void {
  const { findings, members, held } = story;
  const isList = node.kind === 'list' && action !== 'deliver';
  const parties = isList
    ? readNames(findings, node, quote(action))
    : [readName(findings, node, quote(action)) ?? []].flat();
  for (const named of parties) {
    const party = members.party(named);
    if (action === 'hold') held.add(party);
    else if (!held.has(party) && story.whole && party === named.name) {
      const message = `${quote(party)} is not held, so nothing waits for it`;
      const help = `Put ${quote(`- hold: ${party}`)} before the steps whose messages should wait.`;
      findings.report(rules.notHeld, named.at, { message, help });
    } else if (action === 'release') held.delete(party);
  }
}

export function readStep(story: Story, given: YamlNode): Step | undefined {
  const { findings } = story;
  const [action, node] =
    (given.kind === 'map'
      ? withAction(story, given)
      : wrongValue(findings, given, 'a step', 'a mapping', 'Write it as `{ dispatch: Borrow, input: { … } }`.')) ?? [];
  if (!action || !node) {
    story.whole = false;
    return undefined;
  }
  // Only `actor`, `input`, `expect` and `tenant` may be a `$saved` as a whole. Elsewhere it is left for the reader to refuse.
  const entries = node.entries.map((entry) =>
    entry.value.kind === 'map' && !['actor', 'input', 'expect', 'tenant'].includes(entry.key)
      ? entry
      : { ...entry, value: story.masked(entry.value) },
  );
  const form = { owner: `this ${quote(action)} step`, at: placeOf(node), keys: STEPS[action], misplaced: MISPLACED };
  const block = new Block<string>(findings, { ...node, entries }, form);
  const subject = block.get(action) as YamlNode;
  const step = toJson(node) as Fields;
  if (action === 'advance') {
    step.advance = readDuration(findings, subject, '`advance`');
    if ((step.advance as number) > LONGEST_ADVANCE_DAYS * 86_400_000)
      wrongValue(findings, subject, '`advance`', `at most ${LONGEST_ADVANCE_DAYS}d`);
  } else if (action === 'record') checkRecord(story, block, subject);
  else if (action === 'task') checkTask(story, block, readName(findings, subject, '`task`'));
  else if (action === 'dispatch' || action === 'query')
    checkCall(story, block, action === 'query' ? action : 'command', readName(findings, subject, quote(action)));
  else checkParties(story, action, subject);
  if (step.send === null) step.send = [];
  return step as Step;
}
