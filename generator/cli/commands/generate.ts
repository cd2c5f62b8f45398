import { relative, resolve } from 'node:path';
import { hasErrors } from '../../diagnostics/diagnostic.js';
import { renderGithub, renderJson } from '../../diagnostics/render/machine.js';
import { counted, renderText } from '../../diagnostics/render/text.js';
import { printable } from '../../diagnostics/render/visible.js';
import { type Generation, Project } from '../../project/project.js';
import type { Context } from '../context.js';
import { reportDiagnostics, reportError } from '../report.js';

export type CheckFormat = 'text' | 'json' | 'github';

export interface GenerateOptions {
  readonly watch?: boolean;
  readonly check?: boolean;
}

export function check(context: Context, format: CheckFormat): void {
  const { root, terminal, colours } = context;
  const { diagnostics, specs } = new Project(root).check();
  if (hasErrors(diagnostics)) context.exitCode = 1;
  if (format === 'json') {
    context.print(renderJson(diagnostics));
  } else if (format === 'github') {
    // GitHub finds an annotation's file from the root of the repository.
    const folder = relative(resolve(terminal.env.GITHUB_WORKSPACE ?? root), root);
    if (diagnostics.length > 0) context.print(renderGithub(diagnostics, folder));
  } else if (diagnostics.length > 0) {
    context.print(renderText(diagnostics, colours));
  } else {
    const checked = counted(specs?.system.capabilities.length ?? 0, 'capability', 'capabilities');
    context.print(`${colours.green('No mistakes')} in ${checked}.`);
  }
}

export async function generate(context: Context, options: GenerateOptions): Promise<void> {
  if (options.watch) return watch(context);
  if (options.check) return verify(context);
  const generation = new Project(context.root).generate();
  reportGeneration(context, generation);
  if (hasErrors(generation.diagnostics)) context.exitCode = 1;
}

export function reportGeneration(context: Context, { specs, diagnostics, changes, scaffolded }: Generation): void {
  const { green, yellow } = context.colours;
  reportDiagnostics(context, diagnostics);
  if (!specs) {
    context.warn('generated/ was left as it is.');
    return;
  }
  for (const path of scaffolded)
    context.print(`${yellow('Created')} ${printable(path)}: its handlers are yours to write.`);
  const removed = changes.filter(({ state }) => state === 'orphaned').length;
  const work = [
    ...(changes.length > removed ? [`${counted(changes.length - removed, 'file')} written`] : []),
    ...(removed > 0 ? [`${counted(removed, 'file')} removed`] : []),
  ];
  const capabilities = counted(specs.system.capabilities.length, 'capability', 'capabilities');
  context.print(`${green('Generated')} ${capabilities}: ${work.join(', ') || 'already up to date'}.`);
}

function verify(context: Context): void {
  const { specs, diagnostics, changes } = new Project(context.root).compare();
  reportDiagnostics(context, diagnostics);
  for (const { state, path } of changes) context.print(`${context.colours.red(state.padEnd(8))} ${printable(path)}`);
  if (changes.length > 0) context.print('generated/ is out of date. Run `atlas generate` and commit the result.');
  else if (specs) context.print('generated/ is up to date.');
  if (changes.length > 0 || hasErrors(diagnostics)) context.exitCode = 1;
}

async function watch(context: Context): Promise<void> {
  const { watchProject } = await import('../../project/watch.js');
  const waiting = context.colours.dim('Watching for changes.');
  await watchProject(context.root, {
    signal: context.terminal.interruption(),
    onGeneration(generation) {
      reportGeneration(context, generation);
      context.print(`${waiting} ${context.colours.dim(`(${Math.round(generation.durationMs)} ms)`)}`);
    },
    onError(error) {
      reportError(context, error);
      context.print(waiting);
    },
  });
}
