import { Refusal } from './problem.js';

const OVERLOADED = new Refusal('unavailable', 'the server is overloaded; try again shortly');

/** What all the requests in flight may hold together. Past it they are shed, and never queued. */
export class Capacity {
  constructor(
    public freeRequests: number,
    public freeBytes: number,
  ) {}
}

/** One request's share, from its arrival to its answer. */
export class Slot {
  private bytes = 0;

  constructor(private readonly capacity: Capacity) {
    if (capacity.freeRequests < 1) throw OVERLOADED;
    capacity.freeRequests--;
  }

  checkRoom(bytes: number): void {
    if (bytes > this.capacity.freeBytes) throw OVERLOADED;
  }

  hold(bytes: number): void {
    this.checkRoom(bytes);
    this.capacity.freeBytes -= bytes;
    this.bytes += bytes;
  }

  release(): void {
    this.capacity.freeRequests++;
    this.capacity.freeBytes += this.bytes;
  }
}
