import { lstatSync, readdirSync, readFileSync, renameSync, statSync } from 'node:fs';
import { visibleLine } from '../../daemon/text.ts';
import type { Enclosure } from './backend.ts';
import { identityOf, watchMasks } from './masks.ts';
import type { SandboxPlan } from './plan.ts';

const INTERVAL_MS = 200;

/** Looks after what mounts and the kernel's limits cannot, while a sandbox runs. `finish` tells the person. */
export async function startWarden(plan: SandboxPlan, enclosure: Enclosure): Promise<{ finish(): Promise<void> }> {
  const programsBefore = await Promise.all(plan.rewritten.map(programsIn));
  const notices = new Set<string>();
  // A mount is on a file, not on its name: an editor or git that saves by renaming takes it away.
  const covered = plan.mounts.filter(({ fragile }) => fragile).map((mount) => ({ mount, was: identityOf(mount.path) }));
  const moved = watchMasks(plan);
  let round = Promise.resolve();
  let timer: NodeJS.Timeout | undefined = setTimeout(next, INTERVAL_MS);

  function next(): void {
    round = inspect().finally(() => timer?.refresh());
  }

  async function end(why: string): Promise<void> {
    notices.add(`VibeSec ended the sandbox, because ${why}.`);
    await enclosure.close();
  }

  async function inspect(): Promise<void> {
    setAside();
    const why = enclosure.overrun?.();
    if (why) return end(why);
    for (const file of covered) {
      const now = identityOf(file.mount.path);
      if (now === undefined || now === file.was) continue;
      file.was = now;
      const lost = `${file.mount.path} was replaced from outside, and could not be protected again`;
      await (enclosure.restore?.(file.mount).catch(() => end(lost)) ?? end(lost));
    }
  }

  function setAside(): void {
    for (const file of plan.forbidden.filter(identityOf)) {
      const aside = `${file}.from-sandbox-${Date.now()}`;
      try {
        renameSync(file, aside);
        notices.add(`${file} appeared, and could make git run a program outside the sandbox. It is now ${aside}.`);
      } catch {
        notices.add(`${file} appeared, and could not be moved. Delete it before you run git there.`);
      }
    }
  }

  return {
    async finish() {
      clearTimeout(timer);
      timer = undefined;
      await round;
      setAside();
      const lost = moved();
      if (lost)
        notices.add(`The directory that held ${lost} has moved. If that is a secret, a later sandbox may not hide it.`);
      for (const file of plan.watched.filter(holdsSomething))
        notices.add(`${file} is new. An agent obeys it, also outside the sandbox, so read it.`);
      for (const [index, file] of plan.rewritten.entries())
        if ((await programsIn(file)) !== programsBefore[index])
          notices.add(
            `The hooks or MCP servers in ${file} have changed. They also run outside the sandbox, so read them.`,
          );
      for (const notice of notices) console.error(visibleLine(notice));
    },
  };
}

/** The parts of a JSON file that start programs or switch hooks off, as text to compare. */
async function programsIn(file: string): Promise<string> {
  const { parse } = await import('jsonc-parser');
  const found: unknown[] = [];
  try {
    // Opening a FIFO would never return.
    if (!statSync(file).isFile()) return file;
    JSON.stringify(parse(readFileSync(file, 'utf8')), (key, value: unknown) => {
      if (
        /^(?:mcpServers|hooks|disableAllHooks|statusLine)$/.test(key) &&
        !/^(?:\{\}|false)$/.test(JSON.stringify(value))
      )
        found.push(key, value);
      return value;
    });
  } catch {
    // What is missing starts nothing.
  }
  return JSON.stringify(found);
}

function holdsSomething(file: string): boolean {
  try {
    const status = lstatSync(file, { throwIfNoEntry: false });
    return !!status && (!status.isDirectory() || readdirSync(file).length > 0);
  } catch {
    return false;
  }
}
