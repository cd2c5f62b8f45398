import { type Files, MARKER } from '../print/marker.js';
import { capabilityBlocks } from './capability-schema.js';
import { example, projectionExample, scenario, upgradeExample } from './example-schema.js';
import { key, read } from './read-schema.js';
import { ANYTHING, block, described, KEBAB_CASE, list, named, ref } from './schema-parts.js';
import { shape } from './shape-schema.js';

const schema = {
  $comment: MARKER,
  $schema: 'http://json-schema.org/draft-07/schema#',
  title: 'Atlas spec',
  ...block({
    capability: described("The capability's name, in kebab-case.", KEBAB_CASE),
    ...capabilityBlocks,
    shapes: described('Named shapes. Those in a `.shapes.yaml` file serve every capability.', named(ref('shape'))),
    actor: described("In a `.shapes.yaml` file: the actor's fields beside `id` and `roles`.", ref('shape')),
    scenarios: described('In a `.scenarios.yaml` file: stories that cross capabilities.', list(scenario)),
    fixtures: described('Free-form: a home for anchors.', ANYTHING),
  }),
  dependencies: Object.fromEntries(Object.keys(capabilityBlocks).map((name) => [name, ['capability']])),
  definitions: { shape, key, read, example, projectionExample, upgradeExample },
};

const text = `${JSON.stringify(schema, null, 2)}\n`;

/** Completion and hover for capability, shapes and scenario files. It is the same for every project. */
export function emitSpecSchema(): Files {
  return [['spec.schema.json', text]];
}
