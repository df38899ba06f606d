import { HOLE, isExact, UNKNOWN } from '../../shell/value.ts';
import type { Evaluator } from './evaluate.ts';
import { callCloud } from './library/clouds.ts';
import { callOrm } from './library/databases.ts';
import { variableOf } from './library/environment.ts';
import { foreignModel } from './library/foreign.ts';
import { changeDirectory } from './library/paths.ts';
import type { Model, Use } from './runtime.ts';
import type { Scope } from './scope.ts';
import type { NodeOf } from './syntax.ts';
import { forChoices, listOf, type Thing, unknown } from './thing.ts';

/** Methods and properties that tell something about data without giving it away. */
const SUMMARY =
  /^(length|size|count|status\w*|returncode|code|ok|(r?find|index|indexOf|lastIndexOf|findIndex)|is_?[a-zA-Z]+|has\w*|test|some|every|(hex)?digest|close|\w+\?)$/;

const NO_ARGUMENTS: Thing = listOf([]);

/** Follows a call: into the script's own function, to a library's model, or past code that is not modelled. */
export async function invoke(evaluator: Evaluator, node: NodeOf<'call'>, scope: Scope): Promise<Thing> {
  const { callee } = node;
  const self = callee.type === 'member' ? await evaluator.evaluate(callee.object, scope) : undefined;
  const method = callee.type === 'member' ? callee.name : '';
  const target = self ? self.entries?.get(method) : await evaluator.evaluate(callee, scope);
  const given = await evaluator.collect(node.args, scope);
  if (target?.closure)
    return evaluator.apply(target, given, self?.role || evaluator.runtime.language === 'javascript' ? self : undefined);
  if (target?.native) return target.native(given);
  if (target?.role === 'class') return construct(evaluator, target, given);

  const name = self ? self.name && spelled(evaluator, `${self.name}.${method}`) : target?.name;
  const modelFor = (object: Thing): Model | undefined =>
    modelOf(evaluator, name) ?? (self && methodOf(evaluator, object, method));
  const use = useOf(evaluator, scope, self ?? unknown(), given, node);
  const model = modelFor(use.self);
  // One choice must not change the list or the directory that the next finds, nor nested callbacks multiply the ways.
  if (model && (self?.items || use.callback || model === changeDirectory)) return (await model(use)) ?? unknown();
  if (model) {
    return forChoices([use.self, ...use.args], async ([object = use.self, ...args]) => {
      return (await modelFor(object)?.({ ...use, self: object, args })) ?? unknown();
    });
  }
  // In Ruby, a variable or a property looks like a call.
  if (evaluator.runtime.language === 'ruby' && node.args.length === 0 && self?.name !== 'Environment') {
    return self ? propertyOf(evaluator, self, method, scope) : (target ?? unknown());
  }
  const own = self && scope.get(method);
  return own?.closure ? evaluator.apply(own, given, self) : unmodelled(use, name, method);
}

/** A class without a constructor of its own, such as a dataclass, takes its fields by name. Arguments by position may replace any default. */
async function construct(evaluator: Evaluator, { entries }: Thing, given: Thing): Promise<Thing> {
  const constructor = entries?.get('__init__') ?? entries?.get('constructor');
  const members = [...(entries ?? [])].filter(([, { closure }]) => closure ?? constructor ?? !given.items?.length);
  const fields = new Map([...members, ...(constructor ? [] : (given.entries ?? []))]);
  const instance: Thing = { value: constructor ? UNKNOWN : given.value, entries: fields, role: 'instance' };
  await evaluator.apply(constructor, given, instance);
  return instance;
}

/** A name that the script has not bound. */
export async function valueNamed(evaluator: Evaluator, written: string, scope: Scope): Promise<Thing> {
  const name = spelled(evaluator, written);
  const model = evaluator.library.values.get(name);
  if (!model) return { value: name.includes(HOLE) ? (scope.get(HOLE)?.value ?? UNKNOWN) : UNKNOWN, name };
  return (await model(useOf(evaluator, scope, unknown(), NO_ARGUMENTS))) ?? unknown();
}

