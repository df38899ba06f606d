import { setImmediate } from 'node:timers/promises';
import { concat, derive, HOLE, isKnown, literal, UNKNOWN, type Value } from '../../shell/value.ts';
import { invoke, propertyOf, valueNamed } from './calls.ts';
import { LANGUAGES } from './languages.ts';
import { isUnentered, isWorthEntering } from './library/listing.ts';
import { negated, operate } from './operators.ts';
import type { Library, Runtime } from './runtime.ts';
import { Scope } from './scope.ts';
import { statements } from './statements.ts';
import { callLibrary, type Entry, group, type Node, type NodeOf, Reader } from './syntax.ts';
import {
  append,
  either,
  elementOf,
  forChoices,
  itemsOf,
  listOf,
  textOf,
  type Thing,
  truthOf,
  unknown,
} from './thing.ts';
import { tokenize } from './tokenize.ts';

/** After this many steps, the rest of each loop is taken in a single pass. */
const LOOP_STEPS = 60_000;
const MAX_STEPS = 600_000;
/** Whatever is done with a long list may go through all of it. */
const ITEMS_PER_STEP = 256;
const STEPS_PER_TURN = 256;
const MAX_DEPTH = 32;
const MAX_CALLS = 64;

/** Follows a script's values without running it. Where a condition can't be decided, both ways are taken. */
export class Evaluator {
  private steps: number = 0;
  private nextPause: number = STEPS_PER_TURN;
  /** The `return`, `break` or `continue` that is under way. */
  private jump: NodeOf<'jump'>['to'] | undefined;
  private returned: Thing | undefined;
  private yielded: Thing | undefined;
  private readonly active: Set<object | string> = new Set();
  private calls: number = 0;
  /** The values that variables had before the innermost stretch of code that may not run. */
  private overwritten: [Scope, string, Thing][] | undefined;
  readonly runtime: Runtime;
  readonly library: Library;

  constructor(runtime: Runtime, library: Library) {
    this.runtime = runtime;
    this.library = library;
  }

  async run(code: Value, scope: Scope): Promise<Thing> {
    const language = LANGUAGES[this.runtime.language];
    const tokens = tokenize(code.text, language);
    // A download that is pasted between quotes is data.
    const isCode = isKnown(code) || tokens.some(({ type, text }) => type === 'word' && text.includes(HOLE));
    if (isCode) this.runtime.call.interpret(code);
    if (this.active.has(code.text)) return unknown();
    if (this.active.add(code.text).size > MAX_DEPTH) throw new RangeError(`more than ${MAX_DEPTH} levels of eval`);
    const result = await this.evaluate(statements(new Reader(group(tokens, language), language)), scope);
    this.active.delete(code.text);
    this.jump = undefined;
    return result;
  }

  async evaluate(node: Node, scope: Scope): Promise<Thing> {
    if (++this.steps > MAX_STEPS) throw new RangeError(`more than ${MAX_STEPS} steps`);
    // Waiting lets other verdicts pass, and unwinds the stack, which a long chain of operators would otherwise overflow.
    if (this.steps >= this.nextPause) {
      this.nextPause = this.steps + STEPS_PER_TURN;
      await setImmediate();
    }
    switch (node.type) {
      case 'text': {
        const parts: Thing[] = [];
        for (const part of node.parts) {
          parts.push(typeof part === 'string' ? { value: this.pasted(part, scope) } : await this.evaluate(part, scope));
        }
        return forChoices(parts, async (chosen) => textOf(concat(chosen.map(({ value }) => value))));
      }
      case 'number':
        return { value: literal(node.text), isNumber: true };
      case 'name': {
        const thing = scope.get(node.name);
        this.steps += Math.floor((thing?.items?.length ?? 0) / ITEMS_PER_STEP);
        return thing ?? valueNamed(this, node.name, scope);
      }
      case 'library':
        return valueNamed(this, node.name, scope);
      case 'member':
        return propertyOf(this, await this.evaluate(node.object, scope), node.name, scope);
      case 'index': {
        if (node.object.type === 'name' && node.object.name === 'Dir') {
          return this.evaluate(callLibrary('Dir.glob', node.index), scope);
        }
        const object = await this.evaluate(node.object, scope);
        const { value } = await this.evaluate(node.index, scope);
        if (object.name && !/^(Path|Match)$/.test(object.name) && isKnown(value))
          return propertyOf(this, object, value.text, scope);
        return elementOf(object, value.text);
      }
      case 'call':
        return invoke(this, node, scope);
      case 'collection':
        return this.collect(node.entries, scope);
      case 'operator': {
        const left = await this.evaluate(node.left, scope);
        if (left.truth === false && /^(&&|and)$/.test(node.operator)) return left;
        if (left.truth === true && /^(\|\||or)$/.test(node.operator)) return left;
        const right = await this.evaluate(node.right, scope);
        return forChoices([left, right], ([a = left, b = right]) => operate(this.runtime, node.operator, a, b));
      }
      case 'not':
        return negated(await this.evaluate(node.operand, scope));
      case 'assign': {
        const value = await this.evaluate(node.value, scope);
        await this.assign(node.target, value, scope, node.declares);
        return value;
      }
      case 'function':
        return { value: UNKNOWN, closure: { node, scope } };
      case 'class':
        return this.define(node.body, scope);
      case 'outer':
        scope.outer = [...new Set([...scope.outer, ...node.names])];
        return unknown();
      case 'yield': {
        const given = await this.collect([node.entry], scope);
        if (this.yielded) append(this.yielded, itemsOf(given));
        return unknown();
      }
      case 'attempt': {
        const result = await this.evaluate(node.body, scope);
        this.jump = undefined;
        return result;
      }
      case 'loop':
        return this.loop(node, scope);
      case 'branch':
        return this.branch(node, scope);
      case 'jump': {
        const value = node.value && (await this.evaluate(node.value, scope));
        if (value) this.returned = this.returned ? either(this.returned, value) : value;
        this.jump = node.to;
        return { value: UNKNOWN, truth: false };
      }
      case 'block':
        return this.block(node.body, scope);
      case 'unknown':
        return unknown();
    }
  }

