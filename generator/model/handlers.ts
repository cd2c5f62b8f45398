import type { EffectContract } from '../../runtime/registry.js';
import type { ScopedShape } from '../../runtime/shapes/shape.js';
import { rules } from '../diagnostics/catalogue.js';
import { type Entry, isNull } from '../load/nodes.js';
import { readBoolean } from '../load/readers.js';
import { readAccess } from './access.js';
import type { Context } from './context.js';
import { Declaration } from './declaration.js';
import { readAllow, readContract } from './effects.js';
import { readEvery } from './every.js';
import { type Exemplar, type HandlerExamples, readHandlerExamples } from './examples/examples.js';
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
  { head, whole }: Declaration<HandlerKey>,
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

function readBody(context: Context, declaration: Declaration<HandlerKey>, handler: Omit<Exemplar, 'state'>): Body {
  const { findings } = context;
  const { kind, subject } = handler;
  const allow = readAllow(findings, declaration.get('allow'));
  findings.allowed = allow;
  const root: [string, ScopedShape] = 'shapeAt' in subject ? ['fact', subject.shape] : ['input', subject];
  const reads = readReads(context, declaration.entry('reads'), root, kind === 'query');
  const state = declaration.whole || declaration.get('reads') ? reads.state : undefined;
  const shown = readHandlerExamples(context, declaration.get('examples'), { ...handler, state });
  if (kind === 'command') checkCoverage(context, declaration, shown);
  checkPagedWrite(context, declaration.head.name, reads, shown);
  findings.allowed = [];
  const contract = readContract(context, declaration, shown.expectations);
  return { ...declaration.head, ...contract, reads: reads.list, examples: shown.examples, allow };
}

/** A command whose input has been read, so that `sends` can take it before any example is checked. */
export interface Receiver<T> {
  readonly name: string;
  readonly input: ScopedShape;
  finish(): T;
}

export function startCommand(context: Context, entry: Entry): Receiver<Command> {
  const { findings, shapes } = context;
  const declaration = new Declaration<HandlerKey>(context, entry, 'command', COMMAND_KEYS, { writes: WRITES });
  const input = declaration.payload('input');
  const finish = (): Command => {
    const access = readAccess(findings, declaration);
    const outputNode = declaration.get('output');
    const absent = declaration.whole ? undefined : shapes.scope(UNKNOWN);
    const output = outputNode && !isNull(outputNode) ? shapes.read(outputNode) : absent;
    const schedule = declaration.entry('every');
    const every = schedule && readEvery(findings, schedule, { name: entry.key, access, input });
    const body = readBody(context, declaration, { kind: 'command', subject: input, output });
    return { ...body, access, input, ...(output && { output }), ...(every && { every }), upgrades: [] };
  };
  return { name: entry.key, input, finish };
}

export function readReaction(context: Context, entry: Entry): Reaction {
  const declaration = new Declaration<HandlerKey>(context, entry, 'reaction', REACTION_KEYS, {
    writes: WRITES,
    access: 'A reaction always runs as SYSTEM, so it has no `access`.',
    output: 'Nobody waits for a reaction, so it has no `output`.',
  });
  const needs = declaration.needs();
  return { ...readBody(context, declaration, { kind: 'reaction', subject: needs }), needs: needs.shape };
}

export function readQuery(context: Context, entry: Entry): Query {
  const { findings, shapes } = context;
  const misplaced = { emits: NO_EFFECTS, sends: NO_EFFECTS, schedules: NO_EFFECTS, writes: NO_EFFECTS };
  const declaration = new Declaration<HandlerKey>(context, entry, 'query', QUERY_KEYS, misplaced);
  const access = readAccess(findings, declaration);
  const input = declaration.payload('input');
  const outputNode = declaration.require(
    'output',
    'Declare the shape of its answer, such as `output: { total: int }`.',
  );
  const output = outputNode ? shapes.read(outputNode) : shapes.scope(UNKNOWN);
  const fresh = readBoolean(findings, declaration.get('fresh'), '`fresh`') ?? true;
  const {
    emits: _emits,
    sends: _sends,
    schedules: _schedules,
    ...body
  } = readBody(context, declaration, { kind: 'query', subject: input, output });
  return { ...body, access, input, output, fresh };
}
