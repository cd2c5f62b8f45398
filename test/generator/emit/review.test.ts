// People review generated/, so it must be small, and an edit must show in it as a few short lines.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { AnalysisCache, compile } from '../../../generator/compile.js';
import { emit } from '../../../generator/emit/index.js';
import { findSpecFiles, YAML_FILE } from '../../../generator/files/sources.js';
import { CHECKOUT, tempProject } from '../../support/project.js';
import { sourcesOf } from '../../support/specs.js';
import { libraryFiles } from './user-project.js';

const MOST_CHANGED_LINES = 40;
const LONGEST_LINE = 200;
/** Atlas 0.1.0 wrote 6,318 lines for the same specs. */
const LIBRARY_BUDGET = 3000;

const cache = new AnalysisCache();

/** The files that are committed, or nothing when the specs have an error. */
function committed(sources) {
  const { specs } = compile(sources, cache);
  const files = specs && emit(specs);
  files?.delete('spec.schema.json');
  return files;
}

const shop = findSpecFiles(CHECKOUT, YAML_FILE).map((path) => ({
  path,
  text: readFileSync(join(CHECKOUT, path), 'utf8'),
}));

const isBlock = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);

/** Where a spec declares fields, as paths in which `*` is any name. */
const PLACES = {
  record: 'owns.*.record',
  input: 'commands.*.input',
  'query input': 'queries.*.input',
  output: 'commands.*.output',
  'query output': 'queries.*.output',
  fact: 'emits.*',
  row: 'views.*.row',
  'named shape': 'shapes.*',
};

function pathsIn(value, [step, ...rest]: string[]): string[][] {
  if (!isBlock(value)) return [];
  if (step === undefined) return '$type' in value ? pathsIn(value, ['$type']) : [[]];
  return (step === '*' ? Object.keys(value) : [step]).flatMap((key) =>
    pathsIn(value[key], rest).map((path) => [key, ...path]),
  );
}

type Edit = [kind: string, name: string, shape: unknown];

function editsOf(fields: object): Edit[] {
  return [
    ['add', 'remark?', 'string(1..77)'],
    ['add', 'remark', 'instant | null'],
    ['add', 'remark?', 'enum(low | high)'],
    ['add', 'remark', { $type: 'int(0..9)', $default: 0 }],
    ...Object.entries(fields).flatMap(([name, shape]): Edit[] => [
      ['remove', name, undefined],
      ['change', name, typeof shape === 'string' && /^int/.test(shape) ? 'int(0..999999999)' : 'string(1..77)'],
    ]),
  ];
}

function* editedShops() {
  for (const source of shop) {
    const spec = JSON.stringify(parse(source.text, { merge: true }));
    const edited = (path: string[], name: string, shape: unknown) => {
      const copy = JSON.parse(spec);
      path.reduce((block, key) => block[key], copy)[name] = shape;
      return shop.map((other) => (other === source ? { ...source, text: stringify(copy) } : other));
    };
    for (const [place, pattern] of Object.entries(PLACES)) {
      for (const path of pathsIn(JSON.parse(spec), pattern.split('.'))) {
        for (const [kind, name, shape] of editsOf(path.reduce((block, key) => block[key], JSON.parse(spec)))) {
          const title = `${source.path} ${path.join('.')}.${name}: ${JSON.stringify(shape)}`;
          yield { kind, place, title, sources: edited(path, name, shape) };
        }
      }
    }
  }
}

/** For each edit that the specs allow, the lines that git shows as added or removed, by file and in all. */
function measure(candidates) {
  const before = committed(shop);
  const project = tempProject();
  const edits = [];
  for (const { sources, ...edit } of candidates) {
    const after = committed(sources);
    if (!after) continue;
    expect([...after.keys()]).toEqual([...before.keys()]);
    for (const [path, text] of after) {
      if (text === before.get(path)) continue;
      project.write({ [`a/${edits.length}/${path}`]: before.get(path), [`b/${edits.length}/${path}`]: text });
    }
    edits.push({ ...edit, lines: 0, files: {} });
  }
  const { stdout } = spawnSync('git', ['diff', '--no-index', '--numstat', 'a', 'b'], { cwd: project.root });
  for (const [, added, removed, at, path] of String(stdout).matchAll(/^(\d+)\t(\d+)\t\{a => b\}\/(\d+)\/(.*)/gm)) {
    edits[at].files[path] = Number(added) + Number(removed);
    edits[at].lines += edits[at].files[path];
  }
  return edits;
}

// Most removals are refused, because an example gives the field. But each addition, read backwards, is one.
test(`no edit of one field of the shop changes more than ${MOST_CHANGED_LINES} lines`, () => {
  const edits = measure(editedShops());
  expect(edits.filter(({ lines }) => lines > MOST_CHANGED_LINES)).toEqual([]);
  const shown = edits.filter(({ lines }) => lines > 0);
  expect(shown.length).toBeGreaterThan(200);
  expect(new Set(shown.map(({ place }) => place))).toEqual(new Set(Object.keys(PLACES)));
  expect(new Set(shown.map(({ kind }) => kind))).toEqual(new Set(['add', 'remove', 'change']));
});

test('a new bound on a shared shape shows at each field in the contracts, and barely anywhere else', () => {
  const sources = shop.map((file) => ({ ...file, text: file.text.replace('Id: string(1..64)', 'Id: string(1..77)') }));
  const [{ files }] = measure([{ sources }]);
  expect(files['orders/validators.ts']).toBe(2);
  const elsewhere = Object.keys(files).filter((path) => !path.endsWith('contract.yaml'));
  expect(elsewhere.reduce((sum, path) => sum + files[path], 0)).toBeLessThanOrEqual(MOST_CHANGED_LINES);
});

const library = sourcesOf(libraryFiles()).filter(({ path }) => YAML_FILE.test(path));

test('no line is so long that a change could hide in it', () => {
  const lines = [shop, library].flatMap((sources) => [...committed(sources).values()].join('').split('\n'));
  expect(lines.filter(({ length }) => length > LONGEST_LINE)).toEqual([]);
});

test('the output for the library stays within its budget', () => {
  expect([...committed(library).values()].join('').split('\n').length).toBeLessThanOrEqual(LIBRARY_BUDGET);
});
