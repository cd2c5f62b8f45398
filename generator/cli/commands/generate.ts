import { relative, resolve } from 'node:path';
import { counted, type Invocation, printable } from '../../../runtime/spec-entry.js';
import { hasErrors } from '../../diagnostics/diagnostic.js';
import { renderGithub, renderJson } from '../../diagnostics/render/machine.js';
import { renderText } from '../../diagnostics/render/text.js';
import { Project } from '../../project/project.js';
import { reportDiagnostics, reportError, reportGeneration, SQL_UNCHECKED } from '../../project/report.js';

export type CheckFormat = 'text' | 'json' | 'github';

export interface GenerateOptions {
  readonly watch?: boolean;
  readonly check?: boolean;
}

export async function check(invocation: Invocation, format: CheckFormat): Promise<void> {
  const { root, terminal, colours } = invocation;
  const { diagnostics, specs, hasUncheckedSql } = await new Project(root).check();
  if (hasErrors(diagnostics)) invocation.exitCode = 1;
  if (format === 'json') {
    invocation.print(renderJson(diagnostics));
  } else if (format === 'github') {
    // GitHub finds an annotation's file from the root of the repository.
    const folder = relative(resolve(terminal.env.GITHUB_WORKSPACE ?? root), root);
    if (diagnostics.length > 0) invocation.print(renderGithub(diagnostics, folder));
  } else if (diagnostics.length > 0) {
    invocation.print(renderText(diagnostics, colours));
    if (hasUncheckedSql) invocation.print(SQL_UNCHECKED);
  } else {
    const checked = counted(specs?.system.capabilities.length ?? 0, 'capability', 'capabilities');
    invocation.print(`${colours.green('No mistakes')} in ${checked}.`);
  }
}

export async function generate(invocation: Invocation, options: GenerateOptions): Promise<void> {
  if (options.watch) return watch(invocation);
  if (options.check) return verify(invocation);
  const generation = await new Project(invocation.root).generate();
  reportGeneration(invocation, generation);
  if (hasErrors(generation.diagnostics)) invocation.exitCode = 1;
}

async function verify(invocation: Invocation): Promise<void> {
  const { specs, diagnostics, changes } = await new Project(invocation.root).compare();
  reportDiagnostics(invocation, diagnostics);
  for (const { state, path } of changes)
    invocation.print(`${invocation.colours.red(state.padEnd(8))} ${printable(path)}`);
  if (changes.length > 0) invocation.print('generated/ is out of date. Run `atlas generate` and commit the result.');
  else if (specs) invocation.print('generated/ is up to date.');
  if (changes.length > 0 || hasErrors(diagnostics)) invocation.exitCode = 1;
}

async function watch(invocation: Invocation): Promise<void> {
  const { watchProject } = await import('../../project/watch.js');
  const waiting = invocation.colours.dim('Watching for changes.');
  await watchProject(invocation.root, {
    signal: invocation.terminal.interruption(),
    onGeneration(generation) {
      reportGeneration(invocation, generation);
      invocation.print(`${waiting} ${invocation.colours.dim(`(${Math.round(generation.durationMs)} ms)`)}`);
    },
    onError(error) {
      reportError(invocation, error);
      invocation.print(waiting);
    },
  });
}
