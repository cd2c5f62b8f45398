// A query's `answer:`, which is followed side by side with its `output`.
import {
  type Answer,
  type Field,
  holds,
  type Misfit,
  misfits,
  type Path,
  type ResolvedShape,
  resolve,
  type ScopedShape,
  type Shape,
} from '../../runtime/spec-entry.js';
import { rules } from '../diagnostics/catalogue.js';
import type { Span, Wording } from '../diagnostics/diagnostic.js';
import { SPEC_LIMITS } from '../diagnostics/limits.js';
import { declaredHere, listOf, quote, suggestion } from '../diagnostics/wording.js';
import { entryOf, type MapNode, textOf, type YamlNode } from '../load/nodes.js';
import { readEntries, wrongValue } from '../load/readers.js';
import { type PathType, typeOfPath } from './reads/path-type.js';
import { type PathScope, readPath, startOf } from './reads/paths.js';
import { entryShape, isUnknown, locate, spell } from './shapes/inspect.js';
import { checkValue } from './values.js';

/** One place in the output. */
interface Target {
  readonly output: ScopedShape;
  readonly segments: readonly string[];
  /** With the `sensitive` mark of anything around it. */
  readonly shape: ResolvedShape;
  /** Whether it is a field that may be left out. */
  readonly isOptional: boolean;
}

function nameOf({ segments }: Target, inner = ''): string {
  return quote(['output', ...segments, ...(inner ? [inner] : [])].join('.'));
}

/** The shapes at the end of steps that have no `*`. What lies inside a sensitive value is sensitive too. */
function shapesAt(start: ScopedShape, steps: Path): ResolvedShape[] {
  const way = Array.from({ length: steps.length + 1 }, (_, count) => typeOfPath(start, steps.slice(0, count)));
  const end = way.at(-1) as (typeof way)[number];
  if ('step' in end) return [];
  const sensitive = (way as PathType[]).some(({ shapes }) => shapes.some((shape) => shape.sensitive));
  return end.shapes.map((shape) => ({ ...shape, nullable: end.nullable, sensitive }));
}

/** Every shape that a path's value may have. After a `*` that is one flat list, with a null for whatever was absent. */
function shapesOfPath(start: ScopedShape, steps: Path): ResolvedShape[] {
  const star = steps.indexOf('*');
  if (star < 0) return shapesAt(start, steps);
  const { named } = start;
  return shapesAt(start, steps.slice(0, star)).flatMap((holder) => {
    const entry = entryShape(holder);
    const inner = entry ? shapesOfPath({ shape: entry, named }, steps.slice(star + 1)) : [];
    return inner.map((shape): ResolvedShape => {
      const flat = shape.kind === 'list' ? resolve(shape.item, named) : shape;
      const item: Shape = {
        ...flat,
        nullable: flat.nullable || shape.nullable,
        sensitive: flat.sensitive || shape.sensitive || holder.sensitive,
      };
      return { kind: 'list', item, nullable: holder.nullable };
    });
  });
}

function misfitWords(
  { problem, path, message, producer }: Misfit,
  source: Path,
  target: Target,
  mayFindNone: boolean,
): Wording {
  // A path with `*` already names each item of its list.
  const inner = source.includes('*') ? path.replace(/^\*\.?/, '') : path;
  const [from, to] = [quote([...source, ...(inner ? [inner] : [])].join('.')), nameOf(target, path)];
  const otherwise = 'or write the query as a function in the module.';
  switch (problem) {
    case 'sensitive-dropped':
      return {
        message: `${from} ${producer?.sensitive ? 'is' : 'holds something'} sensitive, but ${to} is not marked so`,
        help: 'If the caller may see it, put `sensitive` before its shape in `output`. If not, leave it out of `output`.',
      };
    case 'missing':
      return { message: `${to} is required, but there is no ${from}`, help: `Remove it from \`output\`, ${otherwise}` };
    case 'nullable':
    case 'optional':
      return {
        message: `${from} may be ${problem === 'nullable' ? 'null' : 'absent'}, but ${to} may not`,
        help: `Allow that in \`output\`${mayFindNone && !path ? ', guard the read with `or`' : ''}, ${otherwise}`,
      };
    default:
      return {
        message: `for ${to}, ${from} ${message}`,
        help: `Declare it there as ${producer ? quote(spell(producer)) : 'it is read'}, ${otherwise}`,
      };
  }
}

