import { once } from 'node:events'
import * as fs from 'node:fs'
import { createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { test as base, describe, expect, vi } from 'vitest'
import { CuaError, ToolError } from '../../src/core/errors.ts'
import { secret } from '../../src/core/secret.ts'
import { findConfinementProblem } from '../../src/executor/process/confinement.ts'
import { insertText, replaceText } from '../../src/executor/tools/edits.ts'
import { createTool } from '../../src/executor/tools/index.ts'

vi.mock('../../src/executor/process/confinement.ts', { spy: true })

const confinementProblem = await findConfinementProblem()
const neverAborted = new AbortController().signal

const test = base.extend({
  workspace: async ({ task: _ }, use) => {
    const directory = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'cua-tools-')))
    const [home, root] = [join(directory, 'desktop/home'), join(directory, 'project')]
    for (const path of [home, join(root, 'data')]) fs.mkdirSync(path, { recursive: true })
    fs.writeFileSync(join(root, '.env'), 'TOKEN=private\n')
    const tools = []
    const open = async (spec, options = {}) => {
      const tool = await createTool(spec, { home, root, unconfined: true, ...options })
      tools.push(tool)
      return (input, signal = neverAborted) =>
        tool.run(typeof input === 'string' ? { command: input } : input, signal)
    }
    await use({ home, root, open, read: (name) => fs.readFileSync(join(home, name), 'utf8') })
    for (const tool of tools) await tool.close?.()
    fs.rmSync(directory, { recursive: true })
  },
})

