// `npm start`: two customers want the same mugs. One order is reserved and paid, and the policy cancels the other.
import { randomUUID } from 'node:crypto';
import { createRuntime, embedded, type Outcome, postgres, type TraceEntry } from 'atlas-spec/runtime';
import { registry } from '../generated/registry.js';
import { StandInProvider } from './provider/stand-in.js';

const url = process.env.DATABASE_URL;
const trace: TraceEntry[] = [];
const runtime = createRuntime({
  registry,
  store: url ? postgres({ url }) : embedded(),
  onTrace: (entry) => trace.push(entry),
});

// PostgreSQL remembers earlier runs, so each run has ids of its own.
const run = randomUUID().slice(0, 8);
const admin = { actor: { id: 'grace', roles: ['admin'] } };
const ada = { actor: { id: `ada-${run}`, roles: [] } };
const bob = { actor: { id: `bob-${run}`, roles: [] } };
const [categoryId, sku, adasOrder, bobsOrder] = [`kitchen-${run}`, `mug-${run}`, `a-${run}`, `b-${run}`];

async function accepted(pending: Promise<Outcome>): Promise<string> {
  const outcome = await pending;
  if (!outcome.ok) throw new Error(outcome.reason);
  return outcome.id;
}

function handlersOf(messageId: string): TraceEntry[] {
  return trace.filter((entry) => entry.messageId === messageId && entry.kind !== 'projection');
}

/** Prints what handled a message and, beneath it, all that this caused. */
function printTree(entry: TraceEntry, branch = '', indent = ''): void {
  const { kind, capability, type, outcome, code, produced } = entry;
  const verb = kind === 'reaction' ? 'reacts to' : kind === 'task' ? 'runs the task' : 'handles';
  const effects = produced.map((message) => (message.kind === 'timer' ? `timer ${message.type}` : message.type));
  const ending = code ? `${outcome} (${code})` : effects.join(', ') || 'done';
  console.log(`  ${branch}${capability} ${verb} ${type} → ${ending}`);
  const children = produced.flatMap(({ id }) => handlersOf(id));
  for (const child of children) {
    const isLast = child === children.at(-1);
    printTree(child, indent + (isLast ? '└─ ' : '├─ '), indent + (isLast ? '   ' : '│  '));
  }
}

async function tell(title: string, commandId: string, orderId: string): Promise<void> {
  await runtime.drain();
  console.log(`\n${title}`);
  for (const entry of handlersOf(commandId)) printTree(entry);
  const order = await runtime.read('orders', orderId);
  console.log(`  The order is ${order?.status}${order?.cancelReason ? `: ${order.cancelReason}` : ''}.`);
}

async function story(): Promise<void> {
  console.log(`The shop runs on ${url ? 'PostgreSQL' : 'the embedded database (set DATABASE_URL for PostgreSQL)'}.`);
  await accepted(runtime.dispatch('AddCategory', { categoryId, name: 'Kitchen' }, admin));
  await accepted(runtime.dispatch('AddProduct', { sku, name: 'Mug', categoryId, price: 900 }, admin));
  await accepted(runtime.dispatch('ReceiveStock', { sku, quantity: 3 }, admin));
  await accepted(runtime.dispatch('RegisterCustomer', { name: 'Ada', email: `${ada.actor.id}@example.com` }, ada));
  await accepted(runtime.dispatch('RegisterCustomer', { name: 'Bob', email: `${bob.actor.id}@example.com` }, bob));
  console.log('It has 3 mugs, and Ada and Bob each want 2.');

  // Nothing is delivered between the two, so both pass the unchecked look at the stock.
  const lines = [{ sku, quantity: 2 }];
  const first = await accepted(runtime.dispatch('PlaceOrder', { orderId: adasOrder, lines }, ada));
  const second = await accepted(runtime.dispatch('PlaceOrder', { orderId: bobsOrder, lines }, bob));
  await tell('Ada orders first.', first, adasOrder);
  await tell('Bob orders a moment later.', second, bobsOrder);

  const payment = await accepted(runtime.dispatch('PayOrder', { orderId: adasOrder, cardToken: 'tok_visa' }, ada));
  await tell('Ada pays, through a stand-in provider on this machine.', payment, adasOrder);
  console.log(`\nMugs still available: ${(await runtime.read('stock', sku))?.available}.`);
}

const provider = await StandInProvider.start();
process.env.SHOP_PROVIDER_URL = provider.url;
try {
  await story();
} catch (error) {
  console.error(`The demo stopped: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 1;
} finally {
  await runtime.stop();
  await provider.stop();
}
