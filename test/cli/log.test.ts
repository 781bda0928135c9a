import { expect, test } from 'vitest'
import { makeProject } from '../support/project.ts'

const base = {
  time: '2027-01-02T03:04:05.678Z',
  file: 'a.test.ts',
  test: 'form',
  mode: 'replay',
  duration: 12,
}
const tokens = { input: 1000, output: 200, cacheWrite: 30, cacheRead: 4 }
const entries = [
  {
    ...base,
    id: '1',
    step: 1,
    tool: 'computer',
    arguments: { action: 'left_click', coordinate: [1, 2] },
    tokens,
  },
  { ...base, id: '2', step: 2, tool: 'bash', arguments: { command: 'ls' }, result: '\u001b[2Ja\u009b\nb' },
  {
    ...base,
    id: '3',
    file: 'b.test.ts',
    test: 'Note',
    tool: 'screen',
    arguments: {},
    error: 'It differs\nMore',
  },
]
const lines = entries.map((entry) => JSON.stringify(entry))
const project = makeProject({ '.cua/actions.jsonl': `${lines.join('\n')}\n`, 'sub/file': '' })

test('log prints a table with control characters escaped, also from a subdirectory', async () => {
  expect((await project.cli(['log'], { cwd: 'sub' })).stdout).toMatchInlineSnapshot(`
    "Time          Test  Step  Action                ms  Tokens  Result
    03:04:05.678  form     1  left_click at (1, 2)  12   1,234
    03:04:05.678  form     2  bash "ls"             12          \\u001b[2Ja\\u009b
    03:04:05.678  Note        check                 12          ERROR It differs
    "
  `)
})

test.for<[string, string[]]>([
  ['-t note', ['3']],
  ['--test a.test', ['1', '2']],
  ['--tool left_click', ['1']],
  ['--tool bash', ['2']],
  ['--errors', ['3']],
  ['--errors --tool bash', []],
])('log filters by %s', async ([flags, ids]) => {
  const { stdout } = await project.cli(['log', '--json', ...flags.split(' ')])
  expect(JSON.parse(stdout)).toEqual(entries.filter(({ id }) => ids.includes(id)))
})

test('log reads a truncated file with a BOM and CRLF line endings', async () => {
  project.write('crashed.jsonl', `\ufeff${lines.join('\r\n')}\r\n[1]\r\n{"id":"4","ti`)
  const { code, stdout, output } = await project.cli(['log', 'crashed.jsonl', '--json'])
  expect([code, JSON.parse(stdout)]).toEqual([0, entries])
  expect(output).toContain('Left out 2 damaged lines')
})

test.for(['log', 'report'])('%s tells the user to run the tests if .cua does not exist', async (command) => {
  expect(await makeProject().cli([command])).toMatchObject({
    code: 1,
    output: expect.stringMatching(/There is no \.cua.*Run the tests first/),
  })
})
