import type { Thing } from './thing.ts';

export class Scope {
  readonly variables: Map<string, Thing> = new Map();
  /** The names that a Python function assigns to in the scope around it. */
  outer: readonly string[] = [];
  private readonly parent: Scope | undefined;

  constructor(parent?: Scope) {
    this.parent = parent;
  }

  /** The nearest scope that binds the name. */
  owner(name: string): Scope | undefined {
    return this.variables.has(name) ? this : this.parent?.owner(name);
  }

  get(name: string): Thing | undefined {
    return this.variables.get(name) ?? this.parent?.get(name);
  }
}
