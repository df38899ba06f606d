import type { Step } from '../action.ts';

/** The agents trim a line before they look for a header, so an indented one counts. */
const HEADER = /\*\*\* (Add File|Update File|Delete File|Move to):([^\n]*)\n?/g;

interface Section {
  readonly verb: string;
  readonly path: string;
  /** The lines up to the next header. */
  readonly body: string;
}

export function isPatch(text: unknown): text is string {
  return typeof text === 'string' && /^\s*\*\*\* Begin Patch/.test(text);
}

/** The steps of a patch in the `*** Begin Patch` format: one or more for every path in it. */
export function patchSteps(text: string): Step[] {
  const sections = sectionsOf(text.replaceAll('\r\n', '\n'));
  if (sections.length === 0) throw new Error('the patch names no file');
  return sections.flatMap(({ verb, path, body }, index): Step[] => {
    if (path === '') throw new Error(`the patch has "${verb}" with no path`);
    if (verb === 'Delete File') return [{ tool: 'delete', path }];
    if (verb === 'Add File') return [{ tool: 'write', path, content: `${body.slice(1).replace(/\n\+/g, '\n')}\n` }];
    if (verb === 'Move to') {
      const from = sections[index - 1]?.path;
      if (from === undefined) throw new Error('the patch moves no file');
      return [...editsOf(from, body), { tool: 'move', path: from, to: path }];
    }
    const edits = editsOf(path, body);
    return edits.length > 0 || sections[index + 1]?.verb === 'Move to' ? edits : [{ tool: 'edit', path }];
  });
}

/** A new file may be megabytes long, so the text is never split into lines. */
function sectionsOf(text: string): Section[] {
  const headers = [...text.matchAll(HEADER)]
    .map((match) => ({ match, line: text.lastIndexOf('\n', match.index) + 1 }))
    .filter(({ match, line }) => /^[\s\u0085]*$/.test(text.slice(line, match.index)));
  return headers.map(({ match: { 0: header, 1: verb = '', 2: name = '', index } }, position) => {
    const body = text.slice(index + header.length, headers[position + 1]?.line).trimEnd();
    const end = body.endsWith('*** End Patch') ? Math.max(0, body.lastIndexOf('\n')) : undefined;
    return { verb, path: name.trim(), body: body.slice(0, end) };
  });
}

/** One for each hunk. Context lines are on both sides, so that `added` can take the place of `removed` in the file. */
function editsOf(path: string, body: string): Step[] {
  const hunks = `\n${body}`.split(/\n@@[^\n]*/).filter((hunk) => hunk.trim() !== '');
  return hunks.map((hunk) => {
    const side = (other: RegExp): string =>
      hunk
        .replace(other, '')
        .replace(/\n[ +-]/g, '\n')
        .slice(1);
    return { tool: 'edit', path, added: side(/\n(-|\*\*\*)[^\n]*/g), removed: side(/\n(\+|\*\*\*)[^\n]*/g) };
  });
}
