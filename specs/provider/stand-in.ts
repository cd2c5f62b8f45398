// A provider for the demo and the tests. It listens on loopback, keeps its books in memory and acts once for each key.
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import { DECLINED, NO_CHARGE, type ProviderRequests } from './client.js';

/** The one card that is always declined. */
export const DECLINED_CARD = 'tok_declined';

export type ProviderCall = {
  [Resource in keyof ProviderRequests]: {
    readonly resource: Resource;
    readonly key: string;
    readonly body: ProviderRequests[Resource];
  };
}[keyof ProviderRequests];

/** Holds a call for as long as its promise is pending. If it throws, the answer is 503. */
export type Hook = (call: ProviderCall) => unknown;

export class StandInProvider {
  /** The value for SHOP_PROVIDER_URL. */
  url = '';
  /** Every call, repeats included. */
  readonly calls: ProviderCall[] = [];
  readonly charges: { readonly reference: string; readonly amount: number; refunded: boolean }[] = [];
  readonly receipts: ProviderRequests['receipts'][] = [];
  /** Runs before the provider acts. */
  before: Hook | undefined;
  /** Runs after it has acted and before it answers, which is when a caller is left not knowing. */
  after: Hook | undefined;

  private readonly answers = new Map<string, number>();
  private readonly refunded = new Set<string>();
  private readonly server = createServer(async (request, response) => {
    response.writeHead(await this.answer(request).catch(() => 503)).end();
  });

  static async start(port = 0): Promise<StandInProvider> {
    const provider = new StandInProvider();
    await once(provider.server.listen(port, '127.0.0.1'), 'listening');
    const address = provider.server.address();
    provider.url = `http://127.0.0.1:${typeof address === 'object' ? address?.port : port}`;
    return provider;
  }

  async stop(): Promise<void> {
    this.server.close().closeAllConnections();
    await once(this.server, 'close');
  }

  private async answer(request: IncomingMessage): Promise<number> {
    const key = request.headers['idempotency-key'];
    if (request.method !== 'POST' || typeof key !== 'string') return 400;
    const call = { resource: request.url?.slice(1), key, body: await json(request) } as ProviderCall;
    this.calls.push(call);
    await this.before?.(call);
    const status = this.answers.get(key) ?? this.act(call);
    this.answers.set(key, status);
    await this.after?.(call);
    return status;
  }

  private act({ resource, body }: ProviderCall): number {
    switch (resource) {
      case 'charges':
        if (body.cardToken === DECLINED_CARD || this.refunded.has(body.reference)) return DECLINED;
        this.charges.push({ reference: body.reference, amount: body.amount, refunded: false });
        return 200;
      case 'refunds':
        this.refunded.add(body.reference);
        for (const charge of this.charges) charge.refunded ||= charge.reference === body.reference;
        return this.charges.some(({ reference }) => reference === body.reference) ? 200 : NO_CHARGE;
      case 'receipts':
        this.receipts.push(body);
        return 200;
      default:
        return 404;
    }
  }
}
