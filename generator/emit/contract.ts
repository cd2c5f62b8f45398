import { CONTRACT_FILE, contractOf } from '../contract/contract.js';
import { ShapeSpeller } from '../contract/spell-shape.js';
import { compact, type Yaml, yamlEntry } from '../contract/yaml.js';
import { CONTRACT } from '../model/language/files.js';
import type { Capability } from '../model/model.js';
import type { Files } from '../print/marker.js';
import { template } from '../print/template.js';

interface Section {
  readonly key: string;
  readonly entries: readonly string[];
}

const render = template<{ name: string; heading: string; sections: readonly Section[] }>(
  new URL('./templates/contract.hbs', import.meta.url),
);

export function emitContract(capability: Capability): Files {
  const speller = new ShapeSpeller(capability.named);
  const document = CONTRACT.write(contractOf(capability), {
    keepsEmpty: false,
    shape: ({ shape }) => speller.spell(shape),
    compact,
  });
  const shapes = speller.definitions();
  if (shapes.size > 0) document.set('shapes', shapes);

  let heading = '';
  const sections: Section[] = [];
  for (const [key, value] of document) {
    if (key === 'actor' || !(value instanceof Map)) heading += yamlEntry(key, value);
    else
      sections.push({
        key,
        entries: [...value].map(([name, entry]: [string, Yaml]) => yamlEntry(name, entry, '  ').trimEnd()),
      });
  }
  const { name } = capability;
  return [[`${name}/${CONTRACT_FILE}`, render({ name, heading: heading.trimEnd(), sections })]];
}
