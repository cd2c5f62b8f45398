import type { Files } from '../emit/index.js';
import { template } from '../emit/print/template.js';
import type { Capability } from '../model/model.js';
import { CONTRACT_FILE } from './contract.js';
import { contractOf } from './from-model.js';
import { contractLayout } from './layout.js';
import { ShapeSpeller } from './spell-shape.js';
import { type Yaml, yamlEntry } from './yaml.js';

interface Section {
  readonly key: string;
  readonly entries: readonly string[];
}

const render = template<{ name: string; heading: string; sections: readonly Section[] }>(
  new URL('./templates/contract.hbs', import.meta.url),
);

export function emitContract(capability: Capability): Files {
  const speller = new ShapeSpeller(capability.named);
  const document = contractLayout.write(contractOf(capability), {
    keepsEmpty: false,
    shape: ({ shape }) => speller.spell(shape),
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
