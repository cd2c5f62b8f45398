// One run of a task's function, from its arguments to a checked result.
import { BUILD } from '../decide/decide.js';
import { checkEffects, effectsInvalid, type MessageEffect } from '../decide/effects.js';
import { asFailure, Failure } from '../decide/failure.js';
import { callable, type Handler } from '../decide/handler.js';
import { copy, type Fields, isObject } from '../support/objects.js';

export type TaskResult =
  | { readonly send: readonly MessageEffect[] }
  /** `final` when trying again cannot help. */
  | { readonly failure: Failure; readonly final: boolean };

/** `t`. */
export const TASK_BUILD = {
  send: BUILD.send,
  done: (asked: unknown = {}): Fields => ({ decision: 'done', asked }),
  fail: (code: unknown): Fields => ({ decision: 'fail', code }),
};

export function checkTaskResult(handler: Handler, returned: unknown): TaskResult {
  const { decision, asked, code } = isObject(returned) ? returned : ({} as Fields);
  try {
    if (decision === 'fail') {
      // The code is logged and listed, so it must be a constant, and not whatever a provider answered.
      const constant = typeof code === 'string' && /^[a-z][a-z0-9-]{0,99}$/.test(code);
      throw new Failure(constant ? code : 'task-failed', `${handler.name} gave up`, {}, constant ? undefined : code);
    }
    if (decision !== 'done') throw new Failure('decide-failed', `${handler.name} must return t.done(…) or t.fail(…)`);
    if (!isObject(asked) || Object.keys(asked).some((name) => name !== 'send')) {
      throw effectsInvalid(handler, 'may give t.done only `send`; send a command to change a record or emit a fact');
    }
    return { send: checkEffects(handler, asked, []).messages };
  } catch (error) {
    return { failure: asFailure(error), final: true };
  }
}

/** Ends at the timeout even if the function ignores its signal; what that returns later is dropped. */
export function attemptTask(
  handler: Handler,
  given: { readonly input: unknown; readonly state: Fields; readonly id: string; readonly attempt: number },
  timeoutMs: number,
): Promise<TaskResult> {
  return new Promise((resolve) => {
    const controller = new AbortController();
    const timer = setTimeout(() => {
      resolve({
        failure: new Failure('task-timed-out', `${handler.name} took longer than ${timeoutMs} ms`),
        final: false,
      });
      controller.abort(new DOMException(`${handler.name} timed out`, 'TimeoutError'));
    }, timeoutMs);
    const run = async (): Promise<unknown> =>
      callable(handler.run, handler.name)({ ...copy(given), signal: controller.signal }, TASK_BUILD);
    run()
      .then(
        (returned) => resolve(checkTaskResult(handler, returned)),
        (error: unknown) => {
          const failure =
            error instanceof Failure
              ? error
              : new Failure('task-failed', `${handler.name} threw`, {}, error ?? 'nothing');
          resolve({ failure, final: false });
        },
      )
      .then(() => clearTimeout(timer));
  });
}