describe('bash', () => {
  test('keeps its working directory and variables until it is restarted', async ({ workspace }) => {
    const bash = await workspace.open('bash')
    expect(await bash('mkdir notes && cd notes; n=7; twice() { echo $(($1 * 2)); }')).toBe('(no output)')
    expect(await bash('pwd; twice $n')).toBe('/home/user/notes\n14')
    expect(await bash({ restart: true, command: null })).toBe('The shell was restarted.')
    expect(await bash('pwd; echo "[$n]"')).toBe('/home/user\n[]')
  })

  test.for([
    ['echo out; echo err >&2; printf é😀; false', /^out\nerr\né😀\n\(exit code 1\)$/],
    ['cat <<END\n\'a\' "b" \\\\\nEND', /^'a' "b" \\$/],
    ['echo "open', /unexpected EOF.*\(exit code 2\)$/s],
    ['cat; read line', /^\(exit code 1\)$/],
    ['echo bye; exit 4', /^bye\n\(the shell exited with code 4; the next/],
    ['set -e; false', /the shell exited with code 1/],
    ['sleep 600 &', /no output/],
    ['continue', /no output/],
    ['printf() { :; }; read() { :; }; exec 2>/dev/null 3>&1', /no output/],
    ["printf 'a\\0b\\377'", /^a.b\uFFFD$/],
  ])('accepts the next command after %j', async ([command, expected], { workspace }) => {
    const bash = await workspace.open('bash')
    expect(await bash(command)).toMatch(expected)
    expect(await bash('echo next')).toBe('next')
  })

  test('stops a command that exceeds its timeout, and one whose test is cancelled', async ({ workspace }) => {
    const shortTimeoutBash = await workspace.open('bash', { timeout: 200 })
    await expect(shortTimeoutBash('yes')).rejects.toThrow(/did not finish in 0.2 s/)
    const bash = await workspace.open('bash')
    await expect(bash('sleep 600', AbortSignal.timeout(100))).rejects.toMatchObject({ name: 'TimeoutError' })
    expect(await bash('echo next')).toBe('next')
  })

  test.for([20_000, 2_000_000])('keeps both ends of %i lines', async (lineCount, { workspace }) => {
    const text = await (await workspace.open('bash'))(`seq ${lineCount}`)
    expect(text).toMatch(new RegExp(`^1\n2\n.*middle is left out.*\n${lineCount}$`, 's'))
    expect(text.length).toBeLessThan(30_200)
  })

  test.for([10_000, 300_000])(
    'leaves no fragment of a secret when output with %i copies is truncated',
    async (repeatCount, { workspace }) => {
      secret('QZXJKQZXJKQZXJKWW')
      const text = await (
        await workspace.open('bash')
      )(`yes QZXJKQZXJKQZXJKWW | head -n ${repeatCount} | tr -d '\\n'`)
      expect(text).toContain('middle is left out')
      expect(text).not.toMatch(/[QZXJKW]/)
    },
  )

  test.for([{}, { command: 7 }, { command: 'a\0b' }])(
    'rejects the input %j',
    async (input, { workspace }) => {
      await expect((await workspace.open('bash'))(input)).rejects.toThrow(/^Invalid "command"/)
    },
  )
})

describe('the editor', () => {
  test('creates, views, replaces and inserts', async ({ workspace }) => {
    const edit = await workspace.open('editor')
    const path = '/home/user/new/-a $(b).txt'
    await edit({ command: 'create', path, file_text: 'one\ntwo\n' })
    await edit({ command: 'str_replace', path, old_str: 'two', new_str: '$& é' })
    await edit({ command: 'insert', path, insert_line: 1, insert_text: 'half' })
    await edit({ command: 'insert', path, insert_line: 0, new_str: 'zero\n' })
    expect(workspace.read('new/-a $(b).txt')).toBe('zero\none\nhalf\n$& é\n')
    expect(await edit({ command: 'view', path, view_range: [3, -1] })).toBe('     3\thalf\n     4\t$& é')
    expect(await edit({ command: 'view', path: '~' })).toBe('~, two levels deep:\nnew\nnew/-a $(b).txt')
  })

  test('keeps a BOM and CRLF, and shows neither', async ({ workspace }) => {
    fs.writeFileSync(join(workspace.home, 'a'), '\uFEFFone\r\ntwo\r\n')
    const edit = await workspace.open('editor')
    expect(await edit({ command: 'view', path: 'a' })).toBe('     1\tone\n     2\ttwo')
    await edit({ command: 'str_replace', path: 'a', old_str: 'one\ntwo', new_str: '1\n2' })
    await edit({ command: 'insert', path: 'a', insert_line: 0, insert_text: '0' })
    expect(workspace.read('a')).toBe('\uFEFF0\r\n1\r\n2\r\n')
  })

  test('rejects invalid commands with the reason, and leaves the file unchanged', async ({ workspace }) => {
    fs.writeFileSync(join(workspace.home, 'a'), 'aaa\n')
    fs.writeFileSync(join(workspace.home, 'latin'), Buffer.of(0x61, 0xe9))
    fs.writeFileSync(join(workspace.home, 'big'), Buffer.alloc(9 * 2 ** 20))
    const edit = await workspace.open('editor')
    const cases: [Record<string, unknown>, RegExp][] = [
      [{ command: 'str_replace', old_str: 'aa' }, /more than once/],
      [{ command: 'str_replace', old_str: 'b' }, /not in the file/],
      [{ command: 'str_replace', old_str: 'a', path: 'latin' }, /not UTF-8/],
      [{ command: 'str_replace', old_str: 'a', path: '.' }, /is a folder/],
      [{ command: 'insert', insert_line: 2, insert_text: 'b' }, /has 1 line\./],
      [{ command: 'view', view_range: [0, 1] }, /view_range/],
      [{ command: 'view', path: 'none' }, /does not exist/],
      [{ command: 'view', path: '/dev/zero' }, /not a regular file/],
      [{ command: 'view', path: 'big' }, /larger than 8 MiB/],
      [{ command: 'create' }, /"file_text": it is required/],
      [{ command: 'undo_edit' }, /Invalid "command"/],
    ]
    for (const [input, expectedError] of cases) {
      const error = await edit({ path: 'a', ...input }).catch((thrown) => thrown)
      expect(error).toBeInstanceOf(ToolError)
      expect(error.message).toMatch(expectedError)
    }
    expect(workspace.read('a')).toBe('aaa\n')
  })

  test('an edit is the same with LF and CRLF', async () => {
    const text = fc.string({ unit: fc.constantFrom('a', 'é', '\n', '$') })
    const toCrlf = (plain) => plain.replaceAll('\n', '\r\n')
    await fc.assert(
      fc.property(text, text, text, text, (before, original, after, replacement) => {
        const file = `top\n${before}<${original}>${after}`
        expect(replaceText(file, `<${original}>`, replacement)).toBe(`top\n${before}${replacement}${after}`)
        expect(replaceText(toCrlf(file), `<${original}>`, replacement)).toBe(
          toCrlf(`top\n${before}${replacement}${after}`),
        )
        expect(insertText(toCrlf(file), 2, replacement)).toBe(toCrlf(insertText(file, 2, replacement)))
      }),
      { seed: 5 },
    )
  })
})

describe.skipIf(confinementProblem)('confinement', () => {
  test('gives bash no inherited variable, no display and a minimal /etc', async ({ workspace }) => {
    const bash = await workspace.open('bash')
    expect(await bash('compgen -e | xargs')).toBe('HOME LANG PAGER PATH PWD SHLVL TERM TMPDIR TZ USER')
    expect(
      await bash('whoami; ls -A /tmp; ls /etc | grep -c -e shadow -e ssh; awk "BEGIN { print 1 }"'),
    ).toBe('user\n0\n1')
  })

  test("can't reach a server on loopback", async ({ workspace }) => {
    await using server = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1')
    await once(server, 'listening')
    const bash = await workspace.open('bash')
    expect(await bash(`echo >/dev/tcp/127.0.0.1/${server.address().port}`)).toMatch(/Connection refused/)
  })

  test('can access the shared directory and no other, by path or by link', async ({ workspace }) => {
    const [bash, edit] = await Promise.all(
      ['bash', 'editor'].map((spec) => workspace.open(spec, { share: ['data'] })),
    )
    fs.symlinkSync(join(workspace.root, '.env'), join(workspace.home, 'link'))
    fs.symlinkSync('../.env', join(workspace.root, 'data/link'))
    for (const path of [
      `${workspace.root}/.env`,
      'link',
      `${workspace.root}/data/link`,
      `${workspace.root}/data/../.env`,
    ]) {
      expect(await bash(`cat ${path}`)).toMatch(/No such file/)
      await expect(edit({ command: 'view', path })).rejects.toThrow(/does not exist/)
    }
    await bash(`echo changed >link; echo hello >${workspace.root}/data/out`)
    expect(fs.readFileSync(join(workspace.root, '.env'), 'utf8')).toBe('TOKEN=private\n')
    expect(fs.readFileSync(join(workspace.root, 'data/out'), 'utf8')).toBe('hello\n')
  })

  test('no write is lost: /tmp is common to both tools, and the rest is refused', async ({ workspace }) => {
    const [bash, edit] = [await workspace.open('bash'), await workspace.open('editor')]
    await edit({ command: 'create', path: '/tmp/a.sh', file_text: 'echo ran' })
    expect(await bash('bash /tmp/a.sh')).toBe('ran')
    await expect(edit({ command: 'create', path: '/notes/a', file_text: '' })).rejects.toThrow(/Read-only/)
  })

  test('a shared directory must exist', async ({ workspace }) => {
    await expect(workspace.open('bash', { share: ['nope'] })).rejects.toThrow(
      /nope" with the tools: it does not exist/,
    )
  })
})

describe('without bubblewrap', () => {
  test.for(['bash', 'editor'])('%s refuses', async (spec, { workspace }) => {
    vi.mocked(findConfinementProblem).mockResolvedValueOnce('bubblewrap is not installed')
    await expect(workspace.open(spec, { unconfined: false })).rejects.toThrow(
      /not installed.*unconfined: true/s,
    )
  })

  test('both tools run with `unconfined: true`, and the home is still /home/user', async ({ workspace }) => {
    vi.mocked(findConfinementProblem).mockResolvedValueOnce('no').mockResolvedValueOnce('no')
    const [bash, edit] = [await workspace.open('bash'), await workspace.open('editor')]
    await edit({ command: 'create', path: '/home/user/a', file_text: 'hello\n' })
    expect(await bash(`cat /home/user/a; pwd; test -e ${workspace.root}/.env`)).toBe('hello\n/home/user')
    expect(workspace.read('a')).toBe('hello\n')
  })
})

describe("a user's tool", () => {
  const spec = {
    name: 'add',
    description: 'Adds.',
    input_schema: { type: 'object' },
    run: ({ a }) => ({ sum: a + 1 }),
  }

  test('returns text or JSON, and never an empty result', async ({ workspace }) => {
    expect(await (await workspace.open(spec))({ a: 1 })).toBe('{"sum":2}')
    expect(await (await workspace.open({ ...spec, run() {} }))({})).toBe('Done.')
  })

  test.for([
    ['browser', /"browser" can't be used: there is no such tool/],
    [{ ...spec, name: 'bash' }, /built-in/],
    [{ ...spec, name: 'a b' }, /letters, digits/],
    [{ ...spec, input_schema: {} }, /type "object"/],
    [{ name: 'add' }, /has no "description"/],
  ])('%j is refused', async ([invalidSpec, expectedError], { workspace }) => {
    await expect(workspace.open(invalidSpec)).rejects.toThrow(CuaError)
    await expect(workspace.open(invalidSpec)).rejects.toThrow(expectedError)
  })
})
