import { MAX_RETRIES } from '../../policy/presets.ts';
import { GENERATED_MARK } from '../off-switches.ts';

/** The same text serves as JavaScript and TypeScript. It imports nothing from npm: a plugin that fails to load is skipped. */
function plugin(command: string, stop: string, body: string): string {
  return `// ${GENERATED_MARK}. Take it out with \`vibesec unprotect\`.
import { spawn } from 'node:child_process';

const COMMAND = ${JSON.stringify(command)};
const STOP_COMMAND = ${JSON.stringify(stop)};

/** Never rejects. Anything but exit status 0 is a refusal. */
function ask(payload, command = COMMAND) {
  return new Promise((resolve) => {
    const child = spawn('/bin/sh', ['-c', command]);
    const said = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) child[name].on('data', (text) => (said[name] += text)).setEncoding('utf8');
    child.on('error', (error) => resolve({ refusal: \`VibeSec's hook could not start: \${error.message}\` }));
    child.on('close', (status) => resolve(status === 0 ? { text: said.stdout } : { refusal: said.stderr || 'VibeSec refused.' }));
    child.stdin.on('error', () => {}).end(JSON.stringify(payload));
  }).catch((error) => ({ refusal: \`VibeSec's hook failed: \${error}\` }));
}

/** Never rejects. Gives a \`reason\` that sends the agent back to work, a \`systemMessage\` for the person, or neither. */
function askToStop(payload) {
  return ask(payload, STOP_COMMAND).then(({ text }) => JSON.parse(text)).catch(() => ({}));
}

${body}`;
}

export function opencodePlugin(command: string, stop: string): string {
  return plugin(
    command,
    stop,
    `export const VibeSec = async ({ directory: cwd, client }) => {
  let rules;
  const subagents = new Set();
  /** The sessions that are answering a prompt, each with what a follow-up must keep. */
  const working = new Map();
  let stops = Promise.resolve();
  // \`opencode run\` shows nothing and answers no question after the first stop, so it can't be sent back.
  const isHeadless = process.argv.includes('run') && !process.argv.includes('--interactive');
  let isFinal = isHeadless;

  async function stop(sessionID, settings) {
    const { reason, systemMessage } = await askToStop({ event: 'session.idle', cwd, input: { sessionID, isFinal } });
    if (reason && isFinal) return stop(sessionID);
    if (reason) await client.session.promptAsync({ path: { id: sessionID }, body: { ...settings, parts: [{ type: 'text', text: reason }] } });
    else if (systemMessage && isHeadless) console.error(systemMessage);
    else if (systemMessage && !isFinal) await client.tui.showToast({ body: { message: systemMessage, variant: 'info' } });
  }
  async function check(event, input, output) {
    const { refusal } = await ask({ event, cwd, input, output });
    if (refusal) throw new Error(refusal);
  }
  return {
    'tool.execute.before': (input, output) => check('tool.execute.before', input, output),
    'tool.execute.after': async ({ tool, sessionID, callID }, output) => {
      const metadata = { exit: output?.metadata?.exit };
      await ask({ event: 'tool.execute.after', cwd, input: { tool, sessionID, callID }, output: { metadata } });
    },
    'chat.message': async ({ sessionID, variant }, { message, parts }) => {
      const files = parts.filter((part) => part.type === 'file' && part.url.startsWith('file:')).map((part) => part.url);
      if (files.length > 0) await check('chat.message', { sessionID }, { files });
      await check('chat.message', { sessionID }, {});
      if (!subagents.has(sessionID)) working.set(sessionID, { agent: message.agent, model: message.model, variant });
    },
    event: async ({ event: { type, properties: { info, sessionID, error } = {} } }) => {
      if (/^session\\.(created|updated)$/.test(type) && info.parentID) subagents.add(info.id);
      if (type === 'session.error' && error?.name === 'MessageAbortedError') working.delete(sessionID);
      const settings = type === 'session.idle' && working.get(sessionID);
      if (settings && working.delete(sessionID)) stops = stops.then(() => stop(sessionID, settings)).catch(() => {});
    },
    // OpenCode waits for this, and for no event.
    dispose: () => ((isFinal = true), stops),
    'experimental.chat.system.transform': async ({ sessionID }, { system }) => {
      const { text } = await (rules ??= ask({ event: 'session.start', cwd, input: { sessionID } }));
      if (text && !system.includes(text)) system.push(text);
    },
  };
};
`,
  );
}

export function ampPlugin(command: string, stop: string): string {
  return plugin(
    command,
    stop,
    `export default function (amp) {
  const briefed = new Set();
  function send(event, fields, by = ask) {
    const root = amp.system.workspaceRoot;
    return by({ event, cwd: root ? amp.helpers.filePathFromURI(root) : process.cwd(), ...fields });
  }
  amp.on('tool.call', async ({ tool, input, toolUseID, thread }) => {
    const { refusal } = await send('tool.call', { tool, input, toolUseID, thread });
    return refusal ? { action: 'reject-and-continue', message: refusal } : { action: 'allow' };
  });
  amp.on('tool.result', async ({ status, toolUseID, thread }) => void (await send('tool.result', { status, toolUseID, thread })));
  amp.on('agent.end', async ({ thread, status }, { ui }) => {
    const { reason, systemMessage } = await send('agent.end', { thread, status }, askToStop);
    if (reason) return { action: 'continue', userMessage: reason, maxContinuations: ${MAX_RETRIES} };
    if (systemMessage) await ui.notify(systemMessage).catch(() => {});
  });
  amp.on('agent.start', async ({ thread }) => {
    await send('agent.start', { thread });
    if (briefed.has(thread.id)) return {};
    briefed.add(thread.id);
    const { text } = await send('session.start', { thread });
    return text ? { message: { content: text } } : {};
  });
}
`,
  );
}
