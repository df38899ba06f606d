/** A map that stays small by forgetting what was set longest ago. */
export class Recent<K, V> extends Map<K, V> {
  readonly #capacity: number;
  #newest: K | undefined;

  constructor(capacity: number) {
    super();
    this.#capacity = capacity;
  }

  /** A `Map` steps over what was deleted from it, so this deletes seldom: a sixteenth goes at once. */
  override set(key: K, value: V): this {
    if (key !== this.#newest) this.delete(key);
    this.#newest = key;
    if (this.size >= this.#capacity && !this.has(key))
      for (const old of this.keys().take(Math.ceil(this.#capacity / 16))) this.delete(old);
    return super.set(key, value);
  }
}
