// `pg` is CommonJS, and calls `require` for Node's own modules both when it loads and when it connects. In an ES module
// bundle, esbuild replaces `require` with a function that throws unless there is a global one. This file supplies that
// one, there and nowhere else, and must be imported before `pg`.
import { createRequire } from 'node:module';

try {
  if (typeof require === 'function') require('node:events');
} catch {
  globalThis.require = createRequire(process.execPath);
}
