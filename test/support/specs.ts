import { analyse } from '../../generator/compile.js';
import { renderText } from '../../generator/diagnostics/render/text.js';

export function sourcesOf(files: Record<string, string>) {
  return Object.entries(files).map(([path, text]) => ({ path, text }));
}

/** The model of specs given as text by path. Throws on errors; warnings are fine. */
export function systemOf(files: Record<string, string>) {
  const { system, diagnostics } = analyse(sourcesOf(files));
  if (!system)
    throw new Error(
      `The specs have errors:\n${renderText(diagnostics.filter(({ severity }) => severity === 'error'))}`,
    );
  return system;
}

/** The model as plain data, without positions. */
export function modelOf(files: Record<string, string>) {
  const isPlace = (key, value) => key === 'file' || (key === 'at' && value?.file !== undefined);
  return JSON.parse(JSON.stringify(systemOf(files), (key, value) => (isPlace(key, value) ? undefined : value)));
}

/** The one capability `a`, from the rest of its file. */
export function capabilityOf(text: string) {
  return systemOf({ 'specs/a.yaml': `capability: a\n${text}` }).capabilities[0];
}

export function messagesOf(text: string) {
  const { diagnostics } = analyse(sourcesOf({ 'specs/a.yaml': `capability: a\n${text}` }));
  return diagnostics.map(({ code, message }) => `${code} ${message}`);
}
