// How the tasks reach the provider of payments and email.

/** What each of the provider's resources takes. */
export interface ProviderRequests {
  readonly charges: { readonly reference: string; readonly amount: number; readonly cardToken: string | null };
  /** Gives back the charge with this reference, if there is one, and declines any that arrives later. */
  readonly refunds: { readonly reference: string };
  readonly receipts: { readonly to: string; readonly orderId: string; readonly total: number };
}

export const DECLINED = 402;
/** The answer to a refund of a charge that was never made. */
export const NO_CHARGE = 410;

/**
 * Throws unless the provider gives a definite answer, so that the task is tried again. The task's id is the same on
 * every attempt, so as the idempotency key it makes the provider act once.
 */
export async function callProvider<Resource extends keyof ProviderRequests>(
  resource: Resource,
  request: ProviderRequests[Resource],
  task: { readonly id: string; readonly signal: AbortSignal },
): Promise<'done' | 'declined' | 'no-charge'> {
  const provider = process.env.SHOP_PROVIDER_URL;
  if (!provider) throw new Error('no provider is configured; set SHOP_PROVIDER_URL to its address');
  const response = await fetch(`${provider.replace(/\/$/, '')}/${resource}`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', 'idempotency-key': task.id },
    body: JSON.stringify(request),
    signal: task.signal,
    // A card or an address goes to the configured host and to no other.
    redirect: 'error',
  });
  await response.body?.cancel();
  if (response.status === DECLINED) return 'declined';
  if (response.status === NO_CHARGE && resource === 'refunds') return 'no-charge';
  if (!response.ok) throw new Error(`the provider answered ${response.status} for ${resource}`);
  return 'done';
}
