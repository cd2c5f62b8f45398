import type { Entry, YamlNode } from '../load/nodes.js';
import { readDuration, readInt, readName, readNames, wrongValue } from '../load/readers.js';
import { Member } from './declarations.js';
import { checkSendable } from './effects.js';
import type { Receiver } from './handlers.js';
import { TASK } from './language/members.js';
import type { Task } from './model.js';
import { sortedNames } from './names.js';
import { readReads } from './reads/reads.js';
import type { CapabilityScope } from './scope.js';

const MISPLACED = {
  access: 'A task is only ever sent, like an `internal` command, so it has no `access`.',
  examples: 'A task does I/O, so it has no examples. A scenario can answer it with a `task` step.',
  emits: 'A task cannot emit. Let it send a command that does.',
  output: 'A task has no output. Let it send a command with what it found.',
};
const DEFAULT_ATTEMPTS = 10;
const DEFAULT_TIMEOUT_MS = 30_000;
/** Just under the longest wait that Node's timers can hold. */
const LONGEST_TIMEOUT_MS = 24 * 86_400_000;

function readTimeout({ findings }: CapabilityScope, node: YamlNode | undefined): number | undefined {
  const ms = readDuration(findings, node, '`timeout`');
  if (!node || ms === undefined || (ms >= 1 && ms <= LONGEST_TIMEOUT_MS)) return ms;
  return wrongValue(findings, node, '`timeout`', 'from `1ms` to `24d`');
}

export function startTask(scope: CapabilityScope, entry: Entry): Receiver<Task> {
  const { findings, links } = scope;
  const member = new Member(scope, entry, 'task', TASK, MISPLACED);
  const input = member.payload('input');
  const finish = (): Task => {
    const listed = member.get('sends') && readNames(findings, member.get('sends'), '`sends`');
    for (const send of listed ?? []) checkSendable(scope, send, 'sends');
    const onFailure = readName(findings, member.get('onFailure'), '`onFailure`');
    if (onFailure) links.sends.push({ ...onFailure, shape: input, shapeAt: onFailure.at, form: 'onFailure' });
    const concurrency = readInt(findings, member.get('concurrency'), '`concurrency`', 1);
    return {
      ...member.head,
      input,
      reads: readReads(scope, member.entry('reads'), { label: 'input', shape: input }, 'task').list,
      sends: listed ? sortedNames(listed) : [...scope.sends.keys()].sort(),
      attempts: readInt(findings, member.get('attempts'), '`attempts`', 1) ?? DEFAULT_ATTEMPTS,
      timeoutMs: readTimeout(scope, member.get('timeout')) ?? DEFAULT_TIMEOUT_MS,
      ...(concurrency !== undefined && { concurrency }),
      ...(onFailure && { onFailure: onFailure.name }),
      upgrades: [],
    };
  };
  return { name: entry.key, input, finish };
}
