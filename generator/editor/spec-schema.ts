import { block } from '../model/language/editor-forms.js';
import { CALL_EXAMPLE, REACTION_EXAMPLE } from '../model/language/examples.js';
import { CAPABILITY_FILE, SCENARIOS_FILE, SHAPES_FILE } from '../model/language/files.js';
import { namesOf } from '../model/language/key.js';
import { ANY_READ_KEY, READ } from '../model/language/reads.js';
import { ANY_SHAPE } from '../model/language/shapes.js';
import { type Files, MARKER } from '../print/marker.js';

const otherFiles = { ...SHAPES_FILE, ...SCENARIOS_FILE };
const needingCapability = namesOf(CAPABILITY_FILE).filter((name) => name !== 'capability' && !(name in otherFiles));

const schema = {
  $comment: MARKER,
  $schema: 'http://json-schema.org/draft-07/schema#',
  title: 'Atlas spec',
  ...block({ ...CAPABILITY_FILE, ...otherFiles }),
  dependencies: Object.fromEntries(needingCapability.map((name) => [name, ['capability']])),
  definitions: {
    shape: ANY_SHAPE,
    key: ANY_READ_KEY,
    read: block(READ),
    example: block({ ...CALL_EXAMPLE, ...REACTION_EXAMPLE }),
  },
};

const text = `${JSON.stringify(schema)}\n`;

/** Completion and hover for capability, shapes and scenario files. It is the same for every project. */
export function emitSpecSchema(): Files {
  return [['spec.schema.json', text]];
}