function readSource(scope: PathScope, node: YamlNode, target: Target): Answer | undefined {
  const typed = readPath(scope, node, 'a part of `answer`');
  if (!typed) return undefined;
  const { path, named } = typed;
  const wanted = { shape: target.shape, named: target.output.named };
  const optional = target.isOptional && !target.shape.nullable && target.shape.kind !== 'json';
  const [start, steps] = startOf(scope, path);
  const given = shapesOfPath(start, steps).map((shape) => {
    return { shape: optional ? { ...shape, nullable: false } : shape, named };
  });
  const found = given.flatMap((one) => misfits(one, wanted, 'drop')).slice(0, SPEC_LIMITS.mistakes);
  if (found.length > 0 && [wanted, ...given].some((side) => holds(side, isUnknown))) return undefined;
  for (const misfit of found) {
    const related = declaredHere(locate(target.output, [...target.segments, ...misfit.segments]).at);
    scope.findings.once(
      `answer ${node.at.file.path} ${node.at.start} ${nameOf(target, misfit.path)}`,
      rules.answerMisfit.at(node.at, {
        ...misfitWords(misfit, path, target, path[0] === 'state' && start.shape.nullable === true),
        related,
      }),
    );
  }
  return { path, ...(optional && { optional }) };
}

function readFields(scope: PathScope, node: MapNode, at: Span, target: Target, fields: readonly Field[]): Answer {
  const { findings } = scope;
  const { output, segments, shape: outer } = target;
  const places = new Map(
    fields.map(({ name, shape: declared, optional }): [string, Target] => {
      const shape = { ...resolve(declared, output.named), ...(outer.sensitive && { sensitive: true }) };
      const isOptional = optional === true || shape.default !== undefined;
      return [name, { output, segments: [...segments, name], shape, isOptional }];
    }),
  );
  const entries = readEntries(findings, node, '`answer`');
  const unfilled = [...places.keys()].filter((name) => !entries.some(({ key }) => key === name));
  const strays = entries.filter(({ key }) => !places.has(key));
  for (const { key, at } of strays) {
    const help = suggestion(key, unfilled, 'Declare it there, or remove it here.');
    findings.report(rules.answerMisfit, at, { message: `${nameOf(target)} has no field ${quote(key)}`, help });
  }
  // A misspelt field is both unknown and missing, and is one mistake.
  const missing = strays.length > 0 ? [] : unfilled.filter((name) => !places.get(name)?.isOptional);
  if (missing.length > 0)
    findings.report(rules.answerMisfit, at, {
      message: `${nameOf(target)} requires ${listOf(missing)}, which \`answer\` does not give`,
      help: 'Give a path for each required field.',
    });
  return {
    fields: entries.flatMap(({ key, at, value }) => {
      const place = places.get(key);
      const part = place && readPart(scope, value, at, place);
      return part ? [[key, part] as const] : [];
    }),
  };
}

function readPart(scope: PathScope, node: YamlNode, at: Span, target: Target): Answer | undefined {
  const { findings } = scope;
  const { shape, output } = target;
  if (isUnknown(shape)) return undefined;
  if (node.kind === 'map' && shape.kind === 'object') return readFields(scope, node, at, target, shape.fields);
  if (textOf(node) !== undefined) return readSource(scope, node, target);
  const fixed = node.kind === 'map' && node.entries.length === 1 ? entryOf(node, 'const')?.value : node;
  if (fixed?.kind === 'scalar') {
    checkValue(findings, fixed, { shape, named: output.named }, { label: target.segments.at(-1) ?? 'answer', at });
    return { const: fixed.value };
  }
  const help =
    shape.kind === 'list'
      ? 'Give a path to the list, such as `state.page.items`. Its items are cut down to the fields that `output` declares.'
      : 'Fields are given one by one only where `output` has an object.';
  return wrongValue(findings, node, `the answer for ${nameOf(target)}`, 'a path or a fixed value', help);
}

/** After a mistake it still gives an answer, so that nobody asks the module for the query's function. */
export function readAnswer(scope: PathScope, node: YamlNode, at: Span, output: ScopedShape): Answer {
  const target = { output, segments: [], shape: resolve(output.shape, output.named), isOptional: false };
  return readPart(scope, node, at, target) ?? { const: null };
}
