import { rules } from '../diagnostics/catalogue.js';
import type { SourceFile } from '../diagnostics/diagnostic.js';
import type { Findings } from '../diagnostics/findings.js';
import { quote } from '../diagnostics/wording.js';
import { Block } from '../load/block.js';
import { loadYaml } from '../load/load.js';
import { type Entry, isNull } from '../load/nodes.js';
import { readActor } from './actor.js';
import { readDeclarations } from './declarations.js';
import { SHAPES_FILE } from './language/files.js';
import { wordsOf } from './names.js';
import { UNKNOWN } from './shapes/inspect.js';
import { NOTHING_SHARED, ShapeTable, type SharedShapes } from './shapes/table.js';

const MISPLACED = { capability: 'A capability goes in a file whose name does not end in `.shapes.yaml`.' };

const SUFFIX = /\.shapes\.ya?ml$/i;

/** Also true of one that lacks the suffix, so that its shapes are not reported as unknown wherever they are used. */
export function isShapesFile({ path, text }: SourceFile): boolean {
  if (SUFFIX.test(path)) return true;
  if (/^[ '"\uFEFF]{0,8}capability\b/m.test(text)) return false;
  const keys = text.match(/^\w+(?=:)/gm) ?? [];
  return keys.some((key) => key !== 'fixtures') && keys.every((key) => Object.hasOwn(SHAPES_FILE, key));
}

function readShapesFiles(findings: Findings, files: readonly SourceFile[]): SharedShapes {
  const declarations: (readonly Entry[])[] = [];
  const actors: Entry[] = [];
  const unread = new Set<string>();
  for (const file of files) {
    const root = loadYaml(findings, file);
    const at = { file, start: 0, end: 0 };
    if (!SUFFIX.test(file.path)) {
      const help = `If it only shares shapes, rename it to ${quote(file.path.replace(/ya?ml$/i, 'shapes.yaml'))}.`;
      findings.add(rules.missingKey.at(at, { key: 'capability', owner: 'this file', help }));
    }
    const block = new Block(findings, root, { owner: 'a shapes file', at, keys: SHAPES_FILE, misplaced: MISPLACED });
    const [shapes, actor] = [block.entry('shapes'), block.entry('actor')];
    declarations.push(readDeclarations(findings, shapes, 'shape', unread));
    if (actor) actors.push(actor);
    const whole = root && block.whole && (!shapes || shapes.value.kind === 'map' || isNull(shapes.value));
    if (!whole) for (const word of wordsOf(file.text)) unread.add(word);
  }
  const table = new ShapeTable(findings, { ...NOTHING_SHARED, unread });
  table.declare(declarations.flat());
  const actor = readActor(table, actors) ?? (unread.has('actor') ? table.scope(UNKNOWN) : undefined);
  return { named: table.named, places: table.places, unread, ...(actor && { actor }) };
}

export function readSharedShapes(findings: Findings, files: readonly SourceFile[]): SharedShapes {
  return (
    findings.within(() => readShapesFiles(findings, files)) ?? {
      ...NOTHING_SHARED,
      unread: new Set(files.flatMap(({ text }) => wordsOf(text))),
      actor: { shape: UNKNOWN, named: {} },
    }
  );
}
