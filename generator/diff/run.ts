import { join } from 'node:path';
import type { Context } from '../cli/context.js';
import { contractOf } from '../contract/from-model.js';
import { readContract } from '../contract/read.js';
import { printable } from '../diagnostics/render/visible.js';
import { loadSpecs } from '../project/specs.js';
import { ACCEPTANCE_FILE, accept, isOpenBreak, newAcceptances } from './acceptance.js';
import { findBaseline, textIfAny } from './baseline.js';
import { diff } from './diff.js';
import { type DiffFormat, renderChanges } from './render.js';

export interface DiffOptions {
  readonly against?: string;
  readonly format: DiffFormat;
  readonly accept?: readonly string[];
}

export function runDiff(context: Context, { against, format, accept: given = [] }: DiffOptions): void {
  const after = loadSpecs(context.root).system.capabilities.map(contractOf);
  const baseline = findBaseline(context.root, context.terminal.env, against);
  const listed = newAcceptances(baseline.accepted, textIfAny(join(context.root, ACCEPTANCE_FILE)));
  const { changes, unused } = accept(diff(baseline.contracts.map(readContract), after), [...given, ...listed]);

  context.print(renderChanges(changes, format, baseline.name, context.colours));
  if (baseline.contracts.length === 0)
    context.warn(`note: ${baseline.name} has no contracts here, so everything is new.`);
  for (const id of unused) context.warn(`note: ${printable(id)} is accepted, but is not among the breaking changes.`);
  if (changes.some(isOpenBreak)) context.exitCode = 1;
}
