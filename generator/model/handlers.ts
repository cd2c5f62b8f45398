import type { EffectContract, ScopedShape } from '../../runtime/spec-entry.js';
import { rules } from '../diagnostics/catalogue.js';
import { type Entry, isNull } from '../load/nodes.js';
import { readBoolean } from '../load/readers.js';
import { readAccess } from './access.js';
import type { Context } from './context.js';
import { readAllow, readContract } from './effects.js';
import { readEvery } from './every.js';
import { type Exemplar, type HandlerExamples, readHandlerExamples } from './examples/examples.js';
import { Member } from './member.js';
import type { Command, Handler, Query, Reaction, Read } from './model.js';
import { type Reads, readReads } from './reads/reads.js';
import { UNKNOWN } from './shapes/inspect.js';

const COMMON_KEYS = ['reads', 'rejects', 'examples', 'allow'] as const;
const EFFECT_KEYS = ['emits', 'sends', 'schedules'] as const;
const COMMAND_KEYS = ['access', 'input', 'output', ...COMMON_KEYS, ...EFFECT_KEYS, 'every'] as const;
const REACTION_KEYS = ['needs', ...COMMON_KEYS, ...EFFECT_KEYS] as const;
const QUERY_KEYS = ['access', 'input', 'output', ...COMMON_KEYS, 'fresh'] as const;

const WRITES =
  'A handler may write any collection that its capability owns. Show what it writes in the `expect` of an example.';
const NO_EFFECTS = 'A query has no effects. Make it a command.';

type HandlerKey = (typeof COMMAND_KEYS | typeof REACTION_KEYS | typeof QUERY_KEYS)[number];
type Body = Handler & EffectContract & { readonly name: string; readonly reads: readonly Read[] };

function checkCoverage(
  { findings }: Context,
  { head, whole }: Member<HandlerKey>,
  { expectations, clear }: HandlerExamples,
): void {
  if (!clear || !whole) return;
  const has = (outcome: string): boolean => expectations.some((expectation) => expectation.outcome === outcome);
  if (!has('accepts')) findings.add(rules.missingExample.at(head.at, { command: head.name, lacks: 'accepting' }));
  else if (!has('rejects')) findings.add(rules.missingExample.at(head.at, { command: head.name, lacks: 'rejecting' }));
}

function checkPagedWrite(
  { findings }: Context,
  handler: string,
  { state }: Reads,
  { expectations }: HandlerExamples,
): void {
  const entries = [...(state?.values() ?? [])];
  const page = entries.find(({ read }) => read?.kind === 'page');
  const [written] = expectations.flatMap(({ collections }) => collections);
  if (!page || !written || entries.some(({ read }) => !read || (read.kind === 'record' && read.checked))) return;
  findings.add(rules.uncheckedPage.at(page.at, { handler, writes: written.at }));
}

function readBody(context: Context, member: Member<HandlerKey>, handler: Omit<Exemplar, 'state'>): Body {
  const { findings } = context;
  const { kind, subject } = handler;
  const allow = readAllow(findings, member.get('allow'));
  findings.allowed = allow;
  const root: [string, ScopedShape] = 'shapeAt' in subject ? ['fact', subject.shape] : ['input', subject];
  const reads = readReads(context, member.entry('reads'), root, kind === 'query');
  const state = member.whole ? reads.state : undefined;
  const shown = readHandlerExamples(context, member.get('examples'), { ...handler, state });
  if (kind === 'command') checkCoverage(context, member, shown);
  checkPagedWrite(context, member.head.name, reads, shown);
  findings.allowed = [];
  const contract = readContract(context, member, shown.expectations);
  return { ...member.head, ...contract, reads: reads.list, examples: shown.examples, allow };
}

/** A command whose input has been read, so that `sends` can take it before any example is checked. */
export interface Receiver<T> {
  readonly name: string;
  readonly input: ScopedShape;
  finish(): T;
}

export function startCommand(context: Context, entry: Entry): Receiver<Command> {
  const { findings, shapes } = context;
  const member = new Member<HandlerKey>(context, entry, 'command', COMMAND_KEYS, { writes: WRITES });
  const input = member.payload('input');
  const finish = (): Command => {
    const access = readAccess(findings, member);
    const outputNode = member.get('output');
    const absent = member.whole ? undefined : shapes.scope(UNKNOWN);
    const output = outputNode && !isNull(outputNode) ? shapes.read(outputNode) : absent;
    const schedule = member.entry('every');
    const every = schedule && readEvery(findings, schedule, { name: entry.key, access, input });
    const body = readBody(context, member, { kind: 'command', subject: input, output });
    return { ...body, access, input, ...(output && { output }), ...(every && { every }), upgrades: [] };
  };
  return { name: entry.key, input, finish };
}

export function readReaction(context: Context, entry: Entry): Reaction {
  const member = new Member<HandlerKey>(context, entry, 'reaction', REACTION_KEYS, {
    writes: WRITES,
    access: 'A reaction always runs as SYSTEM, so it has no `access`.',
    output: 'Nobody waits for a reaction, so it has no `output`.',
  });
  const needs = member.needs();
  return { ...readBody(context, member, { kind: 'reaction', subject: needs }), needs: needs.shape };
}

export function readQuery(context: Context, entry: Entry): Query {
  const { findings, shapes } = context;
  const misplaced = { emits: NO_EFFECTS, sends: NO_EFFECTS, schedules: NO_EFFECTS, writes: NO_EFFECTS };
  const member = new Member<HandlerKey>(context, entry, 'query', QUERY_KEYS, misplaced);
  const access = readAccess(findings, member);
  const input = member.payload('input');
  const outputNode = member.require('output', 'Declare the shape of its answer, such as `output: { total: int }`.');
  const output = outputNode ? shapes.read(outputNode) : shapes.scope(UNKNOWN);
  const fresh = readBoolean(findings, member.get('fresh'), '`fresh`') ?? true;
  const {
    emits: _emits,
    sends: _sends,
    schedules: _schedules,
    ...body
  } = readBody(context, member, { kind: 'query', subject: input, output });
  return { ...body, access, input, output, fresh };
}
