import { cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { type JWTPayload, SignJWT } from 'jose';
import { onTestFinished } from 'vitest';
import { NOTES_SHAPES, NOTES_SPEC } from '../runtime/http/notes.js';
import { freshName, postgresUrl } from '../support/postgres.js';
import { CHECKOUT, createProject, startAtlas } from '../support/project.js';

export const SECRET = 'a secret of more than thirty-two bytes';

export function sign(claims: JWTPayload, secret = SECRET, alg = 'HS256') {
  const exp = Math.floor(Date.now() / 1000) + 3600;
  return new SignJWT({ exp, ...claims }).setProtectedHeader({ alg }).sign(Buffer.from(secret));
}

/** The environment for an empty schema on the test server. */
export function freshSchema() {
  return { DATABASE_URL: postgresUrl, ATLAS_SCHEMA: freshName() };
}

/** `atlas serve` in this process, until the test ends. */
export async function startServer(cwd: string, env: Record<string, string>, ...options: string[]) {
  const atlas = startAtlas(['serve', '--port', '0', ...options], { cwd, env });
  onTestFinished(async () => void (await atlas.stop()));
  const [, url] = await atlas.until(/"message":"listening","url":"(.*?)"/);
  const logs = () => (atlas.printed.stdout.match(/.+/g) ?? []).map((line) => JSON.parse(line));
  return { ...atlas, url, logs };
}

/** With a reaction that fails on the text "poison", until there is a note called "mended". */
export const NOTES_FILES = {
  'specs/actor.shapes.yaml': NOTES_SHAPES,
  'specs/notes.yaml': NOTES_SPEC,
  'specs/notes.decide.ts': `export default {
  commands: {
    AddNote({ input: { noteId, text }, state, actor }, d) {
      if (text === 'crash') throw new Error('the inner workings');
      if (text === 'rude') return d.reject('rude');
      if (text === 'closed') return d.reject('closed');
      if (text === 'constructor') return d.reject('constructor');
      if (state.note) return d.reject('note-exists', { noteId });
      const write = [d.write('notes', noteId, { text, owner: actor.id })];
      return d.accept({ write, emit: [d.fact('NoteAdded', { noteId, text })], result: { length: text.length } });
    },
    Ping: (_, d) => d.accept({}),
    Purge: (_, d) => d.accept({}),
    Sweep: (_, d) => d.accept({}),
  },
  views: { texts: { NoteAdded: ({ fact }) => fact } },
  queries: { WhoAmI: ({ actor }, d) => d.answer({ actor }) },
};
`,
  'specs/audit.yaml': `capability: audit
owns:
  seen: { record: { text: string } }
reactions:
  NoteAdded:
    needs: { noteId: string, text: string }
    reads: { switch: { from: notes, key: { const: mended }, shape: { text: string } } }
    examples: [{ name: records it, fact: { noteId: n1, text: hi }, expect: { writes: [seen/n1] } }]
`,
  'specs/audit.decide.ts': `export default {
  reactions: {
    NoteAdded({ fact, state }, d) {
      if (fact.text === 'poison' && !state.switch) throw new Error('cannot \\u001b[2Jswallow it');
      return d.accept({ write: [d.write('seen', fact.noteId, { text: fact.text })] });
    },
  },
};
`,
};

/** The notes system, generated. The caller removes it. */
export async function notesProject(changed: Record<string, string> = {}) {
  const project = createProject({ ...NOTES_FILES, ...changed });
  const { code, output } = await project.atlas('generate');
  if (code !== 0) throw new Error(output);
  return project;
}

/** A copy of the shop, with the packages that the docs' samples import. The caller removes it. */
export function shopProject(files: Record<string, string> = {}) {
  const project = createProject(files);
  for (const folder of ['specs', 'generated'])
    cpSync(join(CHECKOUT, folder), project.path(folder), { recursive: true });
  for (const name of ['@hono', 'hono', 'express', 'jose'])
    symlinkSync(join(CHECKOUT, 'node_modules', name), project.path(`../node_modules/${name}`));
  return project;
}
