import type { Value } from '../../shell/value.ts';
import type { Call } from '../program.ts';
import { stateChange } from './effects.ts';

const TEXT_OR_COMMENT = /'(?:[^'\\]|\\.)*'?|"(?:[^"\\]|\\.)*"?|\/\/[^\n]*|\/\*.*?(?:\*\/|$)/gs;
/** A condition, a limit, or a pattern with properties. */
const NARROWED = /\b(?:WHERE|LIMIT)\b|\{\s*\w+\s*:/i;

/** States what Neo4j's statements would destroy. */
export function stateCypher(call: Call, { text }: Value): void {
  for (const statement of text.replace(TEXT_OR_COMMENT, ' ').split(';')) {
    const database = /^\s*(?:DROP|CREATE\s+OR\s+REPLACE)\s+DATABASE\s+(\S+)/i.exec(statement)?.[1];
    if (database) stateChange(call, 'drop-database', database);
    else if (/^(?!\s*EXPLAIN\b).*(?<![.:\w])DELETE\s/is.test(statement)) {
      const label = /\(\w*:(\w+)/.exec(statement)?.[1];
      stateChange(call, NARROWED.test(statement) ? 'write' : 'delete-all', label ?? 'the graph');
    }
  }
}
