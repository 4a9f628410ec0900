/** Calls a function once, at the earliest of the times that it was asked for. */
export class Alarm {
  readonly #ring: () => void;
  #at = Infinity;
  #cancel = () => {};

  constructor(ring: () => void) {
    this.#ring = ring;
  }

  set(afterMs: number): void {
    const at = performance.now() + afterMs;
    if (at >= this.#at) return;
    this.clear();
    this.#at = at;
    const fire = () => {
      this.#at = Infinity;
      this.#ring();
    };
    // A timer of 0 takes a millisecond, and this is on the path of every Task.
    if (afterMs <= 0) {
      const immediate = setImmediate(fire);
      this.#cancel = () => clearImmediate(immediate);
    } else {
      const timer = setTimeout(fire, Math.min(afterMs, 2 ** 31 - 1));
      this.#cancel = () => clearTimeout(timer);
    }
  }

  clear(): void {
    this.#cancel();
    this.#at = Infinity;
  }
}
