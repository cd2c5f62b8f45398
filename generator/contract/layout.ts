// The format of `contract.yaml`. Committed contracts outlive the version of Atlas that wrote them, so a key is
// never renamed or given another meaning, and a new key is optional.
import type {
  CollectionContract,
  CommandContract,
  Contract,
  FactContract,
  QueryContract,
  ReactionContract,
  ReadContract,
  TaskContract,
  ViewContract,
} from './contract.js';
import { access, block, flag, json, list, number, optional, shape, table, text } from './parts.js';

const sent = shape('writer', 'refuse');
const stored = shape('reader', 'refuse');
const received = shape('reader', 'drop');

const intent = optional(text);
const version = optional(number);
const names = list(text);
const indexes = list(names);
const upgrades = list(block({ from: stored }));
const effects = { emits: names, sends: names, schedules: names };

const reads = table(
  block<ReadContract>({
    from: optional(text),
    view: optional(text),
    key: optional(json),
    checked: optional(flag),
    where: table(json),
    order: names,
    after: optional(text),
    limit: optional(json),
    offset: optional(json),
    count: optional(flag),
    shape: optional(received),
  }),
);

const operation = { input: sent, output: optional(received), reads, rejects: table(number) };

export const contractLayout = block<Contract>({
  capability: text,
  intent,
  retired: names,
  actor: optional(received),
  owns: table(
    block<CollectionContract>({ intent, renamedFrom: optional(text), version, record: stored, indexes, upgrades }),
  ),
  emits: table(block<FactContract>({ version, payload: stored, upgrades })),
  sends: table(sent),
  commands: table(
    block<CommandContract>({
      intent,
      access,
      every: optional(block({ cron: text, zone: json })),
      version,
      ...operation,
      ...effects,
      upgrades,
    }),
  ),
  queries: table(block<QueryContract>({ intent, access, fresh: optional(flag), ...operation })),
  reactions: table(block<ReactionContract>({ intent, needs: received, reads, rejects: names, ...effects })),
  tasks: table(
    block<TaskContract>({
      intent,
      version,
      input: sent,
      reads,
      sends: names,
      attempts: number,
      timeout: text,
      onFailure: optional(text),
      upgrades,
    }),
  ),
  views: table(
    block<ViewContract>({
      intent,
      version,
      key: text,
      row: stored,
      indexes,
      on: table(block({ key: json, needs: received })),
    }),
  ),
});
