import { readFileSync } from 'node:fs';
import Handlebars from 'handlebars';
import { MARKER } from './marker.js';

/**
 * A Handlebars template, read and compiled on first use. It holds layout only, so `data` must be encoded already.
 * `{{@marker}}` is the line that marks a file as generated.
 */
export function template<Data extends object>(file: URL): (data: Data) => string {
  let render: Handlebars.TemplateDelegate<Data> | undefined;
  return (data) => {
    render ??= Handlebars.compile(readFileSync(file, 'utf8'), { strict: true, noEscape: true, knownHelpersOnly: true });
    return render(data, { data: { marker: MARKER } });
  };
}
