import { CONTRACT_FILE, contractOf } from '../contract/contract.js';
import { ShapeSpeller } from '../contract/spell-shape.js';
import { compact, type Yaml, yamlEntry } from '../contract/yaml.js';
import { CONTRACT } from '../model/language/files.js';
import type { Capability } from '../model/model.js';
import { commentText } from '../print/encode.js';
import { type Files, MARKER } from '../print/marker.js';

export function emitContract(capability: Capability): Files {
  const speller = new ShapeSpeller(capability.named);
  const document = CONTRACT.write(contractOf(capability), {
    keepsEmpty: false,
    shape: ({ shape }) => speller.spell(shape),
    compact,
  });
  const shapes = speller.definitions();
  if (shapes.size > 0) document.set('shapes', shapes);

  let heading = `# ${MARKER}
# The contract of ${commentText(capability.name)}, with its shapes resolved. Review changes here; \`atlas diff\` judges them.
`;
  let sections = '';
  for (const [key, value] of document) {
    if (key === 'actor' || !(value instanceof Map)) {
      heading += yamlEntry(key, value);
    } else {
      const entries = [...value].map(([name, entry]: [string, Yaml]) => `${yamlEntry(name, entry, '  ').trimEnd()}\n`);
      sections += `\n${key}:\n${entries.join('\n')}`;
    }
  }
  return [[`${capability.name}/${CONTRACT_FILE}`, heading + sections]];
}
