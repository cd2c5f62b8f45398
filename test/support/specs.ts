import { analyse } from '../../generator/analyse.js';
import { renderText } from '../../generator/diagnostics/render/text.js';

export function sourcesOf(files: Record<string, string>) {
  return Object.entries(files).map(([path, text]) => ({ path, text }));
}

/** The model of specs given as text by path. Throws on errors; warnings are fine. */
export function systemOf(files: Record<string, string>) {
  const { system, diagnostics } = analyse(sourcesOf(files));
  if (!system) throw new Error(`The specs have errors:\n${renderText(diagnostics)}`);
  return system;
}
