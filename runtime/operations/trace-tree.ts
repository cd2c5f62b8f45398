import type { TraceNode } from '../api/runtime.js';
import { isCopy } from '../delivery/copies.js';
import type { Services } from '../services/services.js';
import { formats } from '../spec/shapes/formats.js';
import type { Json } from '../spec/shapes/shape.js';
import { type Letter, OWN } from '../stores/own-tables.js';
import { readAll, scan } from '../stores/scan.js';
import { LOAD_BYTES, type Message, type Store, type Stored, topicOf } from '../stores/store.js';
import type { RecordTable } from '../stores/table.js';
import { groupBy, plain } from '../support/objects.js';
import { isNotice } from '../transaction/notices.js';

/** A recurring timer's chain has no end. */
const MOST_MESSAGES = 10_000;

type Node = TraceNode & { readonly children: TraceNode[] };

/** `trim` drops a message's payload once there have been many large ones, as the log's `descendants` does. */
async function causedBy<Value extends { readonly rootId: string }, T>(
  store: Store,
  table: RecordTable<Value>,
  rootId: string,
  keep: (stored: Stored<Value>, trim: (message: Message) => Message) => T,
): Promise<T[]> {
  const found: T[] = [];
  let bytes = 0;
  const trim = (message: Message): Message => {
    bytes += message.bytes;
    return bytes > LOAD_BYTES ? { ...message, payload: null } : message;
  };
  for await (const rows of scan(store, table, { where: { field: 'rootId', is: 'eq', value: rootId }, limit: 1000 })) {
    if (found.push(...rows.map((row) => keep(row, trim))) >= MOST_MESSAGES) break;
  }
  return found;
}

/** All that one partition holds of a root. */
interface Traces {
  readonly messages: readonly Message[];
  readonly letters: readonly (Letter & { readonly id: string })[];
  /** The codes of discarded letters and of rejections, by message. */
  readonly discarded: readonly (readonly [string, { readonly code: string }])[];
  readonly rejections: readonly (readonly [string, string])[];
  /** The commands that their recipients have not reached. */
  readonly waiting: readonly string[];
}

async function tracesIn({ store, head }: Services, rootId: string): Promise<Traces> {
  // Timers first: one that is released meanwhile is then found in the log.
  const timers = await causedBy(store, OWN.timers, rootId, ({ value }, trim) => trim(value));
  await head();
  // The cursors come before the letters and rejections, so that a command which they have passed is among those if it failed.
  const cursors = await readAll(store, OWN.cursors);
  const letters = await causedBy(store, OWN.letters, rootId, ({ key, value }, trim) => {
    return { id: key, ...value, message: trim(value.message) };
  });
  const logged = (await store.descendants(rootId, MOST_MESSAGES)).filter(
    (message) => !isCopy(message) && !isNotice(message),
  );
  return {
    messages: [...logged, ...timers, ...letters.map(({ message }) => message)],
    letters,
    discarded: await causedBy(
      store,
      OWN.discarded,
      rootId,
      ({ value: { message, code } }) => [message.id, { code }] as const,
    ),
    rejections: await causedBy(store, OWN.rejections, rootId, ({ key, value }) => [key, value.code] as const),
    waiting: logged
      .filter((message) => message.position > (cursors.get(topicOf(message))?.position ?? 0))
      .map(({ id }) => id),
  };
}

export async function traceTree(partitions: readonly Services[], id: string): Promise<TraceNode | null> {
  const { catalog } = partitions[0] as Services;
  const rootId = String(id).toLowerCase();
  if (!formats.uuid(rootId)) return null;
  const parts: Traces[] = [];
  for (const services of partitions.toReversed()) parts.push(await tracesIn(services, rootId));
  const messages = [
    ...new Map(parts.flatMap((part) => part.messages).map((message) => [message.id, message])).values(),
  ];
  const lettersOf = groupBy(
    parts.flatMap(({ letters }) => letters),
    ({ message }) => message.id,
  );
  const discarded = new Map(parts.flatMap((part) => part.discarded));
  const rejected = new Map(parts.flatMap(({ rejections }) => rejections));
  const waiting = new Set(parts.flatMap((part) => part.waiting));

  const node = (
    id: string,
    kind: TraceNode['kind'],
    type: string,
    capability: string,
    at: number,
    payload: unknown,
    tenant: string | undefined,
  ): Node => ({
    id,
    kind: catalog.recipients.get(type)?.task && kind === 'command' ? 'task' : kind,
    type: kind === 'fact' ? catalog.factName(type) : type,
    capability: catalog.capabilityName(capability),
    ...(tenant !== undefined && { tenant }),
    at: new Date(at).toISOString(),
    payload: plain(payload) as Json,
    deadLetters: (lettersOf.get(id) ?? []).map(({ id, capability, code }) => ({
      id,
      capability: catalog.capabilityName(capability),
      code,
    })),
    children: [],
  });
  const nodes = new Map<string, Node>();
  for (const { id, type, recipient, scheduled, sender, at, payload, tenant } of messages) {
    nodes.set(
      id,
      node(id, scheduled ? 'timer' : recipient === null ? 'fact' : 'command', type, sender, at, payload, tenant),
    );
  }
  for (const { id } of messages) {
    const sent = nodes.get(id) as Node;
    if (sent.kind !== 'command' && !rejected.has(id)) continue;
    const letter = sent.deadLetters[0] ?? discarded.get(id);
    const code = letter?.code ?? rejected.get(id);
    Object.assign(
      sent,
      code
        ? { outcome: letter ? 'dead-letter' : 'rejected', code }
        : { outcome: waiting.has(id) ? 'waiting' : 'accepted' },
    );
  }
  // A caller's command is not in the log, nor is a pruned one: each is known by what it caused.
  const unlogged: Node[] = [];
  for (const { id, causeId, causeType, sender, at, scheduled, tenant } of messages) {
    if (!nodes.has(causeId)) {
      const minted = Number.parseInt(causeId.replace('-', '').slice(0, 12), 16);
      const ranIn = catalog.isPerTenant(sender) ? tenant : undefined;
      unlogged.push(node(causeId, 'command', causeType, sender, scheduled ? Math.min(minted, at) : at, null, ranIn));
      nodes.set(causeId, unlogged.at(-1) as Node);
    }
    if (id !== causeId) nodes.get(causeId)?.children.push(nodes.get(id) as Node);
  }
  const root = nodes.get(rootId) ?? unlogged[0];
  root?.children.push(...unlogged.filter((other) => other !== root));
  return root ?? null;
}
