import { join } from 'node:path';
import { type Invocation, printable } from '../../runtime/spec-entry.js';
import { contractOf } from '../contract/contract.js';
import { readContract } from '../contract/read.js';
import { loadSpecs } from '../project/specs.js';
import { findBaseline, textIfAny } from './baseline.js';
import { ACCEPTANCE_FILE, accept, isOpenBreak, newAcceptances } from './change.js';
import { diff } from './diff.js';
import { type DiffFormat, renderChanges } from './render.js';

export interface DiffOptions {
  readonly against?: string;
  readonly format: DiffFormat;
  readonly accept?: readonly string[];
}

export async function runDiff(
  invocation: Invocation,
  { against, format, accept: given = [] }: DiffOptions,
): Promise<void> {
  const after = (await loadSpecs(invocation.root)).system.capabilities.map(contractOf);
  const baseline = findBaseline(invocation.root, invocation.terminal.env, against);
  const listed = newAcceptances(baseline.accepted, textIfAny(join(invocation.root, ACCEPTANCE_FILE)));
  const { changes, unused } = accept(diff(baseline.contracts.map(readContract), after), [...given, ...listed]);

  invocation.print(renderChanges(changes, format, baseline.name, invocation.colours));
  if (baseline.contracts.length === 0)
    invocation.warn(`note: ${baseline.name} has no contracts here, so everything is new.`);
  for (const id of unused)
    invocation.warn(`note: ${printable(id)} is accepted, but is not among the breaking changes.`);
  if (changes.some(isOpenBreak)) invocation.exitCode = 1;
}
