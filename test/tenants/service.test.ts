// Tenants over HTTP and on the command line.
import { Readable } from 'node:stream';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { run } from '../../generator/cli/program.js';
import { httpClient } from '../../runtime/client/index.js';
import { firstChoice } from '../../runtime/tenants/directory.js';
import { bearer, gate, post } from '../runtime/http/support.js';
import { freshSchema, SECRET, sign, startServer } from '../service/support.js';
import { codeBlocks } from '../support/docs.js';
import { describePostgres, sql, tool } from '../support/postgres.js';
import { CHECKOUT, runAtlas, startAtlas } from '../support/project.js';
import { sample, succeeds, tenantsProject } from './support.js';

let project;
beforeAll(async () => {
  project = await tenantsProject(({ read, write }) => {
    const path = 'specs/notices.decide.ts';
    write({ [path]: read(path).replace("'latest', input", "'latest', input.text === 'poison' ? {} : input") });
  });
});
afterAll(() => project.remove());

test('a client keeps the tenant of a call through its retries', async () => {
  const [sent, tenants] = [[], ['acme', 'globex']];
  const fetch = (_url, { headers }) =>
    new Response('', { status: sent.push(headers.get('atlas-tenant')) === 1 ? 503 : 200 });
  await httpClient({ baseUrl: '/', fetch, tenant: () => tenants.shift(), retry: { maxMs: 0 } }).dispatch('Do', {});
  expect(sent).toEqual(['acme', 'acme']);
});

