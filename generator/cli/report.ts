import { messageOf } from '../../runtime/support/text.js';
import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { renderText } from '../diagnostics/render/text.js';
import { printable } from '../diagnostics/render/visible.js';
import { Failure, Findings } from '../project/errors.js';
import type { Context } from './context.js';

/** Shows diagnostics on standard error. */
export function reportDiagnostics(context: Context, diagnostics: readonly Diagnostic[]): void {
  if (diagnostics.length > 0) context.warn(renderText(diagnostics, context.errorColours));
}

/** Shows whatever was thrown on standard error, and gives the exit status that it stands for. */
export function reportError(context: Context, error: unknown): number {
  if (error instanceof Findings) {
    reportDiagnostics(context, error.diagnostics);
    return error.exitCode;
  }
  const { bold, red, cyan } = context.errorColours;
  context.warn(`${bold(red('error'))}: ${printable(messageOf(error))}`);
  if (error instanceof Failure) {
    if (error.help) context.warn(`${bold(cyan('help'))}: ${printable(error.help)}`);
    return error.exitCode;
  }
  if (context.terminal.env.ATLAS_DEBUG && error instanceof Error) context.warn(printable(error.stack ?? ''));
  return 1;
}
