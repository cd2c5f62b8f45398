import { expect, onTestFinished, test, vi } from 'vitest';
import { callProvider } from '../../specs/provider/client.js';
import { StandInProvider } from '../../specs/provider/stand-in.js';

const CHARGE = { reference: 'o1:1', amount: 900, cardToken: 'tok_visa' };

test('a held charge ends with its signal, and takes nothing once it has been refunded', async () => {
  const provider = await StandInProvider.start();
  vi.stubEnv('SHOP_PROVIDER_URL', `${provider.url}/`);
  onTestFinished(() => provider.stop());
  onTestFinished(() => void vi.unstubAllEnvs());
  const timeout = new AbortController();
  let release;
  provider.before = () => {
    provider.before = undefined;
    timeout.abort();
    return new Promise((resolve) => (release = resolve));
  };
  await expect(callProvider('charges', CHARGE, { id: 'charge', signal: timeout.signal })).rejects.toThrow('abort');

  const { signal } = new AbortController();
  expect(await callProvider('refunds', { reference: 'o1:1' }, { id: 'refund', signal })).toBe('no-charge');
  release();
  expect(await callProvider('charges', CHARGE, { id: 'charge', signal })).toBe('declined');
  expect(provider.charges).toEqual([]);
});
