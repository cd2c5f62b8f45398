// The steps that reach a handler: `dispatch`, `query` and `task`.

import { RUNTIME_CODES } from '../../runtime/spec-entry.js';
import { rules } from '../diagnostics/catalogue.js';
import type { Findings } from '../diagnostics/findings.js';
import { declaredHere, listOf, quote, suggestion } from '../diagnostics/wording.js';
import { entryOf, type Named, textOf, type YamlNode } from '../load/nodes.js';
import { readBoolean, readEntries, readList, wrongValue } from '../load/readers.js';
import { Block } from '../model/block.js';
import { checkGiven, checkSubject, excusesInput } from '../model/examples/examples.js';
import { type Expectation, type ExpectScope, readExpect } from '../model/examples/expect.js';
import { TASK_EXPECT } from '../model/language/examples.js';
import type { Command, Query, Task } from '../model/model.js';
import { orNull } from '../model/shapes/inspect.js';
import { readTenant } from '../model/tenancy.js';
import { checkFreeValue, checkMatcher, checkValue } from '../model/values.js';
import type { Owned } from './members.js';
import type { Story } from './story.js';

export type StepBlock = Pick<Block<string>, 'entry' | 'get' | 'whole'>;

const EFFECTS = { emits: 'emit', sends: 'send', schedules: 'schedule' } as const;

function checkContract({ findings, members }: Story, owned: Owned<Command | Query>, expected: Expectation): void {
  const { capability, member } = owned;
  const refuse = ({ name, at }: Named, verb: string, list: string, known: readonly string[]): void => {
    const may = known.length > 0 ? `It may ${verb} ${listOf(known)}. ` : '';
    const otherwise = `${may}If it should, expect that in one of its examples, or list it under its ${quote(`${list}:`)}.`;
    findings.report(rules.beyondContract, at, {
      message: `${quote(member.name)} does not ${verb} ${quote(name)}`,
      help: suggestion(name, known, otherwise),
      related: declaredHere(member.at),
    });
  };
  const { code, collections } = expected;
  if (code && !member.rejects.includes(code.name) && !Object.hasOwn(RUNTIME_CODES, code.name))
    refuse(code, 'reject with', 'rejects', member.rejects);
  for (const list of 'emits' in member ? (['emits', 'sends', 'schedules'] as const) : []) {
    const known = (member as Command)[list];
    for (const type of expected[list]) if (!known.includes(type.name)) refuse(type, EFFECTS[list], list, known);
  }
  for (const collection of collections) {
    const owner = members.find('collection', collection)?.capability;
    if (!owner || owner === capability) continue;
    const message = `${quote(member.name)} cannot change ${quote(collection.name)}, which ${quote(owner.name)} owns`;
    const help = "A step's `expect` is about its own decision. Look at what came of it in a `record` step.";
    findings.report(rules.beyondContract, collection.at, { message, help });
  }
}

export function checkCall(story: Story, block: StepBlock, kind: 'command' | 'query', type: Named | undefined): void {
  const { findings, members } = story;
  const owned = members.find(kind, type);
  members.tenant(block.entry('tenant'), owned?.capability);
  if (members.actor) checkGiven(findings, block.entry('actor'), orNull(members.actor));
  if (!owned || !type) {
    story.save(block.entry('save'), undefined);
    return;
  }
  const { capability, member } = owned;
  const expect = block.entry('expect');
  const scope: ExpectScope = {
    findings,
    kind,
    output: member.output,
    record: (name) => capability.collections.find((collection) => collection.name === name)?.record,
    payload: (effect, name) =>
      (effect === 'emits' ? capability.facts : capability.sends).find((message) => message.name === name)?.payload,
  };
  const expected = expect && readExpect(scope, expect);
  if (expected) checkContract(story, owned, expected);

  const input = block.entry('input');
  const exempt = expected && excusesInput(expected);
  if (exempt && input) checkFreeValue(findings, input.value, member.input);
  else if (!exempt && (input || block.whole))
    checkSubject(findings, input, type.at, { label: 'input', shape: member.input });
  const lack = expected?.code ? 'the step is rejected' : !member.output && `${quote(member.name)} has no \`output\``;
  story.save(block.entry('save'), member.output, lack || undefined);
}

function checkSent(findings: Findings, node: YamlNode, { capability, member }: Owned<Task>): undefined {
  const envelope = entryOf(node, '$type') ?? entryOf(node, 'type');
  const name = textOf(envelope?.value);
  if (node.kind !== 'map' || !envelope || name === undefined) {
    const help = `Write ${quote(`{ type: ${textOf(node) ?? member.sends[0] ?? 'Name'}, … }`)}, with the fields of its payload.`;
    return wrongValue(findings, node, 'an item of `send`', 'a command with its `type`', help);
  }
  const payload = member.sends.includes(name) && capability.sends.find((sent) => sent.name === name)?.payload;
  if (!payload) {
    return findings.report(rules.beyondContract, envelope.value.at, {
      message: `the task ${quote(member.name)} may not send ${quote(name)}`,
      help: member.sends.length > 0 ? suggestion(name, member.sends) : 'List what it sends under `sends:`.',
      related: declaredHere(member.at),
    });
  }
  const tenant = entryOf(node, '$tenant');
  if (tenant && !capability.sends.some((sent) => sent.name === name && sent.intoTenant)) {
    const message = "only a global task names a tenant, and only for a tenant's command";
    findings.report(rules.needsTenancy, tenant.at, { message, help: 'Remove `$tenant`.' });
  } else if (tenant) readTenant(findings, tenant);
  const fields = { ...node, entries: node.entries.filter((entry) => entry !== envelope && entry !== tenant) };
  checkValue(findings, fields, payload, { label: name, at: envelope.value.at });
}

export function checkTask(story: Story, block: StepBlock, type: Named | undefined): void {
  const { findings, members } = story;
  const owned = members.find('task', type);
  // A global task that a tenant has sent is known by that tenant.
  members.tenant(block.entry('tenant'));
  const flags = ['fail', 'retry'].filter((key) => readBoolean(findings, block.get(key), quote(key)));
  readBoolean(findings, block.get('repeat'), '`repeat`');
  const [first, second] = ['send', ...flags].flatMap((key) => block.entry(key) ?? []);
  if (first && second) {
    const message = `a task cannot both ${quote(first.key)} and ${quote(second.key)}`;
    findings.report(rules.malformedStep, second.at, { message, help: 'Keep one of the two, or write two steps.' });
  }
  const expect = block.entry('expect');
  const expected =
    expect && new Block(findings, expect.value, { owner: 'the `expect` of a task', at: expect.at, keys: TASK_EXPECT });
  const sent = readList(findings, block.get('send'), '`send`');
  story.save(block.entry('save'), owned?.member.input);
  if (!owned) return;
  const { input, reads } = owned.member;
  for (const entry of [block.entry('input'), expected?.entry('input')]) if (entry) checkMatcher(findings, entry, input);
  const names = reads.map(({ name }) => name);
  for (const { key, at, value } of readEntries(findings, expected?.get('state'), '`state`')) {
    if (names.includes(key)) checkFreeValue(findings, value);
    else
      findings.report(rules.unknownName, at, {
        message: `this task has no read ${quote(key)}`,
        help: suggestion(key, names),
      });
  }
  for (const node of sent) checkSent(findings, node, owned);
}
