import { utimesSync } from 'node:fs';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { describePostgres, sql } from '../support/postgres.js';
import { runAtlas, startAtlas } from '../support/project.js';
import { freshSchema, NOTES_FILES, notesProject } from './support.js';

let project;
let env;
beforeAll(async () => {
  project = await notesProject();
});
afterAll(() => project.remove());

const atlas = (...commandLine: string[]) => runAtlas(commandLine, { cwd: project.root, env });
const json = async (...commandLine: string[]) => JSON.parse((await atlas(...commandLine, '--json')).stdout);
const note = (noteId: string, text: string) => ['dispatch', 'AddNote', JSON.stringify({ noteId, text }), '--as', 'ada'];
const steady = (text: string) =>
  text.replace(/[\da-f]{8}-[\da-f-]{27}/g, '<id>').replace(/\d{4}-\d\d-\d\d \d\d:\d\d:\d\dZ/g, '<time>');

test('on the embedded database it says so, delivers, and keeps the data', async () => {
  env = {};
  expect(await atlas(...note('n1', 'poison'))).toMatchObject({ code: 0, stderr: expect.stringContaining('embedded') });
  expect(await json('status')).toMatchObject({ deadLetters: 1 });
  expect((await atlas('migrate', '--embedded')).stdout).toMatch(/^Ready/);
});

