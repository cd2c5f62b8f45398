// Compiles the package into dist/, with the Handlebars templates beside the code that reads them.
import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, rmSync, statSync } from 'node:fs';

rmSync('dist', { recursive: true, force: true });
execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'tsconfig.build.json'], { stdio: 'inherit' });
cpSync('generator', 'dist/generator', {
  recursive: true,
  filter: (path) => path.endsWith('.hbs') || statSync(path).isDirectory(),
});
chmodSync('dist/generator/cli/main.js', 0o755);