export async function propertyOf(evaluator: Evaluator, self: Thing, property: string, scope: Scope): Promise<Thing> {
  if (self.name === 'Environment') return variableOf(evaluator.runtime, property);
  const own = self.entries?.get(property);
  if (own) return own;
  const name = self.name && spelled(evaluator, `${self.name}.${property}`);
  const { values } = evaluator.library;
  const model = values.get(name ?? '') ?? values.get(`.${property}`);
  if (model) return (await model(useOf(evaluator, scope, self, NO_ARGUMENTS))) ?? unknown();
  return { ...(SUMMARY.test(property) ? unknown() : unknown(self)), name };
}

/**
 * A method's result carries what its object carries. A function's does not carry the secrets among its arguments,
 * since a key that is handed to a client library is not in that library's answers.
 */
async function unmodelled(use: Use, name: string | undefined, method: string): Promise<Thing> {
  const { self, args, options } = use;
  const given = unknown(listOf([...args]), ...options.values());
  for (const arg of args) {
    if (arg.closure ?? arg.native) await use.apply(arg, [unknown(self), unknown(self)]);
    await arg.sink?.(given.value);
  }
  await callCloud(use, name);
  callOrm(use, name);
  if (SUMMARY.test(method)) return unknown();
  const origins = given.value.origins.filter(({ kind }) => kind === 'download' || kind === 'decoded');
  const sink = args.find((arg) => arg.sink)?.sink ?? self.sink;
  return { ...unknown(self, { value: { text: HOLE, origins } }), name: name && `${name}()`, sink };
}

function modelOf({ library, runtime }: Evaluator, name: string | undefined): Model | undefined {
  if (name === undefined) return undefined;
  const spellings = [name, ...runtime.opened.map((module) => `${module}.${name}`)];
  return spellings.map((spelling) => library.functions.get(spelling)).find(Boolean) ?? foreignModel(name);
}

function methodOf({ library: { functions } }: Evaluator, self: Thing, method: string): Model | undefined {
  const type = self.items ? 'List' : isExact(self.value) ? 'Text' : '';
  return functions.get(`${type}.${method}`) ?? functions.get(`.${method}`);
}

function spelled({ library }: Evaluator, name: string): string {
  return name.slice(-200).replace(library.noise, '');
}

function useOf(evaluator: Evaluator, scope: Scope, self: Thing, given: Thing, node?: NodeOf<'call'>): Use {
  const { runtime } = evaluator;
  const args = given.items ?? [];
  const callback = args.findLast((arg) => arg.closure);
  const maps = runtime.language === 'python' ? [given] : [...args, given];
  // A library's function can be handed over as well as the script's own.
  const apply: Use['apply'] = async (callee, passed, named) => {
    const handed = listOf([...passed], named && new Map(named));
    if (callee?.native) return callee.native(handed);
    const model = modelOf(evaluator, callee?.name);
    if (!model) return callee?.closure ? evaluator.apply(callee, handed) : unknown(...passed);
    return (await model(useOf(evaluator, scope, unknown(), handed))) ?? unknown();
  };
  const spreads = runtime.language === 'ruby' && (callback?.closure?.node.parameters.length ?? 0) > 1;
  return {
    runtime,
    self,
    args,
    options: new Map(maps.flatMap(({ entries }) => [...(entries ?? [])])),
    callback,
    apply,
    each: (items) => evaluator.each(items, (item) => apply(callback ?? args[0], (spreads && item.items) || [item])),
    evaluate: (code) => evaluator.run(code, scope),
    lookUp: (variable) => scope.get(variable),
    assignFirst: async (thing) => node?.args[0] && evaluator.assign(node.args[0].value, thing, scope),
  };
}