describePostgres('on PostgreSQL', () => {
  beforeEach(async () => {
    env = freshSchema();
    await atlas('migrate');
  });

  test('dispatch and query print the outcome', async () => {
    const first = await atlas(...note('n1', 'hi'), '--id', 'k1');
    expect(steady(first.output)).toBe('Accepted <id>\n{\n  "length": 2\n}\n');
    expect(await atlas(...note('n1', 'hi'), '--id', 'k1')).toEqual(first);
    expect(await atlas(...note('n1', 'hi'))).toMatchObject({
      code: 1,
      output: 'Refused note-exists {"noteId":"n1"}\n',
    });
    expect(await json(...note('n1', 'hi'))).toMatchObject({ ok: false, code: 'note-exists' });
    const whoIs = async (...as: string[]) => JSON.parse((await atlas('query', 'WhoAmI', ...as)).stdout).actor;
    expect(await whoIs()).toBeNull();
    expect(await whoIs('--as', 'grace:admin,staff')).toEqual({ id: 'grace', roles: ['admin', 'staff'] });
    expect(await whoIs('--actor', '{"id":"a:b","tenant":"t"}')).toEqual({ id: 'a:b', roles: [], tenant: 't' });
    expect((await atlas('dispatch', 'Sweep', '--as', 'system')).code).toBe(0);
  });

  test('the input may come from a file or standard input', async () => {
    project.write({ 'note.json': '\uFEFF{"noteId":"n1",\r\n"text":"é"}\r\n' });
    expect(await json('dispatch', 'AddNote', '@note.json', '--as', 'ada')).toMatchObject({ result: { length: 1 } });
    expect((await atlas('dispatch', 'AddNote', '--input', '{"noteId":"n3","text":"hi"}', '--as', 'a')).code).toBe(0);
    const stdin = '{"noteId":"n2","text":"hi"}';
    expect((await runAtlas(['dispatch', 'AddNote', '-', '--as', 'a'], { cwd: project.root, env, stdin })).code).toBe(0);
  });

  test.each([
    ['{\r\n  "noteId": "n1",\r\n}', 2, 'bad.json is not valid JSON at line 2, column 17: no comma may come before }'],
    [Buffer.from('\uFEFF{}', 'utf16le'), 2, 'bad.json is not UTF-8'],
    ['{"noteId":"n1","text":"","extra":9007199254740993}', 1, 'invalid-input: extra is too large'],
  ])('a bad file is explained: %#', async (content, code, message) => {
    project.write({ 'bad.json': content });
    const result = await atlas('dispatch', 'AddNote', '@bad.json', '--as', 'ada');
    expect(result).toMatchObject({ code, output: expect.stringContaining(message) });
  });

  test.each([
    [['dispatch', 'AddNot'], 1, /Did you mean AddNote\?/],
    [['dispatch', 'AddNote'], 1, /needs a signed-in actor\nhelp: Say who asks/],
    [['dispatch', 'Sweep'], 1, /Add --as system/],
    [note('n1', 'crash'), 1, /decide-failed.*the inner workings/],
    [
      ['dispatch', 'AddNote', '{noteId:n1}'],
      2,
      /not valid JSON at line 1, column 2: expected a name in double quotes\nhelp: .*single quotes/,
    ],
    [['dispatch', 'AddNote', '@nothing.json'], 2, /no such file.*nothing\.json/],
    [['dispatch', 'Ping', '--as', '{ada'], 2, /does not name an actor.*line 1, column 2/],
    [['dispatch', 'AddNote', '{"extra":[9007199254740993]}', '--as', 'a'], 1, /invalid-input: extra\[0\] is too large/],
    [['query', 'WhoAmI', '--as', '{"id":"a","tenant":1e400}'], 1, /invalid-input: actor.tenant is too large/],
    [['dispatch', 'Ping', '{}', '--input', '{}'], 2, /given twice/],
    [['rebuild', 'text'], 2, /Did you mean texts\?/],
    [['dead-letters', 'discard', '--all', '--limit', '1'], 2, /--limit is for listing/],
    [['dead-letters', 'discard'], 2, /either the ids of letters or --all/],
  ])('%j explains itself', async (commandLine, code, message) => {
    expect(await atlas(...commandLine)).toMatchObject({ code, output: expect.stringMatching(message) });
  });

  test('only migrate creates anything', async () => {
    env = freshSchema();
    for (const commandLine of [
      ['status'],
      ['trace', 'x'],
      ['dead-letters'],
      ['query', 'WhoAmI'],
      ['dispatch', 'Ping'],
      ['rebuild', 'texts'],
    ])
      expect(await atlas(...commandLine)).toMatchObject({ code: 1, output: expect.stringContaining('atlas migrate') });
    expect(await sql('SELECT FROM pg_namespace WHERE nspname = $1', [env.ATLAS_SCHEMA])).toEqual([]);
    expect((await atlas('migrate')).output).toMatch(/^Ready: 2 collections and 1 view on PostgreSQL at /);
    expect((await atlas('status')).code).toBe(0);
  });

  test('from a release that is not deployed, they deploy nothing and point to the one that is', async () => {
    const next = await notesProject({
      'specs/audit.yaml': NOTES_FILES['specs/audit.yaml'].replace('string }', 'string, by?: string }'),
    });
    onTestFinished(() => next.remove());
    for (const commandLine of [
      ['status'],
      ['dead-letters'],
      ['query', 'WhoAmI'],
      ['dispatch', 'Ping'],
      ['serve', '--no-migrate', '--port', '0'],
    ]) {
      const { code, output } = await runAtlas(commandLine, { cwd: next.root, env });
      expect([code, output]).toEqual([
        1,
        expect.stringMatching(/not been migrated for this release.*\nhelp: .*already deployed/),
      ]);
    }
    expect((await atlas('status')).code).toBe(0);
  });

  test('from a branch that differs only in a handler, they change nothing', async () => {
    const decide = NOTES_FILES['specs/notes.decide.ts'];
    const [commented, edited] = await Promise.all(
      [`// A remark.\n${decide}`, decide.replace('the inner workings', 'other workings')].map((text) =>
        notesProject({ 'specs/notes.decide.ts': text }),
      ),
    );
    onTestFinished(() => void [commented.remove(), edited.remove()]);
    const refused = await runAtlas(note('n1', 'hi'), { cwd: edited.root, env });
    expect(refused).toMatchObject({ code: 1, output: expect.stringContaining('not the one that is deployed') });
    expect(await sql(`SELECT FROM ${env.ATLAS_SCHEMA}.notes`)).toEqual([]);
    expect((await runAtlas(note('n1', 'hi'), { cwd: commented.root, env })).code).toBe(0);
  });

  test('a rebuild counts every fact that it could not project', async () => {
    const decide = NOTES_FILES['specs/notes.decide.ts'].replace(
      '({ fact }) => fact',
      '() => { throw new Error("no"); }',
    );
    const broken = await notesProject({ 'specs/notes.decide.ts': decide });
    onTestFinished(() => broken.remove());
    await atlas(...note('n1', 'poison'), '--drain');
    await runAtlas(['migrate'], { cwd: broken.root, env });
    // More older letters than one list holds by default.
    const letters = `${env.ATLAS_SCHEMA}."atlas$dead_letters"`;
    await sql(
      `INSERT INTO ${letters} SELECT (jsonb_populate_record(l, jsonb_build_object('key', n))).* FROM ${letters} l, generate_series(1, 1000) n WHERE value ->> 'kind' = 'reaction'`,
    );
    const { code, stdout } = await runAtlas(['rebuild', 'texts', '--json'], { cwd: broken.root, env });
    expect([code, JSON.parse(stdout).deadLetters]).toEqual([1, 1]);
  });

  test('a dead letter is counted, traced, listed, retried and discarded', async () => {
    const { id } = await json(...note('n1', 'poison'));
    expect((await atlas('status')).output).toMatchInlineSnapshot(`
      "Kind      Name   Lag
      consumer  audit    1
      consumer  notes    0
      view      texts    1

      Timers  Tasks  Dead letters
           0      0             0
      "
    `);
    await atlas(...note('n2', 'poison'), '--drain');
    expect(steady((await atlas('trace', id)).output)).toMatchInlineSnapshot(`
      "command AddNote (notes, <time>)
      └─ fact NoteAdded (notes, <time>)  {"text":"poison","noteId":"n1"}
         └─ dead letter <id> in audit: decide-failed
      "
    `);
    expect(steady((await atlas('dead-letters', 'list', '--limit', '1')).output)).toMatchInlineSnapshot(`
      "Id                                    Failed at             Message    Handler
      <id>  <time>  NoteAdded  audit reaction
        decide-failed: NoteAdded threw: cannot \\u001b[2Jswallow it (trace <id>)

      Mend the cause, then \`atlas dead-letters retry <id>\`. \`discard <id>\` gives up on one.
      There are more: raise --limit to see them.
      "
    `);
    expect((await atlas('trace', 'k1')).stderr).toContain('there is no trace of "k1"');

    expect((await atlas('dead-letters', '--json', '--limit', '1')).stderr).toContain('There are more');
    const letters = await json('dead-letters');
    expect(letters.map(({ payload }) => payload.noteId).sort()).toEqual(['n1', 'n2']);
    const again = await atlas('dead-letters', 'retry', letters[0].id);
    expect(again).toMatchObject({ code: 1, output: expect.stringContaining('not delivered: decide-failed') });
    const discarded = await atlas('dead-letters', 'discard', letters[1].id);
    expect(discarded.output).toContain(
      `discarded\n  NoteAdded ${JSON.stringify(letters[1].payload)} for audit reaction`,
    );
    expect(await json('dead-letters', '--discarded')).toEqual([letters[1]]);
    expect((await atlas('dead-letters', 'discard', letters[1].id)).code).toBe(1);
    await atlas(...note('mended', 'yes'));
    expect(await atlas('dead-letters', 'retry', '--all')).toMatchObject({
      code: 0,
      output: `${letters[0].id}  retried\n`,
    });
    expect(await sql(`SELECT key FROM ${env.ATLAS_SCHEMA}.seen`)).toEqual([{ key: letters[0].payload.noteId }]);
    expect((await atlas('dead-letters')).output).toBe('There are no dead letters.\n');
  });

  test('a rebuild draws its progress on a terminal only', async () => {
    await atlas(...note('n1', 'hi'));
    const piped = await atlas('rebuild', 'texts');
    expect(piped).toMatchObject({
      stderr: '',
      stdout: expect.stringMatching(/^Rebuilt texts from a log of 1 message in/),
    });
    const { stderr } = await runAtlas(['rebuild', 'texts'], { cwd: project.root, env, tty: true });
    expect(stderr).toContain(`${'█'.repeat(24)} 100%`);
  });

  test('a changed spec is refused, and one that was only saved again is not', async () => {
    const save = (text: string) => {
      project.write({ 'specs/notes.yaml': text });
      utimesSync(project.path('specs/notes.yaml'), new Date(), new Date(Date.now() + 60_000));
    };
    save(NOTES_FILES['specs/notes.yaml'].replace('closed: 503', 'closed: 410'));
    const stale = expect.stringMatching(/generated\/ is out of date.*Run `atlas generate`/s);
    const start = (commandLine: string[], env: object) => startAtlas(commandLine, { cwd: project.root, env }).stop();
    const deploying = [['migrate'], ['serve', '--port', '0']];
    for (const commandLine of [...deploying, ['status'], ['dispatch', 'Ping'], ['rebuild', 'texts']])
      expect(await start(commandLine, env)).toMatchObject({ code: 1, stderr: stale });
    for (const commandLine of deploying)
      expect(await start([...commandLine, '--embedded'], {})).toMatchObject({ code: 1, stderr: stale });
    expect(await start(['status'], {})).toMatchObject({ code: 0, stderr: stale });
    save(NOTES_FILES['specs/notes.yaml']);
    expect((await atlas('migrate')).stderr).toBe('');
  });
});
