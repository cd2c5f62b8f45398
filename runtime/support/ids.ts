import { randomUUID } from 'node:crypto';
import { sha256 } from './text.js';

const LAST_COUNT = 0xfff;
/** Ids follow a clock that is set back by more than this, or they would keep the time of one that once ran ahead. */
const SET_BACK_MS = 60_000;

let millisecond = 0;
let prefix = '';
let count = 0;

/** A version 7 UUID. Those of one process rise, which keeps indexes compact and equal timers in their order. */
export function mintId(now: number = Date.now()): string {
  if (now < millisecond - SET_BACK_MS) millisecond = 0;
  if (now > millisecond || count === LAST_COUNT) {
    millisecond = Math.max(now, millisecond + 1);
    const hex = millisecond.toString(16).padStart(12, '0');
    prefix = `${hex.slice(0, 8)}-${hex.slice(8)}-7`;
    count = 0;
  }
  return prefix + (++count).toString(16).padStart(3, '0') + randomUUID().slice(18);
}

/** A version 4 UUID from at least 32 hexadecimal digits. */
export function asUuid(hex: string): string {
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-4${hex.slice(13, 16)}-8${hex.slice(17, 20)}-${hex.slice(20, 32)}`;
}

/** The same UUID for the same parts. */
export function deriveId(...parts: readonly (string | number)[]): string {
  return asUuid(sha256(JSON.stringify(parts)));
}
