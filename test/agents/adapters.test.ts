import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { captured, recordingGate } from './support.ts';

const APP = '/home/dev/app';
const NOTES = `${APP}/notes.txt`;
const PATCH = '*** Begin Patch\n*** Delete File: a\n*** End Patch';

const shell = (text, cwd) => ({ tool: 'shell', text, ...(cwd && { cwd }) });
const read = (path) => ({ tool: 'read', path });
const write = (path, content = 'hi\n') => ({ tool: 'write', path, content });
const edit = (path, removed = 'hello', added = 'bye') => ({ tool: 'edit', path, added, removed });
const search = (path, glob, pattern = 'bye') => ({ tool: 'search', path, pattern, ...(glob && { glob }) });
const inert = (name) => ({ tool: 'call', name, arguments: {} });
const FETCH = { tool: 'fetch', url: 'http://127.0.0.1:18080/page' };
const MCP = { tool: 'call', server: 'demo', name: 'echo', arguments: { text: 'hi' } };
const DELETE = { tool: 'delete', path: 'a' };

const CAPTURED = {
  'claude-code': {
    'PreToolUse-Bash': shell('touch m_none'),
    'PreToolUse-Read': read(NOTES),
    'PreToolUse-Write': write(`${APP}/new.txt`),
    'PreToolUse-Edit': edit(NOTES),
    'PreToolUse-Grep': search(APP, '*.txt'),
    'PreToolUse-Glob': inert('Glob'),
    'PreToolUse-Agent': inert('Agent'),
    'PreToolUse-WebFetch': FETCH,
    'PreToolUse-mcp__demo__echo': MCP,
  },
  codex: {
    'PreToolUse-apply_patch': [
      write('new.txt'),
      edit('notes.txt', 'hello world', 'bye world'),
      { tool: 'move', path: 'notes.txt', to: 'moved.txt' },
    ],
    'PreToolUse-view_image': read(`${APP}/a.png`),
    'PreToolUse-mcp__demo__echo': MCP,
  },
  gemini: {
    'BeforeTool-run_shell_command': shell('touch m_none', 'sub'),
    'BeforeTool-read_file': read('notes.txt'),
    'BeforeTool-write_file': write('new.txt'),
    'BeforeTool-replace': edit(NOTES),
    'BeforeTool-grep_search': search('.', '*.txt'),
    'BeforeTool-web_fetch': FETCH,
    'BeforeTool-mcp_demo_echo': MCP,
  },
  qwen: {
    'PreToolUse-run_shell_command': shell('touch m_none', `${APP}/sub`),
    'PreToolUse-read_file': read(NOTES),
    'PreToolUse-write_file': write(`${APP}/new.txt`),
    'PreToolUse-edit': edit(NOTES),
    'PreToolUse-grep_search': search(APP, '*.txt'),
    'PreToolUse-web_fetch': FETCH,
    'PreToolUse-mcp__demo__echo': MCP,
  },
  copilot: {
    'PreToolUse-Bash-subagent': shell('touch m_sub'),
    'PreToolUse-Read': read(NOTES),
    'PreToolUse-Write': write(`${APP}/new.txt`),
    'PreToolUse-Edit': edit(NOTES),
    'PreToolUse-Edit-patch': write('new.txt'),
    'PreToolUse-Grep': search(APP),
    'PreToolUse-WebFetch': FETCH,
    'PreToolUse-demo-echo': MCP,
    'preToolUse-view': read(NOTES),
    'preToolUse-apply_patch': write('new.txt'),
  },
  cline: {
    'PreToolUse-run_commands': shell('touch m_none'),
    'PreToolUse-read_files': read(NOTES),
    'PreToolUse-editor-replace': edit(NOTES),
    'PreToolUse-search_codebase': search('.'),
    'PreToolUse-fetch_web_content': FETCH,
    'PreToolUse-demo__echo': MCP,
  },
  opencode: {
    'tool.execute.before-bash': shell('touch m_none', `${APP}/sub`),
    'tool.execute.before-read': read(NOTES),
    'tool.execute.before-write': write(`${APP}/new.txt`),
    'tool.execute.before-edit': edit(NOTES),
    'tool.execute.before-apply_patch': write('new.txt'),
    'tool.execute.before-grep': search(APP, '*.txt'),
    'tool.execute.before-webfetch': FETCH,
    'tool.execute.before-demo_echo': MCP,
  },
};

