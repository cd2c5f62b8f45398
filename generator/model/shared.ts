import type { SourceFile } from '../diagnostics/diagnostic.js';
import type { Findings } from '../diagnostics/findings.js';
import { Block } from '../load/block.js';
import { loadYaml } from '../load/load.js';
import { type Entry, isNull } from '../load/nodes.js';
import { readActor } from './actor.js';
import { PASCAL, readDeclarations, wordsOf } from './names.js';
import { UNKNOWN } from './shapes/inspect.js';
import { NOTHING_SHARED, ShapeTable, type SharedShapes } from './shapes/table.js';

const KEYS = ['shapes', 'actor', 'fixtures'] as const;
const MISPLACED = { capability: 'A capability goes in a file whose name does not end in `.shapes.yaml`.' };

export function isShapesFile(path: string): boolean {
  return /\.shapes\.ya?ml$/.test(path);
}

export function readSharedShapes(findings: Findings, files: readonly SourceFile[]): SharedShapes {
  const declarations: (readonly Entry[])[] = [];
  const actors: Entry[] = [];
  const unread = new Set<string>();
  for (const file of files) {
    const root = loadYaml(findings, file);
    const at = { file, start: 0, end: 0 };
    const block = new Block(findings, root, { owner: 'a shapes file', at, keys: KEYS, misplaced: MISPLACED });
    const [shapes, actor] = [block.entry('shapes'), block.entry('actor')];
    declarations.push(readDeclarations(findings, shapes, 'shape', PASCAL));
    if (actor) actors.push(actor);
    const whole = root && block.whole && (!shapes || shapes.value.kind === 'map' || isNull(shapes.value));
    if (!whole) for (const word of wordsOf(file.text)) unread.add(word);
  }
  const table = new ShapeTable(findings, { ...NOTHING_SHARED, unread });
  table.declare(declarations.flat());
  const actor = readActor(table, actors) ?? (unread.has('actor') ? table.scope(UNKNOWN) : undefined);
  return { named: table.named, places: table.places, unread, ...(actor && { actor }) };
}
