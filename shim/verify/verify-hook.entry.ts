// Started by a hook's stub, with a ticket, when an agent's changes are due to be verified. After a run a person reads
// along, on stderr, since stdout is the agent's result.
import { messageOf } from '../../daemon/errors.ts';
import { visibleLine } from '../../daemon/text.ts';
import { runVerification } from './runner.ts';

const [ticket = '', reader] = process.argv.slice(2);
const isForPerson: boolean = reader === 'person';
const shown = {
  onStart: (command: string): void => console.error(`VibeSec verifies the changes: ${visibleLine(command)}`),
  onOutput: (text: string): void => void process.stderr.write(text),
};

runVerification({ ticket, ...(isForPerson && shown) }).then(
  ({ reply = '' }) => (isForPerson ? process.stderr : process.stdout).write(reply),
  (error: unknown) => {
    const systemMessage = `VibeSec could not verify the changes: ${messageOf(error)}`;
    if (isForPerson) console.error(systemMessage);
    else console.log(JSON.stringify({ systemMessage }));
  },
);
