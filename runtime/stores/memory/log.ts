import { LOAD_BYTES, type LoggedMessage, type LogQuery, type Message, topicOf } from '../store.js';

/** Commits are serial here, so a message is numbered as it arrives. */
export class MemoryLog {
  /** By position, less one. A pruned command leaves a hole. */
  private readonly messages: (LoggedMessage | undefined)[] = [];

  get head(): number {
    return this.messages.length;
  }

  append(message: Message): void {
    this.messages.push({ ...message, position: this.head + 1 });
  }

  read({ topics, after, upTo, limit, maxBytes }: LogQuery): LoggedMessage[] {
    const found: LoggedMessage[] = [];
    let bytes = 0;
    for (let at = after; at < Math.min(upTo, this.head) && found.length < limit && bytes < maxBytes; at++) {
      const message = this.messages[at];
      if (!message || !('tenant' in topics ? message.tenant === topics.tenant : topics.includes(topicOf(message))))
        continue;
      found.push(message);
      bytes += message.bytes;
    }
    return found;
  }

  topics(after: number, upTo: number): Map<string, number> {
    const counts = new Map<string, number>();
    for (const message of this.messages.slice(after, upTo)) {
      if (message) counts.set(topicOf(message), (counts.get(topicOf(message)) ?? 0) + 1);
    }
    return counts;
  }

  descendants(rootId: string, limit: number): LoggedMessage[] {
    const found = this.messages.filter((message): message is LoggedMessage => message?.rootId === rootId);
    let bytes = 0;
    return found.slice(0, limit).map((message) => {
      bytes += message.bytes;
      return bytes > LOAD_BYTES ? { ...message, payload: null } : message;
    });
  }

  erase(tenant: string, after: number, upTo: number): number {
    const erased = this.messages.slice(after, upTo).filter((message) => message?.tenant === tenant);
    for (const message of erased) this.messages[(message as LoggedMessage).position - 1] = undefined;
    return erased.length;
  }

  erasePayloads(ids: ReadonlySet<string>): void {
    for (const [at, message] of this.messages.entries())
      if (message && ids.has(message.id)) this.messages[at] = { ...message, payload: null, bytes: 0 };
  }

  /** The last message stays, as it does on PostgreSQL. */
  prune(cursors: ReadonlyMap<string, number>, before: number): number {
    let pruned = 0;
    for (const message of this.messages.slice(0, -1)) {
      if (!message?.recipient || message.at >= before || message.position > (cursors.get(message.recipient) ?? 0))
        continue;
      this.messages[message.position - 1] = undefined;
      pruned++;
    }
    return pruned;
  }
}
