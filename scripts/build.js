// Compiles the package into dist/, with the starter files of `atlas init` beside the code that reads them.
import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, rmSync } from 'node:fs';

rmSync('dist', { recursive: true, force: true });
execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'tsconfig.build.json'], { stdio: 'inherit' });
cpSync('generator/init/templates', 'dist/generator/init/templates', { recursive: true });
chmodSync('dist/generator/cli/main.js', 0o755);
