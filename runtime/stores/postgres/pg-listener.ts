import type pg from 'pg';
import { clientBeside, connectBeside, hangUp } from './pg-client.js';
import { identifier } from './sql.js';

const CHECK_MS = 5000;

/** Listens on a connection of its own, and replaces it when it fails or stays silent for one check. */
export function listen(pool: pg.Pool, channel: string, hear: (subject: string) => void): () => void {
  const statement = `LISTEN ${identifier(channel)}`;
  let client: pg.Client | undefined;
  let answered = false;

  async function check(): Promise<void> {
    const alive = answered;
    answered = false;
    try {
      if (!alive || !client) {
        if (client) hangUp(client);
        client = clientBeside(pool).on('notification', ({ payload }) => hear(payload ?? ''));
      }
      const asked = client;
      if (!alive) await connectBeside(pool, asked);
      await asked.query(statement);
      answered ||= asked === client;
    } catch {
      // Polling covers the gap until the next check.
    }
  }

  void check();
  const timer = setInterval(check, CHECK_MS).unref();
  return () => {
    clearInterval(timer);
    if (client) hangUp(client);
  };
}
