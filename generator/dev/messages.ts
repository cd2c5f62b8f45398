// What `atlas dev` and its worker processes say to each other.
import type { LogEntry, TraceEntry } from '../../runtime/tools-entry.js';

/** A worker does one at a time, and replies to each. It may be opened again after it was closed. */
export type Order =
  | { readonly kind: 'load'; readonly root: string; readonly origins: readonly string[] }
  | { readonly kind: 'open' | 'close' };

export type Reply =
  | { readonly kind: 'done'; readonly port?: number | undefined }
  | { readonly kind: 'failed'; readonly message: string; readonly help?: string | undefined };

export type News =
  { readonly kind: 'trace'; readonly entry: TraceEntry } | { readonly kind: 'log'; readonly entry: LogEntry };
