// Bearer JWTs, as the environment configures them.
import { base64url, createRemoteJWKSet, errors, type JWTPayload, type JWTVerifyGetKey, jwtVerify } from 'jose';
import type { LogEntry } from '../api/runtime.js';
import { actorFields, roundedActor } from '../http/numbers.js';
import { Refusal, Unauthenticated } from '../http/problem.js';
import type { Actor, Registry } from '../spec/registry.js';
import { messageOf } from '../support/text.js';
import { Misuse } from '../terminal/terminal.js';
import type { Environment } from './database.js';

export type VerifyToken = (token: string) => Promise<Actor>;
type Log = (entry: LogEntry) => void;

interface Keys {
  readonly key: JWTVerifyGetKey;
  readonly algorithms: string[];
}

const SHORTEST_SECRET_BYTES = 32;
const PUBLIC_KEY_ALGORITHMS = 'RS256 RS384 RS512 PS256 PS384 PS512 ES256 ES384 ES512 EdDSA Ed25519'.split(' ');
/** A caller sends one token many times, and checking it costs more than the command. */
const REMEMBERED = { tokens: 2000, ms: 30_000 };

function secretKeys(secret: string): Keys {
  const bytes = Buffer.from(secret);
  if (bytes.length < SHORTEST_SECRET_BYTES) {
    throw new Misuse(
      `ATLAS_JWT_SECRET is too short: it needs at least ${SHORTEST_SECRET_BYTES} bytes, or it can be guessed`,
      'Make one with `openssl rand -base64 32`.',
    );
  }
  return { key: () => bytes, algorithms: ['HS256'] };
}

function remoteKeys(address: string, log: Log): Keys {
  const url = URL.parse(address);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password)
    throw new Misuse('ATLAS_JWKS_URL must be an http or https URL, with no user or password');
  const keySet = createRemoteJWKSet(url);
  const key: JWTVerifyGetKey = (header, token) =>
    keySet(header, token).catch((error: unknown) => {
      if (error instanceof errors.JWKSNoMatchingKey || error instanceof errors.JWKSMultipleMatchingKeys) throw error;
      // The token may well be good, so its holder is told to try again and not to sign in again.
      log({ level: 'error', message: 'ATLAS_JWKS_URL gave no keys', details: { reason: messageOf(error) } });
      throw new Refusal('unavailable', 'tokens cannot be checked at the moment');
    });
  return { key, algorithms: PUBLIC_KEY_ALGORITHMS };
}

/** A provider signs the tokens of all its applications, and often of all its customers, with the same keys. */
function requireIssuerAndAudience(env: Environment): void {
  const missing = ['ATLAS_JWT_ISSUER', 'ATLAS_JWT_AUDIENCE'].filter((name) => !env[name]?.trim());
  if (missing.length === 0) return;
  throw new Misuse(
    `ATLAS_JWKS_URL needs ${missing.join(' and ')}, or tokens made for other applications would be accepted`,
    'Set ATLAS_JWT_ISSUER to the "iss" claim of your application\'s tokens, and ATLAS_JWT_AUDIENCE to their "aud".',
  );
}

function keysOf(env: Environment, log: Log): Keys | undefined {
  const { ATLAS_JWT_SECRET: secret, ATLAS_JWKS_URL: address } = env;
  if (secret && address) throw new Misuse('ATLAS_JWT_SECRET and ATLAS_JWKS_URL are both set', 'Unset one of them.');
  if (address) {
    const keys = remoteKeys(address, log);
    requireIssuerAndAudience(env);
    return keys;
  }
  if (secret !== undefined) return secretKeys(secret);
  if (!env.ATLAS_JWT_ISSUER && !env.ATLAS_JWT_AUDIENCE) return undefined;
  throw new Misuse(
    'an issuer or audience is set, but no key to verify with',
    'Set ATLAS_JWT_SECRET or ATLAS_JWKS_URL.',
  );
}

/** Replaces jose's errors with our own, because its messages may quote the token's header. */
function refusalOf(error: unknown): unknown {
  if (error instanceof errors.JWTExpired) return new Unauthenticated('the token has expired');
  if (error instanceof errors.JWTClaimValidationFailed)
    return new Unauthenticated(`the token's "${error.claim}" claim is missing or not accepted`);
  if (!(error instanceof errors.JOSEError)) return error;
  return new Unauthenticated('the token is not a JWT that is signed with an accepted key and algorithm');
}

function actorOf(claims: JWTPayload, extraFields: readonly string[]): Actor {
  const { sub: id, roles = [] } = claims;
  if (typeof id !== 'string' || id === '') throw new Unauthenticated('the token needs a "sub" claim');
  if (!Array.isArray(roles) || !roles.every((role) => typeof role === 'string'))
    throw new Unauthenticated('the token\'s "roles" claim must be a list of strings');
  // The runtime checks the extra fields against their shapes.
  const extras = extraFields.filter((name) => Object.hasOwn(claims, name)).map((name) => [name, claims[name]]);
  return { ...Object.fromEntries(extras), id, roles };
}

/** Undefined when the environment gives no key. Throws `Misuse` when it gives a bad one. */
export function tokenVerifier(env: Environment, shape: Registry['actor'], log: Log): VerifyToken | undefined {
  const keys = keysOf(env, log);
  if (!keys) return undefined;
  const extraFields = actorFields(shape);
  const checks = {
    algorithms: keys.algorithms,
    issuer: env.ATLAS_JWT_ISSUER || undefined,
    audience: env.ATLAS_JWT_AUDIENCE || undefined,
    requiredClaims: ['exp'],
  };
  const verified = new Map<string, { readonly actor: Actor; readonly until: number }>();
  return async (token) => {
    const known = verified.get(token);
    if (known && Date.now() < known.until) return known.actor;
    const { payload } = await jwtVerify(token, keys.key, checks).catch((error: unknown) => {
      throw refusalOf(error);
    });
    const actor = actorOf(payload, extraFields);
    const rounded = roundedActor(new TextDecoder().decode(base64url.decode(token.split('.')[1] as string)), shape);
    if (rounded) throw rounded;
    if (verified.size >= REMEMBERED.tokens) verified.clear();
    verified.set(token, { actor, until: Math.min(Number(payload.exp) * 1000, Date.now() + REMEMBERED.ms) });
    return actor;
  };
}

/** Makes an `authenticate` function from bearer tokens. Only a request with no Authorization header is anonymous. */
export function byBearer(verify: VerifyToken): (request: Request) => Promise<Actor> | null {
  return ({ headers }) => {
    const authorization = headers.get('authorization');
    if (authorization === null) return null;
    const token = /^Bearer +(\S.*)$/i.exec(authorization)?.[1];
    if (token) return verify(token);
    throw new Unauthenticated('Authorization must be "Bearer <token>"');
  };
}