describePostgres('on PostgreSQL', () => {
  async function deployed(more = {}) {
    const env = { ...freshSchema(), ATLAS_JWT_SECRET: SECRET, ...more };
    const atlas = (...words: string[]) => runAtlas(words, { cwd: project.root, env });
    await succeeds(atlas('migrate'));
    const found = (tenant: string, name = 'A') =>
      succeeds(atlas('dispatch', 'Found', JSON.stringify({ name }), '--as', 'ada', '--tenant', tenant));
    return { env, atlas, found };
  }

  test("the docs' commands found, fill, export and erase a tenant", async () => {
    const { atlas, env } = await deployed({ ATLAS_PARTITIONS: '3' });
    expect(
      await sql('SELECT FROM pg_namespace WHERE starts_with(nspname, $1)', [`${env.ATLAS_SCHEMA}$p`]),
    ).toHaveLength(2);
    const printed = [''];
    for (const line of ['founding', 'joining', 'leaving'].flatMap((title) => sample(title).trim().split('\n'))) {
      const typed = line.replace('<id>', /"invitationId": "(.*)"/.exec(printed.at(-1))?.[1]).replace(/ > .*/, '');
      printed.push(
        await succeeds(
          atlas(
            ...typed
              .match(/'.*?'|\S+/g)
              .slice(2)
              .map((word) => word.replaceAll("'", '')),
          ),
        ),
      );
    }
    expect(printed.slice(-3)).toEqual(['acme\n', sample('acme.jsonl'), 'Erased acme.\n']);
    expect((await atlas('tenants', '--json')).stdout).toBe('[]\n');
    expect((await atlas('dispatch', 'Found', '{"name":"A"}', '--as', 'ada', '--tenant', 'acme')).stdout).toMatch(
      /^Refused forbidden: .*the tenant was erased, and its name cannot be used again\n$/,
    );
    expect((await atlas('tenants', 'erase', 'acme', '--confirm', 'acme')).code).toBe(0);
  });

  test('a backup needs the partitions, and the documented one has them', async () => {
    const { atlas, found, env } = await deployed({ ATLAS_PARTITIONS: '3' });
    const schema = env.ATLAS_SCHEMA;
    const tenant = ['a', 'b', 'c', 'd', 'e', 'f'].find((name) => firstChoice(name, 3) === 1);
    await found(tenant);
    const documented = (title: string) =>
      codeBlocks('docs/runtime.md')
        .find((block) => block.title === title)
        .code.replace(/atlas(?!\$tenants)/g, schema);
    const dump = await tool('pg_dump', ['--schema', /'(.*)'/.exec(documented('backup'))[1], env.DATABASE_URL]);
    const drop = (...names: string[]) => sql(`DROP SCHEMA ${names.map((name) => `"${schema}${name}"`)} CASCADE`);
    await drop('');
    expect((await atlas('migrate')).stderr).toContain(`"${schema}$p1" holds tenants that "${schema}" does not know`);
    await drop('', '$p1', '$p2');
    await tool('psql', ['-Xq', '--set=ON_ERROR_STOP=1', env.DATABASE_URL], dump);
    expect(await succeeds(atlas('tenants', 'export', tenant))).toContain('staff/ada');

    await drop('$p1', '$p2');
    for (const command of ['migrate', 'status']) {
      const { code, stderr } = await atlas(command);
      expect(stderr).toContain(`missing or empty: "${schema}$p1" (1 tenant). Restore all schemas`);
      expect([code, stderr]).toEqual([1, expect.not.stringMatching(/\n +at /)]);
    }
    await sql(documented('lost partition'));
    await succeeds(atlas('migrate'));
    await expect(found(tenant)).rejects.toThrow('forbidden');
    await succeeds(atlas('tenants', 'erase', tenant, '--confirm', tenant));
  });

  test('slips are named, and erase nothing', async () => {
    const { atlas, found, env } = await deployed();
    await found('acme');
    for (const [words, code, message] of [
      ['dispatch Invite {"role":"admin"} --as ada', 1, /tenant-required.*\n.*--tenant acme/],
      ['dispatch Invite {"role":"admin"} --as bob:admin --tenant acme', 1, /not a member.*\n.*records of staff/],
      ['tenants erase acme', 2, /nothing was erased.*for good/],
      ['tenants erase acme --confirm globex', 2, /names another tenant/],
      ['tenants erase Acme --confirm Acme', 1, /no tenant called Acme.*\n.*Did you mean acme/],
      ['tenants export a/b', 2, /not the name of a tenant/],
      ['tenants export acme --after nowhere', 2, /not the `place`/],
      ['tenants export acme --after $log/x', 2, /not the `place`/],
      ['tenants exprot acme', 2, /exprot|too many/],
      ['dead-letters discard some-id --tenant acme', 2, /goes with --all/],
    ] as const)
      expect(await atlas(...words.split(' ')), words).toMatchObject({ code, output: expect.stringMatching(message) });
    expect((await atlas('tenants', 'list')).stdout).toBe('acme\n');
    const partitioned = await runAtlas(['status'], { cwd: project.root, env: { ...env, ATLAS_PARTITIONS: '8x' } });
    expect(partitioned).toMatchObject({ code: 2, stderr: expect.stringContaining('from 1 to 256') });
    const shop = { cwd: CHECKOUT, env: freshSchema() };
    expect(await runAtlas(['tenants'], shop)).toMatchObject({ code: 2, stderr: expect.stringContaining('`tenancy:`') });
  });

  test('an export waits for its reader, and goes on from where it was interrupted', async () => {
    const { atlas, found, env } = await deployed();
    await found('acme');
    const server = await startServer(project.root, env);
    const client = httpClient({ baseUrl: server.url, token: await sign({ sub: 'ada' }), tenant: 'acme' });
    const title = 'x'.repeat(200);
    for (let from = 0; from < 600; from += 50)
      await Promise.all(
        Array.from({ length: 50 }, (_, at) => client.dispatch('AddTodo', { todoId: `it's ${from + at}`, title })),
      );
    const whole = (await succeeds(atlas('tenants', 'export', 'acme'))).split('\n');
    expect(whole).toHaveLength(604);

    const [asked, interruption] = [gate<() => void>(), new AbortController()];
    let [first, stderr] = ['', ''];
    const finished = run(['tenants', 'export', 'acme'], {
      cwd: project.root,
      env,
      stdin: Readable.from([]),
      stdout: {
        write(text, done) {
          if (first) done();
          else asked.open(done);
          first += text;
        },
      },
      stderr: { write: (text) => (stderr += text) },
      interruption: () => interruption.signal,
    });
    const take = await asked.opened;
    // A whole export fits into this time, so one that did not wait would have gone on.
    await succeeds(atlas('tenants', 'export', 'acme'));
    interruption.abort();
    take();
    expect(await finished).toBe(1);
    const lines = first.trim().split('\n');
    expect(lines.length).toBeLessThan(300);
    const { place } = JSON.parse(lines.at(-1));
    expect(stderr).toContain(`--after '${place.replace("'", "'\\''")}'`);
    const rest = (await succeeds(atlas('tenants', 'export', 'acme', '--after', place))).split('\n');
    expect([...lines, ...rest.slice(0, -2)]).toEqual(whole.slice(0, -2));
    expect(JSON.parse(rest.at(-2))).toEqual({ kind: 'end', tenant: 'acme', entries: 602 - lines.length, after: place });
  });

  test('dead letters and traces name their tenant, and --tenant confines --all', async () => {
    const { atlas } = await deployed();
    const announce = async (to: string) =>
      JSON.parse(
        await succeeds(
          atlas('dispatch', 'Announce', JSON.stringify({ to, text: 'poison' }), '--as', 'system', '--drain', '--json'),
        ),
      );
    const [{ id }] = [await announce('acme'), await announce('globex')];
    expect(await succeeds(atlas('trace', id))).toMatch(
      /^command Announce \(.*\n.*command ShowNotice for acme dead-letter/,
    );
    const listed = await succeeds(atlas('dead-letters', '--tenant', 'globex'));
    expect(listed).toMatch(/Tenant.*\n.* globex +ShowNotice/);
    expect(listed).not.toContain('acme');
    await succeeds(atlas('dead-letters', 'discard', '--all', '--tenant', 'globex'));
    expect(JSON.parse(await succeeds(atlas('dead-letters', '--json')))).toMatchObject([{ tenant: 'acme' }]);
  });

  test('the header chooses the tenant, also from a page of another origin', async () => {
    const { env, found } = await deployed();
    await found('acme');
    const origin = 'https://app.example';
    const { url } = await startServer(project.root, env, '--cors', origin);
    const token = await sign({ sub: 'ada' });
    const invite = (headers: object) =>
      post(`${url}/commands/Invite`, { role: 'member' }, { ...bearer(token), origin, ...headers });
    expect(await invite({ 'atlas-tenant': 'acme' })).toMatchObject({
      status: 200,
      headers: { vary: 'Atlas-Tenant, Origin', 'access-control-allow-origin': origin },
    });
    for (const headers of [{}, { 'atlas-tenant': '' }, { 'atlas-tenant': 'acme, globex' }])
      expect((await invite(headers)).body).toMatchObject({
        status: 400,
        code: 'tenant-required',
        detail: expect.stringContaining('Atlas-Tenant'),
      });
    const preflight = await fetch(`${url}/commands/Invite`, {
      method: 'OPTIONS',
      headers: { origin, 'access-control-request-headers': 'atlas-tenant' },
    });
    expect(preflight.headers.get('access-control-allow-headers')).toBe('atlas-tenant');

    const client = httpClient({ baseUrl: url, token, tenant: 'acme' });
    const outcomes = [undefined, 'globex', 'Müller 東'].map((tenant) =>
      client.dispatch('Invite', { role: 'member' }, { tenant }),
    );
    expect(await Promise.all(outcomes)).toMatchObject([
      { ok: true },
      { code: 'forbidden' },
      { code: 'tenant-required' },
    ]);
  });
});

test('atlas dev shows the tenant of what it traces', async () => {
  const dev = startAtlas(['dev', '--port', '0'], { cwd: project.root, env: { PATH: process.env.PATH } });
  try {
    const [url] = await dev.until(/http:\/\/127\.0\.0\.1:\d+/);
    await post(`${url}/commands/Found`, { name: 'Acme' }, { ...bearer('ada'), 'atlas-tenant': 'acme' });
    await vi.waitFor(() => expect(dev.printed.output).toContain('command Found for acme accepted'), 20_000);
  } finally {
    await dev.stop();
  }
});
