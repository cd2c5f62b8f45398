import type { CommandSpec, QuerySpec } from '../../../runtime/spec-entry.js';
import { commentText } from '../../print/encode.js';
import { MARKER, NO_LINT, paragraphs } from '../../print/marker.js';
import { blockType, type Member, objectType, stringUnion, typeAlias } from '../../print/type-layout.js';
import type { Plan, Slot } from '../slots.js';
import { type HandlerTypes, handlerTypes } from './handlers.js';
import { decideBlocks, handlerMembers } from './modules.js';
import { ValueTypes } from './values.js';

const HEAD = `// ${MARKER}\n${NO_LINT}\nimport type * as atlas from 'atlas-spec/runtime';`;

const INVARIANTS = typeAlias(
  'Invariants',
  "atlas.InvariantsOver<Api['collections']>",
  'Rules over these collections. For rules across capabilities, import the type from `generated/registry.ts`.',
);

/** Declarations under a comment, or nothing when there are none. */
function section(title: string, declarations: readonly string[]): string[] {
  return declarations.length > 0 ? [`// ${commentText(title)}\n${declarations.join('\n\n')}`] : [];
}

function tables(blocks: Readonly<Record<string, readonly Member[]>>): string {
  return blockType(Object.entries(blocks).map(([name, members]) => ({ name, type: blockType(members) })));
}

function effectsType({ spec }: Plan, values: ValueTypes): string {
  const intoTenant = spec.sends.filter((send) => send.intoTenant).map(({ name }) => ({ name, type: 'true' }));
  const type = tables({
    records: spec.collections.map(({ name, record }) => ({ name, type: values.written(record) })),
    facts: spec.facts.map(({ name, payload }) => ({ name, type: values.written(payload) })),
    sends: spec.sends.map(({ name, payload }) => ({ name, type: values.written(payload) })),
    ...(intoTenant.length > 0 && { intoTenant }),
  });
  return typeAlias('Effects', type, 'All that this capability writes, emits and sends. Each handler may use a part.');
}

function apiType({ spec }: Plan, values: ValueTypes): string {
  const operation = ({
    name,
    input,
    output,
    rejects,
    live,
  }: (CommandSpec<Slot> & { live?: never }) | QuerySpec<Slot>): Member => ({
    name,
    type: objectType([
      { name: 'input', type: `atlas.Given<${values.written(input)}>` },
      { name: 'result', type: output?.name ?? 'undefined' },
      { name: 'code', type: stringUnion(rejects) },
      ...(live ? [{ name: 'live', type: 'true' }] : []),
    ]),
  });
  const type = tables({
    commands: spec.commands.map(operation),
    queries: spec.queries.map(operation),
    collections: spec.collections.map(({ name, record }) => ({ name, type: record.name })),
  });
  return typeAlias('Api', type, 'What this capability adds to `dispatch`, `query` and `read`.');
}

export interface TypesModule {
  readonly text: string;
  /** Whether the spec asks for anything from a decide module. */
  readonly hasHandlers: boolean;
}

export function emitTypes(plan: Plan): TypesModule {
  const { capability, spec } = plan;
  const values = new ValueTypes(capability.named, plan.shapeNames, plan.names);
  const groups = handlerTypes(plan, values);
  const blocks = decideBlocks(plan, groups, values);
  const tasks = handlerMembers(groups.tasks);
  const overview = [
    typeAlias(
      'Handlers',
      blocks.length > 0 ? blockType(blocks) : 'atlas.NoHandlers',
      `The default export of ${capability.decideModule}.`,
    ),
    ...(tasks.length > 0
      ? [typeAlias('Tasks', blockType(tasks), `The default export of ${capability.tasksModule}.`)]
      : []),
    effectsType(plan, values),
    values.declareActor(capability.actor),
  ];
  const api = apiType(plan, values);

  const handlers: HandlerTypes[] = Object.values(groups).flat();
  const inputs = new Set(handlers.map(({ subject }) => subject));
  const declare = (slots: readonly Slot[]): string[] => slots.map((slot) => values.declareSlot(slot));
  const records = spec.collections.flatMap(({ record, earlier = [] }) => [record, ...earlier]);
  const facts = spec.facts.flatMap(({ payload, earlier = [] }) => [payload, ...earlier]);
  const text = paragraphs(
    HEAD,
    section(`Capability: ${capability.name}`, overview),
    section('Named shapes', values.declareNamedShapes()),
    section('Records', declare(records)),
    section('Facts', declare(facts)),
    section('Sent commands', declare(spec.sends.flatMap(({ payload }) => (inputs.has(payload) ? [] : payload)))),
    handlers.flatMap(({ title, slots, declarations }) => section(title, [...declare(slots), declarations])),
    spec.views.flatMap(({ name, row, on }) =>
      section(`View: ${name}`, declare([row, ...on.map(({ needs }) => needs)])),
    ),
    section('For callers', [api]),
    section('For simulation', spec.collections.length > 0 ? [INVARIANTS] : []),
  );
  return { text, hasHandlers: blocks.length > 0 };
}
