import { createRuntime, type Runtime } from '../../../runtime/index.js';
import { oneLine } from '../../../runtime/support/text.js';
import type { Context } from '../../cli/context.js';
import { loadRegistry } from '../../project/user-code.js';
import { type Database, databaseOf, explained } from '../database.js';
import { isStale, STALE } from '../freshness.js';

export interface Session extends Context {
  readonly runtime: Runtime;
  readonly database: Database;
  /** Prints `data` under --json, and otherwise the lines. */
  show(data: unknown, lines: () => readonly string[]): void;
  /** Ends with exit status 1. */
  fail(): void;
  /** The cause of the last failure that was traced, with what the project's code threw. */
  lastFailure(): string | undefined;
}

export interface SessionOptions {
  readonly json?: boolean | undefined;
  /** Whether it may create tables on PostgreSQL. The embedded database is the project's own, and is always migrated. */
  readonly migrates?: boolean;
}

/** Runs `work` with the project's runtime on its database. Notes go to standard error, so that --json can be piped. */
export async function withSession(
  context: Context,
  { json, migrates = false }: SessionOptions,
  work: (session: Session) => Promise<void>,
): Promise<void> {
  const { root, terminal, errorColours } = context;
  const note = (text: string): void => context.warn(`${errorColours.yellow('warning')}: ${oneLine(text)}`);
  const database = databaseOf(root, terminal.env);
  if (await isStale(root)) note(STALE);
  const registry = await loadRegistry(root);
  if (database.isEmbedded) context.warn(errorColours.dim(`Using ${database.description}.`));
  let failure: string | undefined;
  const runtime = createRuntime({
    registry,
    store: database.open(),
    migrate: migrates || database.isEmbedded,
    log: ({ message, details }) => note(details ? `${message} ${JSON.stringify(details)}` : message),
    onTrace({ outcome, reason }) {
      if (outcome === 'failed') failure = reason ?? undefined;
    },
  });
  const session: Session = {
    ...context,
    runtime,
    database,
    show: (data, lines) => context.print(json ? JSON.stringify(data, null, 2) : lines().join('\n')),
    fail() {
      context.exitCode = 1;
    },
    lastFailure: () => failure,
  };
  await explained(database, work(session)).finally(() => runtime.stop());
}
