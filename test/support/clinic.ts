// One collection with a sensitive value in every kind of place, and a view of the same name.
import { registryOf } from './registry.js';

const RECORD = `
      fullName: string
      age: int
      weight: number
      insured: { $type: boolean, $default: true }
      key: string
      tenant: string
      pin: sensitive string
      phones: [sensitive string]
      home: { $type: { city: string }, $sensitive: true }
      contacts: [{ name: string, phone: sensitive string }]
      byYear: { $map: { visits: int, notes: { $map: [sensitive string] } } }
      pays: { $tag: by, $oneOf: { card: { brand: string, number: sensitive string }, cash: {} } }
      cover: { $tag: by, $oneOf: { private: sensitive Policy, state: { policy: string } } }
      family: Person`;

export const PATIENT = {
  fullName: 'Ada',
  age: 36,
  weight: 61.5,
  key: 'k',
  tenant: 't',
  pin: 'secret',
  phones: ['secret'],
  home: { city: 'secret' },
  contacts: [{ name: 'Bob', phone: 'secret' }],
  byYear: { 2026: { visits: 2, notes: { a: ['secret'] } } },
  pays: { by: 'card', brand: 'visa', number: 'secret' },
  cover: { by: 'private', policy: 'secret' },
  family: { name: 'Eve', blood: 'secret', children: [{ name: 'Tom', blood: 'secret', children: [] }] },
};

interface Variant {
  record?: string;
  from?: string;
  upgrade?: (old) => object;
  step?: number;
  hasView?: boolean;
  tenants?: boolean;
}

export function clinic({ record, from, upgrade, step = 1, hasView = true, tenants }: Variant = {}) {
  const spec = `
capability: clinic
shapes:
  Policy: { policy: string }
  Person: { name: string, blood: sensitive string, children: [Person] }
owns:
  patients:
    record: ${record ?? `${RECORD}\n    indexes: [[age]]\n    unique: [{ fields: [pin], or: taken }]`}
${from ? `upgrades: { patients: [{ from: ${from} }] }` : ''}
emits:
  WasPut: { key: string }
commands:
  Put:
    access: internal
    input: { key: string, record: json }
    examples: [{ name: puts, input: { key: a, record: {} }, expect: { writes: [patients/a], emits: [WasPut] } }]
${hasView ? `views: { patients: { version: ${step}, row: { id: string, puts: int }, key: id, on: { WasPut: { needs: { key: string }, key: fact.key } } } }` : ''}
`;
  function count({ key, row }) {
    if (key === 'poison') throw new Error('cannot be projected');
    return { id: key, puts: (row?.puts ?? 0) + step };
  }
  const handlers = {
    commands: {
      Put: ({ input: { key, record } }, d) =>
        d.accept({ write: [d.write('patients', key, record)], emit: [d.fact('WasPut', { key })] }),
    },
    views: { patients: { WasPut: count } },
    upgrades: upgrade && { patients: [upgrade] },
  };
  const tenancy = { file: 'common.shapes.yaml', spec: 'actor: { org?: string }\ntenancy: { actor: org }' };
  return registryOf({ spec, handlers }, ...(tenants ? [tenancy] : []));
}