  async collect(entries: readonly Entry[], scope: Scope): Promise<Thing> {
    let items: Thing[] = [];
    let named: Map<string, Thing> | undefined;
    for (const { key, value, spread } of entries) {
      const thing = await this.evaluate(value, scope);
      if (key !== undefined) (named ??= new Map()).set(key, thing);
      else if (!spread) items.push(thing);
      else if (thing.entries) named = new Map([...(named ?? []), ...thing.entries]);
      else items = items.concat(thing.items ?? [thing.name ? unknown(thing) : thing]);
    }
    return listOf(items, named);
  }

  /** Calls one of the script's own functions, as a method if `self` is given. Recursion is followed only down a tree of files. */
  async apply(callee: Thing | undefined, given: Thing, self?: Thing): Promise<Thing> {
    const closure = callee?.closure;
    if (!closure || this.calls >= MAX_CALLS) return unknown();
    const { node, scope: outer } = closure;
    const recurs = this.active.has(closure);
    if (recurs && given.items?.some(({ value }) => isUnentered(value.text))) return listOf([]);
    if (recurs && !(await this.descends(given))) return unknown();
    const scope = new Scope(outer);
    await this.bind(node.parameters, given, self, scope);
    const { returned, yielded } = this;
    [this.returned, this.yielded] = [undefined, node.yields ? listOf([]) : undefined];
    this.active.add(closure);
    this.calls++;
    const last = await this.evaluate(node.body, scope);
    this.calls--;
    if (!recurs) this.active.delete(closure);
    const result = this.yielded ? { ...this.yielded, name: 'Generator' } : (this.returned ?? last);
    [this.returned, this.yielded, this.jump] = [returned, yielded, undefined];
    return result;
  }

  /** Visits each item while the budget lasts, and then one that stands for the rest. */
  async each(items: readonly Thing[], visit: (item: Thing) => Promise<Thing | 'stop' | undefined>): Promise<Thing[]> {
    const results: Thing[] = [];
    for (const [index, item] of items.entries()) {
      const isSpent = this.steps > LOOP_STEPS && index < items.length - 1;
      const result = await visit(isSpent ? items.slice(index).reduce(either) : item);
      if (result === 'stop') break;
      if (result) results.push(result);
      if (isSpent) break;
    }
    return results;
  }

  async assign(target: Node, thing: Thing, scope: Scope, declares: boolean = false): Promise<void> {
    if (target.type === 'call' && target.args.length === 0) return this.assign(target.callee, thing, scope, declares);
    if (target.type === 'assign') {
      const isAbsent = thing.isUnset || thing.truth === false;
      return this.assign(target.target, isAbsent ? await this.evaluate(target.value, scope) : thing, scope, declares);
    }
    if (target.type === 'name') {
      const isLocal = declares || (this.runtime.language === 'python' && !scope.outer.includes(target.name));
      const owner = isLocal ? scope : (scope.owner(target.name) ?? scope);
      const before = owner.variables.get(target.name);
      if (before) this.overwritten?.push([owner, target.name, before]);
      owner.variables.set(target.name, thing);
    } else if (target.type === 'collection') {
      for (const [index, { key, value }] of target.entries.entries()) {
        const part = key === undefined ? elementOf(thing, String(index)) : await propertyOf(this, thing, key, scope);
        await this.assign(value, part, scope, declares);
      }
    } else if (target.type === 'member' || target.type === 'index') {
      const object = await this.evaluate(target.object, scope);
      const key = target.type === 'member' ? target.name : (await this.evaluate(target.index, scope)).value.text;
      if (object.name === 'Environment') this.runtime.exported.set(key, thing.value);
      else if (object.items && /^\d$/.test(key) && Number(key) < object.items.length) object.items[Number(key)] = thing;
      else if (!isKnown(object.value)) {
        Object.assign(object, { value: unknown(object, thing).value, entries: object.entries ?? new Map() });
        const before = this.overwritten && object.role && object.entries?.get(key);
        object.entries?.set(key, before ? either(before, thing) : thing);
      }
    }
  }

