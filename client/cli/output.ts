import { styleText } from 'node:util';
import { jsonLine } from '../../daemon/ledger/json-line.ts';
import type { Decision } from '../../daemon/verdict.ts';

type Style = Parameters<typeof styleText>[0];

const DECISION_COLOURS: Readonly<Record<Decision, 'green' | 'yellow' | 'red'>> = {
  allow: 'green',
  ask: 'yellow',
  block: 'red',
};

/** Colour only on a terminal, and never under `NO_COLOR`. */
export function paint(style: Style, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  return stream.isTTY && !process.env.NO_COLOR ? styleText(style, text, { validateStream: false }) : text;
}

/** ALLOW, ASK or BLOCK in its colour, padded to one width. */
export function decisionLabel(decision: Decision): string {
  return paint(['bold', DECISION_COLOURS[decision]], decision.toUpperCase().padEnd(5));
}

/** A pipe gets whole lines. */
export function terminalWidth(): number {
  return (process.stdout.isTTY && process.stdout.columns) || Infinity;
}

/** No character takes more cells than bytes. This spares the code that measures text, which is slow to load. */
export function surelyFits(line: string): boolean {
  return !line.includes('\n') && Buffer.byteLength(line) <= terminalWidth();
}

/** "2027-01-31 09:00:00", here. `toLocaleString` would take longer to load than a whole command takes to run. */
export function localTime(iso: string): string {
  const shifted = new Date(Date.parse(iso) - new Date(iso).getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, 19).replace('T', ' ');
}

export function print(...lines: readonly string[]): void {
  process.stdout.write(`${lines.join('\n')}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(jsonLine(value, process.stdout.isTTY ? 2 : undefined));
}
