const MAX_RECENT: number = 24;

/**
 * An immutable map that is cheap to change. A long script has hundreds of variables, and copying them all for each
 * assignment would be most of its cost.
 */
export class LayeredMap<V> {
  private readonly base: ReadonlyMap<string, V>;
  /** Undefined hides an entry of `base`. */
  private readonly recent: ReadonlyMap<string, V | undefined>;

  constructor(base: ReadonlyMap<string, V>, recent: ReadonlyMap<string, V | undefined> = new Map()) {
    this.base = base;
    this.recent = recent;
  }

  get(key: string): V | undefined {
    return this.recent.has(key) ? this.recent.get(key) : this.base.get(key);
  }

  keys(): string[] {
    return [...new Set([...this.base.keys(), ...this.recent.keys()])].filter((key) => this.get(key) !== undefined);
  }

  /** Every key whose value may differ in the other map. */
  keysApart(other: LayeredMap<V>): Set<string> {
    const keys = new Set([...this.recent.keys(), ...other.recent.keys()]);
    if (this.base === other.base) return keys;
    for (const [key, value] of this.base) if (other.base.get(key) !== value) keys.add(key);
    for (const key of other.base.keys()) if (!this.base.has(key)) keys.add(key);
    return keys;
  }

  /** Undefined removes an entry. */
  with(changes: Iterable<readonly [string, V | undefined]>): LayeredMap<V> {
    const recent = new Map(this.recent);
    for (const [key, value] of changes) recent.set(key, value);
    if (recent.size <= MAX_RECENT) return new LayeredMap(this.base, recent);
    const base = new Map(this.base);
    for (const [key, value] of recent) {
      if (value === undefined) base.delete(key);
      else base.set(key, value);
    }
    return new LayeredMap(base);
  }
}