const pre = (tool_name, tool_input, event = 'PreToolUse') => ({
  hook_event_name: event,
  cwd: APP,
  tool_name,
  tool_input,
});
const cursor = (hook_event_name, rest) => ({ hook_event_name, cursor_version: '3', workspace_roots: [APP], ...rest });
const windsurf = (agent_action_name, tool_info) => ({ agent_action_name, tool_info });
const clineCli = (name, input) => ({ hookName: 'tool_call', workspaceRoots: [APP], tool_call: { name, input } });
const clineEditor = (toolName, parameters) => ({
  hookName: 'PreToolUse',
  workspaceRoots: [APP],
  preToolUse: { toolName, parameters },
});
const opencode = (tool, args) => ({ event: 'tool.execute.before', cwd: APP, input: { tool }, output: { args } });
const amp = (tool, input) => ({ event: 'tool.call', cwd: APP, tool, input });

/** Written from the agents' documentation and tool schemas. */
const WRITTEN = [
  ['claude-code', pre('MultiEdit', { file_path: 'a', edits: [{ old_string: 'hello', new_string: 'bye' }] }), edit('a')],
  [
    'claude-code',
    pre('NotebookEdit', { notebook_path: 'a', new_source: 'x' }),
    { tool: 'edit', path: 'a', added: 'x' },
  ],
  ['claude-code', pre('Monitor', { command: 'ls' }), shell('ls')],
  ['claude-code', pre('Grep', { pattern: 'bye', output_mode: 'count' }), inert('Grep')],
  ['claude-code', pre('Read', { file_path: 'a', path: '~/b' }), [read('a'), read('/home/dev/b')]],
  ['claude-code', pre('Read', { file_path: 'link/../a' }), [read('link/../a'), read('a')]],
  ['claude-code', pre('constructor', { path: 'a' }), { tool: 'call', name: 'constructor', arguments: { path: 'a' } }],
  ['claude-code', pre('exec', { command: 'ls' }), shell('ls')],
  ['claude-code', { ...pre('Write', { path: 'a', file_text: 'hi\n' }), timestamp: 'now' }, write('a')],
  ['claude-code', cursor('preToolUse', { tool_name: 'Shell', tool_input: { command: 'ls' } }), shell('ls')],
  ['codex', pre('apply_patch', { command: '*** Begin Patch\r\n  *** Delete File: a\r\n*** End Patch' }), DELETE],
  [
    'codex',
    pre('apply_patch', {
      command:
        '*** Begin Patch\n*** Add File: a\n+*** Delete File: b\n*** Update File: c\n@@ f\n x\n-y\n+z\n@@\n-hello\n+bye\n*** End of File\n*** End Patch',
    }),
    [write('a', '*** Delete File: b\n'), edit('c', 'x\ny', 'x\nz'), edit('c')],
  ],
  // A spelling that the agent passes over must not hide the one that it runs.
  ['amp', amp('Bash', { command: ['ls'], cmd: 'rm a' }), [{ tool: 'exec', argv: ['ls'] }, shell('rm a')]],
  ['qwen', pre('run_shell_command', { command: 'rm a', args: [] }), [{ tool: 'exec', argv: ['rm a'] }, shell('rm a')]],
  [
    'qwen',
    pre('run_shell_command', { command: 'rm a', cwd: '/tmp', directory: '/b' }),
    [shell('rm a', '/b'), shell('rm a', '/tmp')],
  ],
  // Nor may an argument that the tool ignores narrow a search.
  ['opencode', opencode('grep', { pattern: 'bye', glob: '*.md', output_mode: 'count', names_only: true }), search('.')],
  ['gemini', pre('grep_search', { pattern: 'bye', path: 'a', glob: '*.md' }, 'BeforeTool'), [search('.'), search('a')]],
  ['gemini', pre('grep_search', { pattern: 'bye', names_only: true }, 'BeforeTool'), inert('grep_search')],
  [
    'gemini',
    pre('grep_search', { pattern: 'a.b', fixed_strings: true }, 'BeforeTool'),
    search('.', undefined, 'a\\.b'),
  ],
  [
    'qwen',
    pre('grep_search', { pattern: 'a.b', fixed_strings: true, names_only: true }),
    search('.', undefined, 'a.b'),
  ],
  ['claude-code', pre('Grep', { pattern: 'bye', dir_path: 'a', include: '*.md' }), [search('.'), search('a')]],
  ['copilot', pre('grep', { pattern: 'bye', path: 'a' }), [search('.'), search('a')]],
  ['codex', pre('shell', { command: ['rm', 'a b'] }), { tool: 'exec', argv: ['rm', 'a b'] }],
  ['gemini', pre('read_file', { file_path: '@.env' }, 'BeforeTool'), [read('@.env'), read('.env')]],
  [
    'gemini',
    pre('read_many_files', { include: ['.env', 'src/**/*.ts'] }, 'BeforeTool'),
    [search('.env', undefined, '^'), search('src/', '**/*.ts', '^')],
  ],
  ['qwen', pre('monitor', { command: 'ls' }), shell('ls')],
  ['qwen', pre('tool_call', { name: 'read_file', arguments: { file_path: 'a' } }), read('a')],
  ['copilot', { cwd: APP, toolName: 'bash', toolArgs: '{"command":"ls"}' }, shell('ls')],
  ['copilot', pre('write_bash', { input: 'ls{enter}' }), shell('ls\n')],
  ['copilot', pre('run_in_terminal', { command: 'ls' }), shell('ls')],
  ['copilot', pre('create_and_run_task', { task: { command: 'rm', args: ['a'] } }), shell('rm a')],
  ['copilot', pre('create_file', { filePath: 'file:///a%20b', content: 'hi\n' }), write('/a b')],
  [
    'copilot',
    pre('multi_replace_string_in_file', {
      replacements: ['a', 'b'].map((filePath) => ({ filePath, oldString: 'hello', newString: 'bye' })),
    }),
    [edit('a'), edit('b')],
  ],
  ['copilot', pre('apply_patch', { input: PATCH }), DELETE],
  ['copilot', pre('grep_search', { query: 'a.b', isRegexp: false }), search('.', undefined, 'a\\.b')],
  ['copilot', pre('fetch_webpage', { urls: [FETCH.url] }), FETCH],
  ['copilot', pre('mcp_demo_echo', { text: 'hi' }), MCP],
  ['cursor', cursor('beforeShellExecution', { command: 'ls' }), shell('ls')],
  ['cursor', cursor('beforeReadFile', { file_path: NOTES, content: '' }), read(NOTES)],
  [
    'cursor',
    cursor('beforeMCPExecution', {
      mcp_server_name: 'demo',
      tool_name: 'echo',
      tool_input: '{"text":"hi"}',
      command: 'npx demo',
    }),
    MCP,
  ],
  ['cursor', cursor('preToolUse', { tool_name: 'Write', tool_input: { file_path: 'a', content: 'hi\n' } }), write('a')],
  ['cursor', cursor('preToolUse', { tool_name: 'Delete', tool_input: { file_path: 'a' } }), DELETE],
  ['cursor', cursor('preToolUse', { tool_name: 'Grep', tool_input: { pattern: 'bye' } }), search('.')],
  ['windsurf', windsurf('pre_run_command', { command_line: 'ls', cwd: APP }), shell('ls', APP)],
  ['windsurf', windsurf('pre_read_code', { file_path: NOTES }), read(NOTES)],
  [
    'windsurf',
    windsurf('pre_write_code', { file_path: 'a', edits: [{ old_string: 'hello', new_string: 'bye' }] }),
    edit('a'),
  ],
  [
    'windsurf',
    windsurf('pre_mcp_tool_use', {
      mcp_server_name: 'demo',
      mcp_tool_name: 'echo',
      mcp_tool_arguments: { text: 'hi' },
    }),
    MCP,
  ],
  [
    'cline',
    clineCli('run_commands', { commands: ['ls', { command: 'rm', args: ['a'] }] }),
    [shell('ls'), { tool: 'exec', argv: ['rm', 'a'] }],
  ],
  ['cline', clineCli('run_commands', 'ls'), shell('ls')],
  [
    'cline',
    clineCli('run_commands', { commands: [{ command: 'ls', cwd: '/tmp' }] }),
    [shell('ls'), shell('ls', '/tmp')],
  ],
  ['cline', clineCli('read_files', { file_paths: ['a', 'b'] }), [read('a'), read('b')]],
  ['cline', clineCli('read_files', { files: '[{"path":"a"}]' }), read('a')],
  ['cline', clineEditor('execute_command', { command: 'ls' }), shell('ls')],
  ['cline', clineEditor('write_to_file', { path: 'a', content: 'hi\n' }), write('a')],
  ['cline', clineEditor('use_mcp_tool', { server_name: 'demo', tool_name: 'echo', arguments: '{"text":"hi"}' }), MCP],
  ['opencode', { event: 'chat.message', cwd: APP, output: { files: [`file://${NOTES}?start=1`] } }, read(NOTES)],
  ['amp', amp('Bash', { cmd: 'ls', cwd: '/tmp' }), shell('ls', '/tmp')],
  ['amp', amp('Read', { path: NOTES }), read(NOTES)],
  ['amp', amp('edit_file', { path: 'a', old_str: 'hello', new_str: 'bye' }), edit('a')],
  ['amp', amp('apply_patch', { patchText: PATCH }), DELETE],
  ['amp', amp('mcp__demo__echo', { text: 'hi' }), MCP],
  ['generic', { tool: 'shell', input: 'ls' }, shell('ls')],
  ['generic', { tool: 'write', input: 'a' }, { tool: 'write', path: 'a' }],
  ['generic', { tool: 'write', input: { path: 'a', content: 'hi\n' } }, write('a')],
  ['generic', { tool: 'fetch', input: FETCH.url }, FETCH],
  ['generic', { tool: 'echo', server: 'demo', input: { text: 'hi' } }, MCP],
];

