// `atlas migrate` and `atlas rebuild`.

import type { BuildProgress, Dropped, RebuildProgress } from '../api/runtime.js';
import { closest } from '../support/closest.js';
import { counted } from '../support/text.js';
import { formatCount, printable } from '../terminal/layout.js';
import { Misuse, redrawLine } from '../terminal/terminal.js';
import { allLetters } from './letters.js';
import type { Session } from './session.js';

const BAR_CELLS = 24;

/** Draws on a terminal only. An empty text clears the line. */
function drawer({ terminal: { stderr, env } }: Session): (text: string) => void {
  return (text) => {
    if (stderr.isTTY && env.TERM !== 'dumb') redrawLine(stderr, text);
  };
}

export async function migrate(session: Session, prune = false): Promise<void> {
  const { runtime, database, terminal, show, colours } = session;
  const draw = drawer(session);
  const onProgress = (progress: BuildProgress): void =>
    draw(`${printable(progress.name)} ${progressBar(progress, progress.kind === 'view' ? 'messages' : 'records')}`);
  let dropped: Dropped = { tables: [], indexes: [], functions: [] };
  const onPruned = (pruned: Dropped): void => {
    dropped = pruned;
  };
  // Without a terminal, the runtime logs its progress every few seconds.
  await runtime
    .migrate({ prune, onPruned, onProgress: terminal.stderr.isTTY ? onProgress : undefined })
    .finally(() => draw(''));
  const { capabilities } = runtime.registry;
  const collections = capabilities.flatMap((owner) => owner.collections.map(({ name }) => name));
  const views = capabilities.flatMap((owner) => owner.views.map(({ name }) => name));
  const tables = `${counted(collections.length, 'collection')} and ${counted(views.length, 'view')}`;
  const lines = [
    ...dropped.tables.map((name) => `Dropped the table ${printable(name)}.`),
    ...dropped.indexes.map((name) => `Dropped the index ${printable(name)}.`),
    ...dropped.functions.map((name) => `Dropped the function ${printable(name)}.`),
  ];
  show({ database: database.description, collections, views, ...(prune && { dropped }) }, () => [
    ...(prune && lines.length === 0 ? ['There was nothing to prune.'] : lines),
    `${colours.green('Ready')}: ${tables}${database.isEmbedded ? '' : ` on ${database.description}`}.`,
  ]);
}

function progressBar({ done, total }: RebuildProgress, unit = 'messages'): string {
  const share = total > 0 ? Math.min(1, done / total) : 1;
  const bar = '█'.repeat(Math.floor(share * BAR_CELLS)).padEnd(BAR_CELLS, '░');
  return `${bar} ${String(Math.floor(share * 100)).padStart(3)}%  ${formatCount(done)} of ${formatCount(total)} ${unit}`;
}

export async function rebuild(session: Session, view: string): Promise<void> {
  const { runtime, show, fail, colours } = session;
  const views = runtime.registry.capabilities.flatMap((owner) => owner.views.map(({ name }) => name));
  if (!views.includes(view)) {
    const near = closest(view, views);
    const help = near ? `Did you mean ${near}?` : `The views are: ${views.join(', ') || 'none'}.`;
    throw new Misuse(`there is no view called ${JSON.stringify(view)}`, help);
  }
  const draw = drawer(session);
  const startedAt = performance.now();
  let messages = 0;
  const onProgress = (progress: RebuildProgress): void => {
    messages = progress.total;
    draw(progressBar(progress));
  };
  await runtime.rebuild(view, { onProgress }).finally(() => draw(''));
  const durationMs = Math.round(performance.now() - startedAt);
  const deadLetters = (await allLetters(runtime)).filter((letter) => letter.view === view).length;
  if (deadLetters > 0) fail();
  const log = `${formatCount(messages)} ${messages === 1 ? 'message' : 'messages'}`;
  const gaps = `${counted(deadLetters, 'fact')} could not be projected: see \`atlas dead-letters\`.`;
  show({ view, messages, deadLetters, durationMs }, () => [
    `${colours.green('Rebuilt')} ${printable(view)} from a log of ${log} in ${(durationMs / 1000).toFixed(1)} s.`,
    ...(deadLetters > 0 ? [colours.red(gaps)] : []),
  ]);
}
