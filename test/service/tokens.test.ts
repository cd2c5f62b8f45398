import { CompactSign, exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from 'jose';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { Unauthenticated } from '../../runtime/http/index.js';
import { tokenVerifier, type VerifyToken } from '../../runtime/server/tokens.js';
import { served } from '../runtime/http/support.js';
import { SECRET, sign } from './support.js';

const verifier = (env: Record<string, string>) => tokenVerifier(env, undefined, () => {}) as VerifyToken;
const inAnHour = () => Math.floor(Date.now() / 1000) + 3600;

afterEach(() => void vi.useRealTimers());

describe('with a secret', () => {
  const verify = verifier({ ATLAS_JWT_SECRET: SECRET, ATLAS_JWT_ISSUER: 'us', ATLAS_JWT_AUDIENCE: 'shop' });
  const good = { sub: 'ada', iss: 'us', aud: ['other', 'shop'] };

  test.each<[string, () => Promise<string> | string, RegExp]>([
    ['expired', () => sign({ ...good, exp: inAnHour() - 3601 }), /has expired/],
    ['endless', () => sign({ ...good, exp: undefined }), /"exp"/],
    ['not valid yet', () => sign({ ...good, nbf: inAnHour() }), /"nbf"/],
    ['unsigned', () => new UnsecuredJWT({ ...good, exp: inAnHour() }).encode(), /accepted key/],
    ['wrongly signed', () => sign(good, `${SECRET}!`), /accepted key/],
    ['of another algorithm', () => sign(good, SECRET, 'HS512'), /accepted key/],
    ['from another issuer', () => sign({ ...good, iss: 'them' }), /"iss"/],
    ['for another audience', () => sign({ ...good, aud: 'other' }), /"aud"/],
    ['for nobody', () => sign({ ...good, sub: undefined }), /"sub"/],
    ['with roles as text', () => sign({ ...good, roles: 'admin' }), /list of strings/],
    ['not a JWT', () => 'grace:admin', /not a JWT/],
  ])('a token that is %s is refused', async (_name, token, message) => {
    const error = await verify(await token()).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(Unauthenticated);
    expect(error.message).toMatch(message);
  });

  test('a token that was good is refused from the moment it expires', async () => {
    vi.useFakeTimers({ toFake: ['Date'], now: 1_000_000 });
    const token = await sign({ ...good, exp: 1005 });
    expect(await verify(token)).toEqual({ id: 'ada', roles: [] });
    vi.setSystemTime(1_005_000);
    await expect(verify(token)).rejects.toThrow('has expired');
  });
});

test('with a JWKS URL, only its keys will do, and its outage is no 401', async () => {
  const [ours, theirs] = [await generateKeyPair('ES256'), await generateKeyPair('ES256')];
  const keys = [{ ...(await exportJWK(ours.publicKey)), kid: 'k1' }];
  let away = true;
  const url = await served(() => (away ? new Response(null, { status: 500 }) : Response.json({ keys })));
  const verify = verifier({ ATLAS_JWKS_URL: url, ATLAS_JWT_ISSUER: 'us', ATLAS_JWT_AUDIENCE: 'shop' });
  const tokenOf = (key: CryptoKey, kid = 'k1', aud = 'shop') =>
    new SignJWT({ sub: 'ada', roles: ['staff'], iss: 'us', aud, exp: inAnHour() })
      .setProtectedHeader({ alg: 'ES256', kid })
      .sign(key);

  await expect(verify(await tokenOf(ours.privateKey))).rejects.toMatchObject({ code: 'unavailable' });
  away = false;
  expect(await verify(await tokenOf(ours.privateKey))).toEqual({ id: 'ada', roles: ['staff'] });
  const withPublicKeyAsSecret = sign({ sub: 'ada' }, JSON.stringify(keys[0]));
  for (const token of [
    tokenOf(theirs.privateKey),
    tokenOf(ours.privateKey, 'k2'),
    tokenOf(ours.privateKey, 'k1', 'other'),
    withPublicKeyAsSecret,
  ])
    await expect(verify(await token)).rejects.toBeInstanceOf(Unauthenticated);
});

test('a declared claim is never rounded, and any other is ignored', async () => {
  const shape = { kind: 'object', fields: [{ name: 'tenant', shape: { kind: 'json' } }] };
  const verify = tokenVerifier({ ATLAS_JWT_SECRET: SECRET }, { shape, named: {} }, () => {});
  const tokenWith = (claims: string) =>
    new CompactSign(Buffer.from(`{"sub":"ada","exp":${inAnHour()},"jti":9007199254740993,${claims}}`))
      .setProtectedHeader({ alg: 'HS256' })
      .sign(Buffer.from(SECRET));
  expect(await verify(await tokenWith('"tenant":7'))).toMatchObject({ tenant: 7 });
  await expect(verify(await tokenWith('"tenant":9007199254740993'))).rejects.toMatchObject({
    code: 'invalid-input',
    params: { issues: [{ path: 'actor.tenant' }] },
  });
});

test.each([
  [{ ATLAS_JWKS_URL: 'http://127.0.0.1/keys' }, 'needs ATLAS_JWT_ISSUER and ATLAS_JWT_AUDIENCE,'],
  [{ ATLAS_JWKS_URL: 'http://127.0.0.1/keys', ATLAS_JWT_ISSUER: 'us' }, 'needs ATLAS_JWT_AUDIENCE,'],
  [
    { ATLAS_JWKS_URL: 'http://127.0.0.1/keys', ATLAS_JWT_ISSUER: '', ATLAS_JWT_AUDIENCE: 'a' },
    'needs ATLAS_JWT_ISSUER,',
  ],
  [{ ATLAS_JWT_SECRET: 'x'.repeat(31) }, 'too short'],
  [{ ATLAS_JWT_SECRET: '' }, 'too short'],
  [{ ATLAS_JWT_SECRET: SECRET, ATLAS_JWKS_URL: 'http://127.0.0.1/keys' }, 'both set'],
  [{ ATLAS_JWKS_URL: 'keys.json' }, 'must be an http or https URL'],
  [{ ATLAS_JWT_AUDIENCE: 'shop' }, 'no key'],
])('%j is refused at the start', (env, message) => {
  expect(() => verifier(env)).toThrow(message);
});
