import { fork } from 'node:child_process';

/** Runs a TypeScript file as a process of its own, with `settings` as JSON in its first argument. */
export function startChild(file: URL, settings: object) {
  const child = fork(file, [JSON.stringify(settings)], {
    execArgv: ['--conditions=atlas-source', '--import', import.meta.resolve('tsx')],
    stdio: ['ignore', 'inherit', 'pipe', 'ipc'],
  });
  let stderr = '';
  child.stderr?.on('data', (chunk) => {
    stderr += chunk;
  });
  const abandon = () => child.kill('SIGKILL');
  process.once('exit', abandon);
  const exited = new Promise<{ signal: string | null; stderr: string }>((resolve) => {
    child.once('close', (_, signal) => {
      process.off('exit', abandon);
      resolve({ signal, stderr });
    });
  });
  return {
    process: child,
    exited,
    /** Its first message; undefined if it ends without one. */
    spoke: new Promise((resolve) => child.once('message', resolve).once('close', () => resolve(undefined))),
    kill() {
      abandon();
      return exited;
    },
  };
}
