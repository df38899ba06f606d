import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, type Document } from 'yaml';
import type { z } from 'zod';
import { messageOf, UserError } from '../errors.ts';
import { visibleLine } from '../text.ts';
import { policySchema, ruleSchema, type PolicyDocument, type RuleSource } from './schema.ts';

const MOST_PROBLEMS = 5;

/** Reads a bare list of rules or a map with `rules:`. Throws a `UserError` that names the file and the line. */
export function parsePolicy(text: string, file: string): PolicyDocument {
  const lineCounter = new LineCounter();
  const document = parseDocument(text.replace(/\r(?!\n)/g, '\n'), { lineCounter, prettyErrors: false, merge: true });
  const at = (offset: number, problem: string): string =>
    visibleLine(`${file}:${lineCounter.linePos(offset).line}: ${problem}`);

  const [error] = [...document.errors, ...document.warnings];
  if (error?.code === 'MULTIPLE_DOCS') throw new UserError(at(error.pos[0], 'a policy is one document: remove ---'));
  if (error) throw new UserError(at(error.pos[0], `not valid YAML: ${error.message}${pasteHint(text)}`));
  let value: unknown;
  try {
    value = document.toJS() ?? {};
  } catch (cause) {
    const alias = Math.max(0, text.search(/[:-] +\*/));
    throw new UserError(at(alias, `not valid YAML: ${messageOf(cause)}. Quote a value that starts with *`));
  }

  const bare = Array.isArray(value);
  const result = policySchema.safeParse(bare ? { rules: value } : value, { reportInput: true });
  if (result.success) return result.data;
  const problems = result.error.issues.slice(0, MOST_PROBLEMS).map((issue) => {
    const path = [...issue.path.slice(bare ? 1 : 0), ...(issue.code === 'unrecognized_keys' ? issue.keys : [])];
    return at(offsetOf(document, path), describe(issue));
  });
  throw new UserError(problems.join('\n'));
}

export function parseRule(value: unknown): RuleSource {
  const result = ruleSchema.safeParse(value, { reportInput: true });
  if (result.success) return result.data;
  throw new UserError(visibleLine(`The rule is not valid: ${result.error.issues.map(describe).join('; ')}`));
}

/** What copying from a page or a chat leaves behind, and the parser's message does not name. */
function pasteHint(text: string): string {
  if (/^```/m.test(text)) return '. Remove the ``` lines';
  return /[:-]\u00A0|^ *\u00A0/m.test(text) ? '. The file holds no-break spaces: replace them with plain ones' : '';
}

function describe(issue: z.core.$ZodIssue): string {
  const key = issue.path.findLast((part) => typeof part === 'string');
  if (issue.code === 'unrecognized_keys') return `unknown key "${issue.keys.join('", "')}"`;
  if (key === undefined && issue.code === 'invalid_type') return 'expected a list of rules, or a map with `rules:`';
  if (issue.input === undefined && issue.code !== 'custom') return `${key} is missing`;
  if (issue.input === null) return `${key} has no value`;
  if (issue.code === 'invalid_value' && issue.values.length > 1)
    return `${key}: ${JSON.stringify(issue.input)} is not one of ${issue.values.join(', ')}`;
  return `${key === 'rules' || key === undefined ? 'rule' : key}: ${issue.message}`;
}

/** Where the deepest part of `path` that the file holds begins. */
function offsetOf(document: Document, path: readonly PropertyKey[]): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const part of path) {
    let marker: unknown;
    if (isMap(node)) {
      const wanted = String(part).toLowerCase();
      const pair = node.items.find(({ key }) => isScalar(key) && String(key.value).toLowerCase() === wanted);
      if (!pair) continue;
      marker = pair.key;
      node = pair.value;
    } else if (isSeq(node) && typeof part === 'number') {
      marker = node = node.items[part];
    }
    if (isNode(marker)) offset = marker.range?.[0] ?? offset;
  }
  return offset;
}
