// Refuses code that could not read what is stored. The shapes of earlier releases say where to look; the values decide.
import type { Context } from '../context.js';
import { UnreadableStore } from '../decide/failure.js';
import { type Lineage, readAsStored } from '../decide/upgrade.js';
import type { Cursor } from '../delivery/follower.js';
import { isRefusal, misfits } from '../shapes/fits.js';
import { describeIssues } from '../shapes/issue.js';
import { fitIdentifier } from '../stores/table.js';
import { type KnownShape, type Release, SURPLUS, splitSubject } from './contract.js';
import type { Peers } from './presence.js';
import { storedValues } from './stored-values.js';

export interface Stock {
  /** By subject: the shapes in which values may have been stored. */
  readonly shapes: ReadonlyMap<string, readonly KnownShape[]>;
  readonly cursors: ReadonlyMap<string, Cursor>;
  /** Whether this very release has run here before, as an old process or a rollback has. */
  readonly ranBefore: boolean;
  readonly peers: Peers;
}

const STORED_AS = {
  collection: 'records of',
  fact: 'facts of type',
  command: 'pending commands or timers of type',
} as const;

/** How a stored shape differs from what this code reads, or undefined if every value of it is readable. */
function changeFrom(known: KnownShape, subject: string, { shapes }: Lineage): string | undefined {
  const mine = shapes[known.version - 1];
  if (!mine)
    return `newer code wrote version ${known.version}, and this code knows only up to version ${shapes.length}`;
  const found = misfits(JSON.parse(known.shape), mine, SURPLUS[splitSubject(subject).kind], 'stored').filter(isRefusal);
  return found.length > 0 ? `in version ${known.version}, ${describeIssues(found)}` : undefined;
}

/** What to say if a subject that this release lacks still has values; undefined if those do no harm. */
function removal(context: Context, subject: string, { ranBefore, peers }: Stock): string | undefined {
  const { kind, name } = splitSubject(subject);
  if (kind === 'fact' || context.catalog.registry.retired?.some((retired) => fitIdentifier(retired) === name))
    return undefined;
  const retire = `If it was removed on purpose, add \`retired: [${name}]\` to a capability`;
  if (kind === 'collection') {
    return ranBefore
      ? undefined
      : `this code has no such collection. If it was renamed, give it \`renamedFrom: ${name}\`. ${retire}`;
  }
  return peers.shapesOf(subject).length > 0
    ? undefined
    : `no running code handles them. Let the code that does deliver them first. ${retire}`;
}

/** Throws `UnreadableStore`. Otherwise gives, by subject, the hashes of earlier shapes of which no value is left. */
export async function checkCompatibility(
  context: Context,
  release: Release,
  stock: Stock,
): Promise<Map<string, string[]>> {
  const doubts = new Map<string, { readonly why: string; readonly hashes: string[] }>();
  for (const [subject, known] of stock.shapes) {
    const mine = release.subjects.get(subject);
    const changes = known.flatMap((shape) => {
      const why = !mine
        ? removal(context, subject, stock)
        : shape.hash !== mine.written.hash && changeFrom(shape, subject, mine.lineage);
      return why ? [{ why, hash: shape.hash }] : [];
    });
    if (changes.length === 0) continue;
    const why = [...new Set(changes.map((change) => change.why))].join('; ');
    const advice = mine ? '. Declare the earlier shape under `upgrades:`, or deploy the code that wrote them' : '';
    doubts.set(subject, { why: why + advice, hashes: changes.map(({ hash }) => hash) });
  }
  for await (const values of storedValues(context, [...doubts.keys()], stock.cursors)) {
    for (const { subject, shapeVersion, value } of values) {
      const doubt = doubts.get(subject);
      const { kind, name } = splitSubject(subject);
      const lineage = release.subjects.get(subject)?.lineage;
      if (!doubt || (lineage && isReadable(() => readAsStored(lineage, shapeVersion, value, SURPLUS[kind])))) continue;
      throw new UnreadableStore(
        `This code cannot read the stored ${STORED_AS[kind]} ${lineage?.name ?? name}: ${doubt.why}. Nothing was changed.`,
      );
    }
  }
  return new Map([...doubts].map(([subject, { hashes }]) => [subject, hashes]));
}

function isReadable(read: () => unknown): boolean {
  try {
    read();
    return true;
  } catch {
    return false;
  }
}
