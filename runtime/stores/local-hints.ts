/** `notify` and `listen` within one process. */
export class LocalHints {
  private readonly listeners = new Set<(subject: string) => void>();

  get hasListeners(): boolean {
    return this.listeners.size > 0;
  }

  notify(subject: string): void {
    for (const hear of this.listeners) hear(subject);
  }

  listen(hear: (subject: string) => void): () => void {
    this.listeners.add(hear);
    return () => this.listeners.delete(hear);
  }
}
