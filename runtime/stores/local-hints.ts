/** `notify` and `listen` for a store that lives in one process. */
export class LocalHints {
  private readonly listeners = new Set<(subject: string) => void>();

  notify(subject: string): void {
    for (const hear of this.listeners) hear(subject);
  }

  listen(hear: (subject: string) => void): () => void {
    this.listeners.add(hear);
    return () => this.listeners.delete(hear);
  }
}
