import type { Diagnostic } from '../diagnostics/diagnostic.js';

/** Something for the user to put right. It is shown without a stack trace, and exits with 1. */
export class Failure extends Error {
  readonly exitCode: number = 1;
  /** What to do about it. */
  readonly help: string | undefined;

  constructor(message: string, help?: string) {
    super(message);
    this.help = help;
  }
}

/** The command was called wrongly, or in the wrong place. */
export class Misuse extends Failure {
  override readonly exitCode: number = 2;
}

/** The project has errors, which are shown in full. */
export class Findings extends Failure {
  readonly diagnostics: readonly Diagnostic[];

  constructor(diagnostics: readonly Diagnostic[]) {
    super(diagnostics.map(({ code, at, message }) => `${at.file.path}: ${code} ${message}`).join('\n'));
    this.diagnostics = diagnostics;
  }
}
