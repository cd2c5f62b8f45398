import type { Invocation } from '../../../runtime/spec-entry.js';
import { hasErrors } from '../../diagnostics/diagnostic.js';
import { initProject } from '../../init/init.js';
import type { Script } from '../../init/manifest.js';
import { Project } from '../../project/project.js';
import { reportGeneration } from '../../project/report.js';

const NEXT: readonly (readonly [Script, string])[] = [
  ['test', "run the spec's examples"],
  ['demo', 'dispatch a command on the embedded database'],
  ['generate', 'after each edit of a spec'],
];

export async function init(invocation: Invocation, withTenants = false): Promise<void> {
  const { root, colours, print } = invocation;
  const { steps, scripts, manager, addedStarter, needsInstall, becomesModule } = initProject(root, withTenants);
  for (const { action, path } of steps) {
    const note = path === 'package.json' && becomesModule ? ' (the project is new, so it is now "type": "module")' : '';
    print(`${(action === 'kept' ? colours.dim : colours.green)(action.padEnd(7))} ${path}${note}`);
  }
  if (addedStarter) {
    const generation = await new Project(root).generate();
    reportGeneration(invocation, generation);
    if (hasErrors(generation.diagnostics)) invocation.exitCode = 1;
    if (steps.some(({ path, action }) => path === 'tsconfig.json' && action === 'kept')) {
      print(
        '\nYour tsconfig.json must include specs/ and generated/, be `strict`, and resolve modules as `nodenext` or `bundler`.',
      );
    }
  } else {
    print('specs/ already holds specs, so no starter was added.');
    if (withTenants)
      print('Run this in an empty folder to get the files for tenants, and see docs/tenants.md for how to add them.');
  }

  const next = NEXT.flatMap(([script, effect]) => {
    const name = scripts.get(script);
    // `bun test` would start Bun's own test runner, and not the script.
    const isShort = name === 'test' && manager !== 'bun';
    return name ? [[isShort ? `${manager} test` : `${manager} run ${name}`, effect] as const] : [];
  });
  if (needsInstall) next.unshift([`${manager} install`, 'fetch what was added to package.json']);
  print(`\nNext${root === invocation.terminal.cwd ? '' : `, in ${root}`}:`);
  for (const [commandLine, effect] of next) print(`  ${commandLine.padEnd(24)}${colours.dim(`# ${effect}`)}`);
}
