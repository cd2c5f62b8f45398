/** Something for the user to put right. It is shown without a stack trace, and exits with 1. */
export class UserError extends Error {
  readonly exitCode: number = 1;
  /** What to do about it. */
  readonly help: string | undefined;

  constructor(message: string, help?: string) {
    super(message);
    this.help = help;
  }
}

/** The command was called wrongly, or in the wrong place. */
export class Misuse extends UserError {
  override readonly exitCode: number = 2;
}
