import { constants } from 'node:os';
import path from 'node:path';
import { messageOf } from '../../daemon/errors.ts';
import { signalProcess } from '../../daemon/system/signal.ts';
import { sameWords, visibleLine } from '../../daemon/text.ts';
import type { Link } from './link.ts';
import type { Listener, Notification } from './listener.ts';
import { CallFails } from './memory.ts';
import type { Plan } from './plan.ts';
import { type Start, startReader } from './start.ts';
import { isCapturedChild, writeToStderrOf } from './stderr.ts';

/** Not EACCES, after which `execvp` would go on down PATH. */
const REFUSAL: number = constants.errno.EPERM;
/** dash and Python go on down PATH whatever the error, and often find the same program again. */
const SAME_SEARCH_MS = 1000;

/** Has the daemon judge every program that starts under the filter. Whatever goes wrong is a refusal. */
export function runGate(listener: Listener, link: Link, { run, launch }: Plan, say: (text: string) => void): void {
  const readStart = startReader();
  const exempt = [...(launch.exempt ?? [])];
  const refused = new Map<number, Start>();

  async function judge(notification: Notification, tell: (text: string) => void): Promise<number | undefined> {
    const { pid } = notification;
    const start = readStart(notification);
    const { cwd, file, argv, env } = start;
    const before = refused.get(pid);
    if (!listener.isWaiting(notification) || (before && sameWords(before.argv, argv))) return REFUSAL;
    const own = exempt.findIndex((words) => sameWords(words, argv));
    if (own >= 0) return void exempt.splice(own, 1);

    const words = ['exec', run.session, String(pid), file, ...argv];
    if ((await link.ask({ words, cwd, env, onSay: tell })).status !== 0) {
      refused.set(pid, start);
      setTimeout(() => refused.delete(pid), SAME_SEARCH_MS);
      return REFUSAL;
    }
    if (start.wantsRights)
      tell(`VibeSec: ${visibleLine(path.basename(file))} is setuid, and gains no rights in a supervised session.\n`);
    return undefined;
  }

  listener.listen((notification) => {
    const tell = (text: string): void => {
      if (listener.isWaiting(notification) && !writeToStderrOf(notification.pid, text)) say(text.trimEnd());
    };
    void judge(notification, tell)
      .catch((error: unknown) => {
        if (error instanceof CallFails) return error.errno;
        tell(`VibeSec could not check a program, so it did not start: ${messageOf(error)}\n`);
        return REFUSAL;
      })
      .then((errno) => {
        // Told that a start has failed, Node, Python and Rust throw away the stderr that says why.
        if (errno === REFUSAL && listener.isWaiting(notification) && isCapturedChild(notification.pid))
          signalProcess(notification.pid, 'SIGKILL');
        listener.answer(notification, errno);
      });
  });
}
