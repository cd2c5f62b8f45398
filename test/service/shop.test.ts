import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { createClient } from '../../generated/client.js';
import { registry } from '../../generated/registry.js';
import { createRuntime, postgres } from '../../runtime/index.js';
import { StandInProvider } from '../../specs/provider/stand-in.js';
import { gate } from '../runtime/http/support.js';
import { describePostgres, sql } from '../support/postgres.js';
import { ATLAS_PROCESS, CHECKOUT } from '../support/project.js';
import { freshSchema, SECRET, sign, startServer } from './support.js';

const ORDER = { orderId: 'o1', lines: [{ sku: 'mug', quantity: 2 }] };
const ACCEPTED = { ok: true };

let provider: StandInProvider;
let env;
beforeEach(async () => {
  provider = await StandInProvider.start();
  env = { ...freshSchema(), ATLAS_JWT_SECRET: SECRET, SHOP_PROVIDER_URL: provider.url };
  vi.stubEnv('SHOP_PROVIDER_URL', provider.url);
});
afterEach(async () => {
  vi.unstubAllEnvs();
  await provider.stop();
});

/** Serves a shop with three mugs, and gives a client for its one customer. */
async function openShop(...options: string[]) {
  const { url: baseUrl } = await startServer(CHECKOUT, env, ...options);
  const grace = createClient({ baseUrl, token: await sign({ sub: 'grace', roles: ['admin'] }) });
  const token = await sign({ sub: 'ada' });
  const ada = createClient({ baseUrl, token });
  const outcomes = [
    await grace.dispatch('AddCategory', { categoryId: 'kitchen', name: 'Kitchen' }),
    await grace.dispatch('AddProduct', { sku: 'mug', name: 'Mug', categoryId: 'kitchen', price: 900 }),
    await grace.dispatch('ReceiveStock', { sku: 'mug', quantity: 3 }),
    await ada.dispatch('RegisterCustomer', { name: 'Ada', email: 'ada@example.com' }),
  ];
  expect(outcomes).toMatchObject(Array(4).fill(ACCEPTED));
  const orderIs = (status: string) =>
    vi.waitFor(
      async () => expect(await ada.query('MyOrders', {})).toMatchObject({ result: { items: [{ status }] } }),
      60_000,
    );
  return { baseUrl, token, ada, orderIs };
}

describePostgres('the shop as a service', () => {
  test('a customer orders and pays through the generated client', async () => {
    const { baseUrl, token, ada, orderIs } = await openShop();
    const anyone = createClient({ baseUrl });
    const products = await anyone.query('ListProducts', { categoryId: 'kitchen' });
    expect(products).toMatchObject({ result: { items: [{ sku: 'mug', price: 900 }] } });
    expect(await anyone.dispatch('PlaceOrder', ORDER)).toMatchObject({ code: 'unauthenticated', status: 401 });
    expect(await ada.dispatch('ReceiveStock', ORDER.lines[0])).toMatchObject({ code: 'forbidden', status: 403 });
    expect(await ada.dispatch('PlaceOrder', { ...ORDER, lines: [{ sku: 'mug', quantity: 0 }] })).toMatchObject({
      code: 'invalid-input',
      params: { issues: [{ path: 'lines[0].quantity' }] },
    });

    let requests = 0;
    const losesFirstAnswer = async (url: string, init: RequestInit) => {
      const response = await fetch(url, init);
      return ++requests === 1 ? Promise.reject(new TypeError('fetch failed')) : response;
    };
    const placed = await createClient({ baseUrl, token, fetch: losesFirstAnswer }).dispatch('PlaceOrder', ORDER);
    expect([placed, requests]).toMatchObject([{ ok: true, result: { total: 1800 } }, 2]);
    expect(await ada.dispatch('PlaceOrder', ORDER)).toMatchObject({ code: 'order-exists', status: 409 });

    await orderIs('reserved');
    expect(await ada.dispatch('PayOrder', { orderId: 'o1', cardToken: 'tok_visa' })).toMatchObject(ACCEPTED);
    await orderIs('paid');
    await vi.waitFor(() => expect(provider.receipts).toMatchObject([{ to: 'ada@example.com', total: 1800 }]), 60_000);
    expect(provider.charges).toMatchObject([{ amount: 1800, refunded: false }]);
  });

  function spawnWorker() {
    const commandLine = [...ATLAS_PROCESS, 'serve', '--only', 'consumers'];
    const worker = spawn(process.execPath, commandLine, { cwd: CHECKOUT, env, stdio: ['ignore', 'pipe', 'inherit'] });
    onTestFinished(() => void worker.kill('SIGKILL'));
    const stopping = gate();
    worker.stdout.on('data', (text) => `${text}`.includes('"stopping"') && stopping.open());
    return { worker, stopping: stopping.opened, exited: once(worker, 'exit') };
  }

  /** Ends with a worker whose charge the provider has made, and not yet confirmed. */
  async function payHalfWay() {
    const { worker, stopping, exited } = spawnWorker();
    const { ada, orderIs } = await openShop('--only', 'http');
    const [charged, confirmation] = [gate(), gate()];
    provider.after = () => {
      charged.open();
      return confirmation.opened;
    };
    await ada.dispatch('PlaceOrder', ORDER);
    await orderIs('reserved');
    await ada.dispatch('PayOrder', { orderId: 'o1', cardToken: 'tok_visa' });
    await charged.opened;
    return { worker, stopping, exited, orderIs, confirm: confirmation.open };
  }

  /** Does what is left as another worker would a minute later, when any lease has run out. */
  async function takeOver() {
    const store = postgres({ url: env.DATABASE_URL, schema: env.ATLAS_SCHEMA });
    const runtime = createRuntime({ registry, store, clock: () => Date.now() + 60_000 });
    onTestFinished(() => runtime.stop());
    await runtime.drain();
    expect(await runtime.status()).toMatchObject({ tasks: 0, deadLetters: 0 });
    expect(await runtime.read('payments', 'o1')).toMatchObject({ status: 'taken', chargeNumber: 1 });
    expect(provider.charges).toMatchObject([{ amount: 1800, refunded: false }]);
    const recorded = await sql(`SELECT FROM ${env.ATLAS_SCHEMA}."atlas$log" WHERE type = 'PaymentTaken'`);
    expect(recorded).toHaveLength(1);
    return provider.calls.filter(({ resource }) => resource === 'charges').map(({ key }) => key);
  }

  test('a worker killed in the middle of a payment leads to one charge and one recorded payment', async () => {
    const { worker, exited, confirm, orderIs } = await payHalfWay();
    worker.kill('SIGKILL');
    expect(await exited).toEqual([null, 'SIGKILL']);
    confirm();
    const keys = await takeOver();
    expect(keys).toEqual([keys[0], keys[0]]);
    await orderIs('paid');
  });

  test('a worker given SIGTERM finishes the payment first', async () => {
    const { worker, stopping, exited, confirm } = await payHalfWay();
    worker.kill('SIGTERM');
    await stopping;
    confirm();
    expect(await exited).toEqual([0, null]);
    expect(await takeOver()).toHaveLength(1);
  });
});
