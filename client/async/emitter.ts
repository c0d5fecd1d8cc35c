/** Typed events with one value each. Node's emitter does not exist in a browser, and `EventTarget` has no types. */
export class Emitter<Events> {
  readonly #listeners: { [Name in keyof Events]?: Set<(value: Events[Name]) => void> } = {};

  on<Name extends keyof Events>(name: Name, listener: (value: Events[Name]) => void): this {
    this.#listeners[name] = (this.#listeners[name] ?? new Set<typeof listener>()).add(listener);
    return this;
  }

  off<Name extends keyof Events>(name: Name, listener: (value: Events[Name]) => void): this {
    this.#listeners[name]?.delete(listener);
    return this;
  }

  protected emit<Name extends keyof Events>(name: Name, value: Events[Name]): void {
    // Iterate over a copy, so that a listener which is added meanwhile does not get this event.
    for (const listener of Array.from(this.#listeners[name] ?? [])) listener(value);
  }
}
