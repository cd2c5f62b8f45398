// Node.js and PostgreSQL word a TLS failure without saying whose certificate it is, or what to do.
import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { StoreFailed } from '../errors.js';

/** Its message holds the cure. */
export class TlsFailed extends StoreFailed {}

const CERTIFICATE = "the database server's TLS certificate";

/** Each pattern is tried on the error's code and message, with a space between them. */
const CAUSES: readonly (readonly [pattern: RegExp, cause: string, cure: string])[] = [
  [
    /^(DEPTH_ZERO_SELF_SIGNED_CERT|SELF_SIGNED_CERT_IN_CHAIN|UNABLE_TO_(VERIFY_LEAF|GET_ISSUER)|CERT_SIGNATURE_FAILURE)/,
    `${CERTIFICATE} is not signed by an authority that this process trusts`,
    "Download your provider's CA certificate, and put sslmode=verify-full&sslrootcert=/path/to/ca.pem in the URL, or set `ssl.ca` on your own pool. If one is there already, it is not this server's authority",
  ],
  [
    /^ERR_TLS_CERT_ALTNAME_INVALID/,
    `${CERTIFICATE} is for another host`,
    'Connect by a name that the certificate lists',
  ],
  [
    /^CERT_(HAS_EXPIRED|NOT_YET_VALID)/,
    `${CERTIFICATE} is not valid at this time`,
    "Renew it or the CA certificate in sslrootcert, or set this machine's clock right",
  ],
  [
    /^28000 .*no encryption$|^\w{5} SSL (connection is )?required/,
    'the database server refuses this connection without TLS',
    'Put sslmode=verify-full in the URL',
  ],
  [
    /^28000 connection requires a valid client certificate/,
    'the database server asks for a TLS certificate of this client',
    'Put sslcert=/path/to/client.pem&sslkey=/path/to/client.key in the URL',
  ],
  [
    /^(ENOENT|EACCES) .*, open '/,
    'a TLS file that the URL names cannot be read',
    'Check the paths in sslrootcert, sslcert and sslkey',
  ],
  [
    /^ The server does not support SSL/,
    'the database server offers no TLS',
    'Turn it on there or, on a network that you trust, put sslmode=disable in the URL',
  ],
];

export function tlsFailure(code: string, message: string): TlsFailed | undefined {
  const [, cause, cure] = CAUSES.find(([pattern]) => pattern.test(`${code} ${message}`)) ?? [];
  return cause ? new TlsFailed(`${cause} (${message}). ${cure}`) : undefined;
}

const SYSTEM_ROOTS = /(?<=[?&])sslrootcert=system(&|$)/;

function isCertificate(text: string): boolean {
  try {
    return Boolean(new X509Certificate(text));
  } catch {
    return false;
  }
}

const FILES: readonly (readonly [parameter: string, content: string, isIn: (text: string) => boolean])[] = [
  ['sslrootcert', "your provider's CA certificate", isCertificate],
  ['sslcert', "this client's certificate", isCertificate],
  ['sslkey', "this client's private key", (text) => text.includes('PRIVATE KEY-----')],
];

/**
 * Checks the files that a URL names: `pg` would fail without naming the parameter, and Node.js passes over an authority
 * that it cannot parse. `pg` also takes `sslrootcert=system` for a path, so that is put in words that it knows.
 */
export function withUsableTls(given: string | undefined): string | undefined {
  if (!given?.includes('?')) return given;
  const url = SYSTEM_ROOTS.test(given) ? `${given.replace(SYSTEM_ROOTS, '')}&sslmode=verify-full` : given;
  const parameters = Object.fromEntries(new URLSearchParams(url.slice(url.indexOf('?'))));
  for (const [parameter, content, isIn] of FILES) {
    const path = parameters[parameter];
    if (!path) continue;
    const failure = (fault: string): TlsFailed =>
      new TlsFailed(`${parameter} names ${resolve(path)}, which ${fault}. Give it the path of ${content}, in PEM form`);
    let text: string;
    try {
      text = readFileSync(path, 'utf8');
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      throw failure(code === 'ENOENT' ? 'does not exist' : `cannot be read (${code})`);
    }
    if (parameters.sslmode !== 'disable' && !isIn(text)) throw failure('has no valid "-----BEGIN" block of that kind');
  }
  return url;
}
