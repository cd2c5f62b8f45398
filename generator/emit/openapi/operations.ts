import type { Access } from '../../../runtime/spec-entry.js';
import { type Capability, type Command, exposedBy, type JsonObject, type Query } from '../../model/model.js';
import { SchemaWriter } from '../../print/json-schema.js';
import { accepted, errorResponses, json, reference } from './responses.js';

/** Alternatives, any one of which will do. */
function security(access: Access): JsonObject[] {
  if (typeof access === 'object') return access.roles.map((role) => ({ bearer: [role] }));
  return access === 'public' ? [{}, { bearer: [] }] : [{ bearer: [] }];
}

/** A named shape becomes `orders.Line` in results, and `orders.input.Line` in inputs, where defaults may be left out. */
export function operationsOf(capability: Capability): Record<'paths' | 'schemas', JsonObject> {
  const { name: owner, named, tenancy, perTenant } = capability;
  const hasMembers = perTenant && tenancy && 'members' in tenancy;
  const [inputPrefix, resultPrefix] = [`${owner}.input.`, `${owner}.`];
  const refPrefix = (prefix: string): string => `#/components/schemas/${prefix}`;
  const inputs = new SchemaWriter(named, { side: 'writer', surplus: 'refuse', refPrefix: refPrefix(inputPrefix) });
  const results = new SchemaWriter(named, { side: 'reader', surplus: 'drop', refPrefix: refPrefix(resultPrefix) });

  const path = (kind: 'commands' | 'queries', handler: Command | Query): [string, JsonObject] => {
    const { name, intent, access, input, output, rejects } = handler;
    // A member's roles are in their record, so the token needs none.
    const memberRoles = hasMembers && typeof access === 'object' ? [...access.roles] : undefined;
    const parameters = [
      ...(perTenant ? [reference('parameters', hasMembers || access === 'public' ? 'Tenant' : 'OwnTenant')] : []),
      ...(kind === 'commands' ? [reference('parameters', 'IdempotencyKey')] : []),
    ];
    const post = {
      operationId: `${kind === 'commands' ? 'dispatch' : 'query'}${name}`,
      summary: name,
      ...(intent && { description: intent }),
      tags: [owner],
      security: security(memberRoles ? 'user' : access),
      ...(memberRoles && { 'x-member-roles': memberRoles }),
      ...(parameters.length > 0 && { parameters }),
      requestBody: { required: true, content: json(inputs.schemaOf(input.shape)) },
      responses: {
        200: output
          ? accepted(results.schemaOf(output.shape), 'live' in handler && handler.live)
          : reference('responses', 'Accepted'),
        ...errorResponses(rejects, capability),
      },
    };
    return [`/${kind}/${name}`, { post }];
  };
  const definitions = (prefix: string, writer: SchemaWriter): [string, JsonObject][] =>
    Object.entries(writer.definitions()).map(([name, schema]) => [prefix + name, schema]);

  const { commands, queries } = exposedBy(capability);
  const paths = [...commands.map((one) => path('commands', one)), ...queries.map((one) => path('queries', one))];
  return {
    paths: Object.fromEntries(paths),
    schemas: Object.fromEntries([...definitions(resultPrefix, results), ...definitions(inputPrefix, inputs)]),
  };
}
