import { loadCapability } from '../../generator/emit/validators.js';
import type { Registry } from '../../runtime/index.js';
import { systemOf } from './specs.js';

/**
 * A registry straight from YAML, with the validators that `generate` would write. Each capability comes with
 * its decide module's default export, and its tasks module's. A part whose `file` ends in `.shapes.yaml` may give `tenancy`.
 */
export function registryOf(...parts: { spec: string; handlers?: object; tasks?: object; file?: string }[]) {
  const paths = parts.map(({ file }, at) => `specs/${file ?? `part${at}.yaml`}`);
  const system = systemOf(Object.fromEntries(parts.map(({ spec }, at) => [paths[at], spec])));
  const capabilities = system.capabilities.map((capability) => {
    const { handlers = {}, tasks } = parts[paths.indexOf(capability.file.path)];
    return { ...loadCapability(capability), handlers, taskHandlers: tasks };
  });
  const retired = system.capabilities.flatMap((capability) => capability.retired);
  return { capabilities, actor: system.actor, tenancy: system.tenancy, retired } as unknown as Registry;
}
