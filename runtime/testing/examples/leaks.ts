// The generator refuses sensitive fields in messages. This finds a sensitive value that is copied into a plain field.
import { key } from '../../api/key.js';
import { formats } from '../../spec/shapes/formats.js';
import { isObject } from '../../support/objects.js';
import type { ObservedMessage, Unmet } from '../expect/expectation.js';
import { shown } from '../expect/match.js';
import { problem } from './example.js';

/** A shorter value, such as 1 or "no", turns up by chance. */
const SHORTEST = 3;
/** A shorter value counts only where it stands as a word of its own. */
const SHORTEST_INSIDE_A_WORD = 6;
const NOUNS = { fact: 'fact', command: 'sent command', timer: 'timer' } as const;

function words(text: string): string {
  return ` ${text.split(/[^\p{L}\p{N}]+/u).join(' ')} `;
}

function contains(text: string, secret: string): boolean {
  if (text === secret) return true;
  // A short secret, such as a PIN, can appear among the digits of an instant or UUID by chance.
  if (formats.instant(text) || formats.uuid(text)) return false;
  if (secret.length < SHORTEST_INSIDE_A_WORD) return text.includes(secret) && words(text).includes(words(secret));
  // Case counts for a plain word, as the name "Charlie" is not the id "charlie". An address matches in any case.
  const fold = (spelling: string): string => (/^\p{L}+$/u.test(secret) ? spelling : spelling.toLowerCase());
  return [secret, key(secret), encodeURIComponent(secret.toWellFormed())].some((spelling) =>
    fold(text).includes(fold(spelling)),
  );
}

/** Every string and number in a value, and every key of a map, each with its path. */
function textsIn(value: unknown, path: string): { path: string; text: string }[] {
  if (typeof value === 'string' || typeof value === 'number') return [{ path, text: String(value) }];
  if (Array.isArray(value)) return value.flatMap((item, at) => textsIn(item, `${path}[${at}]`));
  if (!isObject(value)) return [];
  const isMap = Object.getPrototypeOf(value) === null;
  return Object.entries(value).flatMap(([name, field]) => [
    ...(isMap ? [{ path, text: name }] : []),
    ...textsIn(field, path ? `${path}.${name}` : name),
  ]);
}

export function leaks(secrets: readonly string[], messages: readonly ObservedMessage[]): Unmet[] {
  const distinctive = secrets.map((secret) => secret.trim()).filter(({ length }) => length >= SHORTEST);
  return messages.flatMap(({ kind, type, payload }) =>
    textsIn(payload, '').flatMap(({ path, text }) => {
      const secret = distinctive.find((candidate) => contains(text, candidate));
      if (secret === undefined) return [];
      const place = `${path ? `\`${path}\`` : 'the payload'} of the ${NOUNS[kind]} ${type}`;
      return problem(
        `${place} holds the sensitive value ${shown(secret)}; pass an id, and let the receiver read the record`,
      );
    }),
  );
}