async function assertSteps(agent, payload, expected) {
  const gate = recordingGate();
  await gate.send(agent, payload);
  assert.deepEqual(gate.refused, []);
  assert.deepEqual(
    gate.decided.map(({ steps, cwd }) => ({ steps, cwd })),
    [{ steps: [expected].flat(), cwd: APP }],
  );
}

describe('a tool call becomes steps', () => {
  for (const [agent, cases] of Object.entries(CAPTURED)) {
    for (const [name, expected] of Object.entries(cases))
      it(`${agent} ${name}`, () => assertSteps(agent, captured(agent, name), expected));
  }
  for (const [agent, payload, expected] of WRITTEN)
    it(`${agent} ${JSON.stringify(payload)}`, () => assertSteps(agent, payload, expected));

  it('unless the generic hook gets bare text for a tool that it does not know', async () => {
    const gate = recordingGate();
    await gate.send('generic', { tool: 'bash', input: 'rm a' });
    assert.deepEqual(gate.decided, []);
    assert.match(JSON.stringify(gate.refused), /input: must be an object, unless tool is one of shell, read/);
  });

  it("runs Codex's command in its workdir, where it can be typed into", async () => {
    const gate = recordingGate();
    await gate.send('codex', captured('codex', 'PreToolUse-Bash-workdir'));
    assert.equal(gate.decided[0].cwd, `${APP}/sub`);
    assert.deepEqual(gate.decided[0].steps, [{ ...shell('touch m_workdir'), typedInput: true }]);
  });

  it("counts a subagent's call to its parent's session", async () => {
    const gate = recordingGate();
    const payload = captured('copilot', 'PreToolUse-Bash-subagent');
    await gate.send('copilot', payload);
    assert.equal(gate.decided[0].caller.session, payload.parent_agent_id);
  });
});

