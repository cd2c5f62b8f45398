// A backlog over records that together are larger than the heap.
import { figure, names, newDatabase, peakMegabytes, printTable, seconds, spawnHost, sql, verify } from '../measure.js';
import { accepted, CALLER, fillTable, openAtlas } from '../project.js';

const RECORD_BYTES = 600_000;
const HEAP_MB = 256;

/** In a process of its own. */
export async function clear(url: string) {
  const runtime = await openAtlas(url, ['documents']);
  const took = await seconds(runtime.drain);
  await runtime.stop();
  return { took, megabytes: peakMegabytes() };
}

export async function heap(serverUrl: string) {
  const [url, records] = [await newDatabase(serverUrl), 1000];
  const runtime = await openAtlas(url, ['documents']);
  await fillTable(url, 'documents', 'd', records, `jsonb_build_object('text', repeat('x', ${RECORD_BYTES}))`);
  accepted(await runtime.dispatch('Open', { documents: names('d', 0, records) }, { actor: CALLER }));
  await runtime.stop();
  const host = spawnHost(new URL(import.meta.url), [`--max-old-space-size=${HEAP_MB}`]);
  const { took, megabytes } = await host.call('clear', url);
  await host.end();
  const [{ sum }] = await sql(url, `SELECT sum((value -> 'length')::int) FROM atlas.lengths`);
  verify('the lengths', sum, records * RECORD_BYTES);
  printTable(
    'Large records',
    ['Records', 'Heap', 'Cleared in', 'Peak memory'],
    [
      [
        `${figure(records)} of ${RECORD_BYTES / 1000} KB`,
        `${HEAP_MB} MB`,
        `${figure(took)} s`,
        `${figure(megabytes)} MB`,
      ],
    ],
  );
}
