import { closest } from '../../../runtime/spec-entry.js';
import type { Diagnostic, Span } from '../../diagnostics/diagnostic.js';
import { missingHandler, noDefaultExport, surplusHandler } from '../../diagnostics/rules/modules.js';
import { quote, suggestion } from '../../diagnostics/wording.js';
import type { Flow } from './flow.js';
import { type Module, spanOf } from './module.js';
import {
  type DecidingHandler,
  type FunctionPart,
  isEmpty,
  type ListPart,
  type ModuleOutline,
  type ObjectPart,
  type Outline,
  stubOf,
  upgradeStubs,
} from './outline.js';
import type { Node } from './syntax.js';
import type { Value } from './values.js';

export interface Match {
  readonly diagnostics: readonly Diagnostic[];
  /** What each command, reaction and query that was found may be. */
  readonly handlers: ReadonlyMap<DecidingHandler, readonly Value[]>;
}

type Mismatch =
  | { readonly kind: 'missing'; readonly part: Outline; readonly at: Span; readonly owner: ObjectPart }
  | { readonly kind: 'surplus'; readonly name: string; readonly at: Span; readonly owner: ObjectPart };

/** Compares a module's default export with what the spec asks of it. */
export function matchHandlers(flow: Flow, module: Module, { root, type }: ModuleOutline): Match {
  const diagnostics: Diagnostic[] = [];
  const handlers = new Map<DecidingHandler, readonly Value[]>();
  const mismatches: Mismatch[] = [];

  function matchObject(owner: ObjectPart, values: readonly Value[], at: Span): void {
    const { known, open } = flow.membersOf(values);
    const declared = new Set(owner.members.map(({ name }) => name));
    for (const [name, { key }] of known) {
      // A module of handlers may export its helpers as well.
      if (declared.has(name) || values[0]?.kind === 'namespace') continue;
      mismatches.push({ kind: 'surplus', name, at: spanOf(key), owner });
    }
    for (const part of owner.members) {
      const member = known.get(part.name);
      if (!member) {
        if (!open && !isEmpty(part)) mismatches.push({ kind: 'missing', part, at, owner });
      } else if (part.kind === 'object') matchObject(part, flow.valuesOf(member.value), spanOf(member.key));
      else if (part.kind === 'list') diagnostics.push(...matchList(part, flow.valuesOf(member.value), member.key));
      else matchFunction(part, flow.valuesOf(member.value), spanOf(member.key));
    }
  }

  function matchFunction(part: FunctionPart, values: readonly Value[], at: Span): void {
    if (values.length > 0 && values.every(({ kind }) => kind !== 'function' && kind !== 'unknown')) {
      diagnostics.push(missingHandler.at(at, { what: part.what, declared: part.at, stub: stubOf(part) }));
    } else if (part.handler) {
      handlers.set(part.handler, values);
    }
  }

  const exported = module.exports.get('default');
  const values = exported ? flow.valuesOf(exported) : [];
  const statement = exported?.parent?.type === 'ExportDefaultDeclaration' ? exported.parent : undefined;
  const start = (statement ?? exported)?.start ?? 0;
  const at = { file: module.file, start, end: statement ? start + 'export default'.length : (exported?.end ?? 0) };
  if (values.some(({ kind }) => /^(object|namespace|unknown)$/.test(kind))) matchObject(root, values, at);
  else if (!isEmpty(root)) diagnostics.push(noDefaultExport.at(at, { type }));
  return { diagnostics: [...diagnostics, ...explain(mismatches)], handlers };
}

function matchList(part: ListPart, [list, ...others]: readonly Value[], key: Node): Diagnostic[] {
  if (list?.kind !== 'array' || others.length > 0) return [];
  const { elements } = list.node;
  if (elements.length === part.length || elements.some((element) => element?.type === 'SpreadElement')) return [];
  if (elements.length < part.length) {
    const what = `the upgrade of ${quote(part.name)} from version ${elements.length + 1}`;
    return [
      missingHandler.at(spanOf(key), { what, declared: part.at, stub: upgradeStubs(elements.length + 1, part.length) }),
    ];
  }
  return [
    surplusHandler.at(spanOf(elements[part.length] ?? key), {
      problem: `the spec has no upgrade of ${quote(part.name)} from version ${part.length + 1}`,
      fix: "Add that version's shape under `upgrades:`, or remove this function.",
    }),
  ];
}

/** A misspelt or misplaced handler is both surplus and missing, and gets one message. */
function explain(mismatches: readonly Mismatch[]): Diagnostic[] {
  const missing = new Set(mismatches.filter((mismatch) => mismatch.kind === 'missing'));
  const surplus = mismatches.flatMap((mismatch) => {
    if (mismatch.kind !== 'surplus') return [];
    const { name, at, owner } = mismatch;
    if (owner.answered?.includes(name)) {
      const problem = `the query ${quote(name)} has \`answer\`, so this function would never run`;
      return [surplusHandler.at(at, { problem, fix: 'Remove it here, or remove `answer` from the spec.' })];
    }
    const siblings = [...missing].filter((other) => other.owner === owner);
    const near = closest(
      name,
      siblings.map(({ part }) => part.name),
    );
    const misspelt = siblings.find(({ part }) => part.name === near);
    const misplaced = [...missing].find(({ part }) => homeOf(name, part) !== undefined || part.name === name);
    const meant = misspelt ?? misplaced;
    const isBlock = owner.noun === 'block';
    const problem = isBlock
      ? `${quote(name)} is not a block of a decide module`
      : `the spec has no ${owner.noun} ${quote(name)}${isView(owner) ? ` in ${owner.what}` : ''}`;
    let fix = isBlock
      ? suggestion(
          name,
          owner.members.map((part) => part.name),
        )
      : 'Declare it in the spec, or remove it here.';
    if (misspelt) fix = `Did you mean ${quote(misspelt.part.name)}?`;
    else if (misplaced) fix = `Move it into ${(homeOf(name, misplaced.part) ?? misplaced.owner).what}.`;
    // A block that lacks other handlers as well must still be reported as missing.
    if (meant && (misspelt || handlersIn(meant.part).length === 1)) missing.delete(meant);
    return [
      surplusHandler.at(at, { problem, fix, meant: meant?.part.kind === 'function' ? meant.part.at : undefined }),
    ];
  });
  const absent = [...missing].map(({ part, at }) => {
    const [first = part, ...others] = handlersIn(part);
    const what = others.length > 0 ? `${first.what} and ${others.length} more` : first.what;
    return missingHandler.at(at, { what, declared: first.at, stub: stubOf(part) });
  });
  return [...surplus, ...absent];
}

function isView({ noun }: ObjectPart): boolean {
  return noun === 'projection of';
}

function handlersIn(part: Outline): Outline[] {
  return part.kind === 'object' ? part.members.flatMap(handlersIn) : [part];
}

/** The object, within a part, that has a member of this name. */
function homeOf(name: string, part: Outline): ObjectPart | undefined {
  if (part.kind !== 'object') return undefined;
  if (part.members.some((member) => member.name === name)) return part;
  return part.members.map((member) => homeOf(name, member)).find(Boolean);
}