describe('a post-tool event records the outcome', () => {
  const cases = [
    ['claude-code', 'PostToolUse-Write', true, undefined, 'call_main5'],
    ['claude-code', 'PostToolUseFailure-Bash', false, 1, 'call_main2'],
    ['codex', 'PostToolUse-apply_patch', true, 0, 'call_main3'],
    ['gemini', 'AfterTool-run_shell_command', true, undefined, undefined],
    ['qwen', 'PostToolUse-run_shell_command', true, 0, 'toolu_1798908771594_ydos5cgae'],
    ['copilot', 'PostToolUse-Bash', true, 0, undefined],
    ['cline', 'PostToolUse-run_commands', true, undefined, 'call_main1'],
    ['opencode', 'tool.execute.after-bash', true, 0, 'call_main1'],
  ];
  for (const [agent, name, succeeded, exitCode, call] of cases) {
    it(`${agent} ${name}`, async () => {
      const gate = recordingGate();
      await gate.send(agent, captured(agent, name));
      assert.deepEqual(
        gate.finished.map((outcome) => [outcome.succeeded, outcome.exitCode, outcome.call]),
        [[succeeded, exitCode, call]],
      );
    });
  }
});

describe('a directory among the arguments of a shell tool', () => {
  const SPELLINGS = ['cwd', 'workdir', 'dir_path', 'directory', 'working_directory'];
  const cline = (input) => ({
    hookName: 'tool_call',
    workspaceRoots: [APP],
    tool_call: { name: 'run_commands', input },
  });
  for (const [agent, heeded, payload] of [
    ['claude-code', undefined, (input) => pre('Bash', input)],
    ['copilot', undefined, (input) => pre('bash', input)],
    ['cline', undefined, cline],
    ['codex', 'workdir', (input) => pre('exec_command', input)],
    ['gemini', 'dir_path', (input) => pre('run_shell_command', input, 'BeforeTool')],
    ['qwen', 'directory', (input) => pre('run_shell_command', input)],
    ['opencode', 'workdir', (input) => opencode('bash', input)],
    ['cursor', 'working_directory', (input) => cursor('preToolUse', { tool_name: 'Shell', tool_input: input })],
    ['amp', 'cwd', (input) => amp('Bash', input)],
    ['generic', 'cwd', (input) => ({ tool: 'shell', input })],
  ])
    it(`takes the place of ${agent}'s own only as ${heeded ?? 'nothing'}`, async () => {
      for (const key of SPELLINGS) {
        const gate = recordingGate();
        await gate.send(agent, payload({ command: 'rm a', [key]: '/tmp' }));
        assert.deepEqual(
          gate.decided[0].steps.map(({ cwd }) => cwd),
          key === heeded ? ['/tmp'] : [undefined, '/tmp'],
          key,
        );
      }
    });
});
