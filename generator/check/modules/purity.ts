import { isBuiltin } from 'node:module';
import { cached } from '../../../runtime/spec-entry.js';
import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { impure } from '../../diagnostics/rules/modules.js';
import { type Module, spanOf } from './module.js';
import { enclosing } from './scopes.js';
import { isFunction, memberName, type Node, nameOf, wrapped } from './syntax.js';

interface Impurity {
  readonly effect: string;
  readonly fix: string;
}

const USE_A_TASK = 'Send a task, which may do I/O, and let it send its result back as a command.';
export const CLOCK = {
  effect: 'reads the clock',
  fix: "Use the handler's `now`, or a projection's `at`. `time` from atlas-spec/runtime does the arithmetic.",
};
const CHANCE = {
  effect: 'is random',
  fix: 'Use `d.id()` for a fresh id, or take the value from the input.',
};
const NETWORK = { effect: 'does I/O', fix: USE_A_TASK };
const PROCESS = {
  effect: 'differs from one run to the next',
  fix: 'Keep a setting in a record and declare a read of it, or use it in a task.',
};
const TIMER = { effect: 'runs code later', fix: 'Schedule a command with `d.schedule(type, payload, at)`.' };
const WAITING = {
  effect: 'makes the code asynchronous',
  fix: 'Return the decision itself. Declare what it needs under `reads:`, and put I/O in a task.',
};
const LOADING = { effect: 'loads code at run time', fix: 'Use an `import` statement at the top of the file.' };
const EVALUATING = { effect: 'runs code that cannot be checked', fix: 'Write the code in the module itself.' };
const COLLECTING = { effect: 'depends on when memory is collected', fix: 'Hold the value itself.' };

const IMPURE_GLOBALS = new Map<string, Impurity>([
  ['Date.now', CLOCK],
  ['Temporal.Now', CLOCK],
  ['performance', CLOCK],
  ['Math.random', CHANCE],
  ['crypto', { ...CHANCE, effect: 'is random or asynchronous' }],
  ['fetch', NETWORK],
  ['WebSocket', NETWORK],
  ['XMLHttpRequest', NETWORK],
  ['process', PROCESS],
  ['setTimeout', TIMER],
  ['setInterval', TIMER],
  ['setImmediate', TIMER],
  ['queueMicrotask', TIMER],
  ['Promise', WAITING],
  ['require', LOADING],
  ['eval', EVALUATING],
  ['Function', EVALUATING],
  ['WeakRef', COLLECTING],
  ['FinalizationRegistry', COLLECTING],
  ['navigator', PROCESS],
]);

const findings = new WeakMap<Module, readonly Diagnostic[]>();

export function checkPurity(module: Module): readonly Diagnostic[] {
  return cached(findings, module, () => [
    ...module.imports.flatMap(({ specifier, node }) => {
      const fix = /^(node:)?crypto$/.test(specifier) ? `${CHANCE.fix} Anything else belongs in a task.` : USE_A_TASK;
      return isBuiltin(specifier) && node.parent?.type !== 'ImportExpression'
        ? [report(node, specifier, { effect: 'is a Node module', fix })]
        : [];
    }),
    ...module.globals.flatMap((reference) => checkGlobal(reference, reference.name, module)),
    ...module.nodes.flatMap(checkSyntax),
  ]);
}

function report(node: Node, what: string, { effect, fix }: Impurity, length?: number): Diagnostic {
  const at = spanOf(node);
  return impure.at(length ? { ...at, end: at.start + length } : at, { problem: `\`${what}\` ${effect}`, fix });
}

/** `node` refers to the global `path`, such as `Date.now`. Its uses are followed through members and aliases. */
function checkGlobal(node: Node, path: string, module: Module): Diagnostic[] {
  const name = path.replace(/^((globalThis|global|window|self)\.)+/, '');
  const impurity = IMPURE_GLOBALS.get(name);
  const operator = (node.parent as { operator?: string }).operator;
  if (impurity) return operator === 'instanceof' && name === 'Function' ? [] : [report(node, name, impurity)];
  if (!/^(globalThis|global|window|self|Date|Math|Temporal)$/.test(name)) return [];

  const use = wrapped(node);
  const user = use.parent as Node;
  if (user.type === 'MemberExpression' && user.object === use) {
    return checkGlobal(user, `${name}.${memberName(user)}`, module);
  }
  if (user.type === 'VariableDeclarator' && user.init === use) return checkAlias(user.id, name, module);
  if (name !== 'Date' || !('callee' in user) || user.callee !== use) return [];
  if (user.type === 'CallExpression') return [report(user, 'Date()', CLOCK)];
  return user.arguments.length === 0 ? [report(user, 'new Date()', CLOCK)] : [];
}

function checkAlias(pattern: Node, path: string, module: Module): Diagnostic[] {
  if (pattern.type === 'ObjectPattern') {
    return pattern.properties.flatMap((property) => {
      if (property.type !== 'Property' || property.computed) return [];
      const member = `${path}.${nameOf(property.key)}`;
      const direct = checkGlobal(property.key, member, module);
      return direct.length > 0 ? direct : checkAlias(property.value, member, module);
    });
  }
  const references = module.bindings.get(pattern)?.references ?? [];
  return references.flatMap((use) => (use.start > pattern.start ? checkGlobal(use, path, module) : []));
}

function checkSyntax(node: Node): Diagnostic[] {
  if (isFunction(node) && node.async) {
    const isMethod =
      node.parent?.type === 'MethodDefinition' || (node.parent?.type === 'Property' && node.parent.method);
    return [report(isMethod ? (node.parent as Node) : node, 'async', WAITING, 'async'.length)];
  }
  // An `await` inside a function is skipped, because the function's `async` is reported.
  const awaits =
    (node.type === 'AwaitExpression' && node.argument.type !== 'ImportExpression') ||
    (node.type === 'ForOfStatement' && node.await);
  if (awaits && !isFunction(enclosing(node, isFunction))) return [report(node, 'await', WAITING)];
  return node.type === 'ImportExpression' ? [report(node, 'import()', LOADING)] : [];
}
