// The options of `serve` and `dev`. The command line loads this file for every command, so it imports nothing.
export const DEFAULT_PORT = 3000;
export const LOG_LEVELS = ['debug', 'info', 'warn', 'error'] as const;

export type LogLevel = (typeof LOG_LEVELS)[number];

export interface DevOptions {
  readonly port?: number;
  readonly cors?: string;
}

export interface ServeOptions extends DevOptions {
  readonly host?: string;
  readonly only?: 'http' | 'consumers';
  readonly migrate: boolean;
  readonly logLevel?: LogLevel;
  readonly maxBodyBytes?: number;
  readonly maxInFlight?: number;
  readonly taskConcurrency?: number;
}
