// The responses of an operation, and the components that all operations share.
import {
  EVENT_STREAM,
  LONGEST_IDEMPOTENCY_KEY,
  SERVER_CODES,
  statusOf,
  TENANT_HEADER,
  type Tenancy,
} from '../../../runtime/spec-entry.js';
import type { Capability, JsonObject } from '../../model/model.js';

/** The statuses that a correct caller meets, with the names of their shared responses. The rest are `default`. */
const SHARED: Readonly<Record<number, string>> = {
  400: 'InvalidInput',
  401: 'Unauthenticated',
  403: 'Forbidden',
  409: 'Conflict',
  422: 'Rejected',
  503: 'Unavailable',
};

const HEADERS: Readonly<Record<number, JsonObject>> = {
  401: { 'WWW-Authenticate': { schema: { type: 'string' } } },
  503: { 'Retry-After': { description: 'Seconds to wait.', schema: { type: 'integer' } } },
};

/** OpenAPI 3.1 has no way to give the schema of each event. */
const EVENTS: JsonObject = {
  type: 'string',
  description:
    'An event now, and one for each new answer. Its `data` is the JSON answer, or `{ ok: false, code, params, reason, status }`.',
};

export function reference(kind: 'schemas' | 'responses' | 'parameters', name: string): JsonObject {
  return { $ref: `#/components/${kind}/${name}` };
}

export function json(schema: JsonObject): JsonObject {
  return { 'application/json': { schema } };
}

export function accepted(result?: JsonObject, isLive = false): JsonObject {
  const properties = { ok: { const: true }, id: { type: 'string', format: 'uuid' }, ...(result && { result }) };
  const content = json({ type: 'object', properties, required: Object.keys(properties) });
  return { description: 'Accepted.', content: isLive ? { ...content, [EVENT_STREAM]: { schema: EVENTS } } : content };
}

function serverCodes(hasStatus: (status: number) => boolean, tenancy?: Tenancy): string[] {
  return Object.entries(SERVER_CODES).flatMap(([code, status]) =>
    hasStatus(status) && (tenancy || code !== 'tenant-required') ? [code] : [],
  );
}

function problem(codes: readonly string[], headers?: JsonObject): JsonObject {
  const schema = { allOf: [reference('schemas', 'Problem'), { properties: { code: { enum: codes } } }] };
  return {
    description: codes.map((code) => `\`${code}\``).join(', '),
    ...(headers && { headers }),
    content: { 'application/problem+json': { schema } },
  };
}

function problemAt(status: number, tenancy: Tenancy | undefined, ownCodes: readonly string[] = []): JsonObject {
  return problem([...new Set([...ownCodes, ...serverCodes((other) => other === status, tenancy)])], HEADERS[status]);
}

export function errorResponses(rejects: readonly string[], { statuses, tenancy }: Capability): JsonObject {
  const own = [...new Set(rejects.map((code) => statusOf(code, statuses)))].map((status) => {
    const codes = rejects.filter((code) => statusOf(code, statuses) === status);
    return [status, problemAt(status, tenancy, codes)];
  });
  const shared = Object.entries(SHARED).map(([status, name]) => [status, reference('responses', name)]);
  return Object.fromEntries([...shared, ...own, ['default', reference('responses', 'Other')]]);
}

export const PROBLEM_SCHEMA: JsonObject = {
  description: 'Problem details (RFC 9457). For `invalid-input`, `params.issues` lists each `path` and `message`.',
  type: 'object',
  properties: {
    type: { type: 'string' },
    title: { type: 'string' },
    status: { type: 'integer' },
    code: { type: 'string' },
    params: { type: 'object' },
    detail: { type: 'string' },
  },
  required: ['type', 'title', 'status', 'code', 'params', 'detail'],
};

function tenantParameters(tenancy: Tenancy): JsonObject {
  const header = { name: TENANT_HEADER, in: 'header', schema: { type: 'string', pattern: '^[A-Za-z0-9._-]{1,64}$' } };
  const description = 'The tenant in which the call is made.';
  const Tenant = { ...header, description, required: true };
  if ('members' in tenancy) return { Tenant };
  return { Tenant, OwnTenant: { ...header, description: `${description} By default, the caller's own.` } };
}

export function sharedComponents(tenancy: Tenancy | undefined): JsonObject {
  return {
    securitySchemes: { bearer: { type: 'http', scheme: 'bearer', bearerFormat: 'JWT' } },
    parameters: {
      IdempotencyKey: {
        name: 'Idempotency-Key',
        in: 'header',
        description: 'The same caller, key and input get the first accepted answer again.',
        schema: { type: 'string', minLength: 1, maxLength: LONGEST_IDEMPOTENCY_KEY },
      },
      ...(tenancy && tenantParameters(tenancy)),
    },
    responses: {
      Accepted: accepted(),
      ...Object.fromEntries(Object.entries(SHARED).map(([status, name]) => [name, problemAt(Number(status), tenancy)])),
      Other: { ...problem(serverCodes((status) => !SHARED[status])), description: 'Any other failure.' },
    },
  };
}