  private async bind(parameters: readonly Entry[], given: Thing, self: Thing | undefined, scope: Scope): Promise<void> {
    const { language } = this.runtime;
    const named = new Map(given.entries);
    const args = [...(given.items ?? [])];
    if (language === 'perl') scope.variables.set('$_', args.length === 1 && args[0] ? args[0] : listOf([...args]));
    if (self) scope.variables.set('this', self);
    for (const { key, value, spread } of parameters) {
      // Python's `/` takes no argument.
      if (value.type === 'operator') continue;
      const [target, fallback] = parameterOf(key, value, language === 'python' || language === 'ruby');
      const word = target.type === 'name' ? target.name : '';
      let thing = language === 'python' && /^(self|cls)$/.test(word) ? self : undefined;
      thing ??=
        spread === 'named' ? listOf([], named) : spread ? listOf(args.splice(0)) : (args.shift() ?? named.get(word));
      if (!spread) named.delete(word);
      await this.assign(target, thing ?? (fallback ? await this.evaluate(fallback, scope) : unknown()), scope, true);
    }
  }

  private async descends({ items = [] }: Thing): Promise<boolean> {
    if (this.steps > LOOP_STEPS) return false;
    for (const { value } of items) if (await isWorthEntering(this.runtime, value)) return true;
    return false;
  }

  /** A class's members are also left in the scope around it, where objects whose class isn't known find them. */
  private async define(body: Node, scope: Scope): Promise<Thing> {
    await this.evaluate(body, scope);
    const entries = new Map<string, Thing>();
    for (const member of body.type === 'block' ? body.body : []) {
      const word = member.type === 'assign' && member.target.type === 'name' ? member.target.name : '';
      const thing = scope.get(word);
      if (thing) entries.set(word, thing);
    }
    return { value: UNKNOWN, entries, role: 'class' };
  }

  private async block(body: readonly Node[], scope: Scope): Promise<Thing> {
    for (const node of body) {
      if (node.type === 'assign' && node.value.type === 'function') await this.evaluate(node, scope);
    }
    let last = unknown();
    for (const node of body) {
      last = await this.evaluate(node, scope);
      if (this.jump) break;
    }
    return last;
  }

  private async branch({ condition, then, otherwise }: NodeOf<'branch'>, scope: Scope): Promise<Thing> {
    const { truth } = await this.evaluate(condition, scope);
    if (truth !== undefined) {
      const taken = truth ? then : otherwise;
      return taken ? this.evaluate(taken, scope) : truthOf(undefined);
    }
    const first = await this.perhaps(() => this.evaluate(then, scope));
    const second = otherwise && (await this.perhaps(() => this.evaluate(otherwise, scope)));
    return second && otherwise.type !== 'jump' ? either(second, first) : first;
  }

  private async loop({ target, over, body }: NodeOf<'loop'>, scope: Scope): Promise<Thing> {
    const subject = await this.evaluate(over, scope);
    const pass = (): Promise<Thing[]> =>
      this.each(itemsOf(subject), async (item) => {
        await this.assign(target, item, scope, true);
        const result = await this.evaluate(body, scope);
        const { jump } = this;
        if (jump !== 'return') this.jump = undefined;
        return jump === undefined ? result : jump === 'continue' ? undefined : 'stop';
      });
    const results = await (subject.items ? pass() : this.perhaps(pass, 'repeats'));
    return listOf(body.type === 'loop' ? results.flatMap(itemsOf) : results);
  }

  /** Follows code that may not run: afterwards, a variable that it changed has either value, or any if it repeats. */
  private async perhaps<T>(follow: () => Promise<T>, how?: 'repeats'): Promise<T> {
    const outer = this.overwritten;
    const overwritten: [Scope, string, Thing][] = (this.overwritten = []);
    const result = await follow();
    for (const entry of overwritten) {
      const [{ variables }, name, before] = entry;
      const after = either(before, variables.get(name) ?? before);
      variables.set(name, how && after.choices ? { ...after, choices: undefined } : after);
      outer?.push(entry);
    }
    [this.overwritten, this.jump] = [outer, undefined];
    return result;
  }

  /** Quoted text carries the origins of whatever the shell pasted into it, which the scope holds under a hole. */
  private pasted(text: string, scope: Scope): Value {
    return text.includes(HOLE) ? derive(text, scope.get(HOLE)?.value) : literal(text);
  }
}

/** A parameter's name or pattern, and its default. In JavaScript what follows a key is a type. */
function parameterOf(key: string | undefined, value: Node, keyHasDefault: boolean): [Node, Node | undefined] {
  const [pattern, fallback] = value.type === 'assign' ? [value.target, value.value] : [value, undefined];
  if (key === undefined) return [pattern, fallback];
  return [{ type: 'name', name: key }, fallback ?? (keyHasDefault ? value : undefined)];
}
