import { once } from 'node:events'
import * as fs from 'node:fs'
import { createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { afterAll, expect, test } from 'vitest'
import { openPrivateDesktop } from '../../src/executor/backends/private.ts'
import { FIXED_PROJECT_PATH } from '../../src/executor/process/project-paths.ts'
import { createTool } from '../../src/executor/tools/index.ts'
import { createMachineOptions } from '../contract/support.ts'

const HIDDEN_FILES = [
  '.env',
  '.git/config',
  'packages/ui/.env.local',
  'packages/app/.env',
  'packages/app/linked-secrets.txt',
  'packages/app/data/production.env',
  'packages/app/data/vendor/.git/config',
  'packages/app/submodule/.git',
]
const VISIBLE_FILES = ['node_modules/dependency.js', 'packages/ui/index.js', 'packages/app/src/main.js']

const directory = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'cua-confinement-')))
const repository = join(directory, 'my repo #1')
const root = join(repository, 'packages/app')
for (const name of [...HIDDEN_FILES, ...VISIBLE_FILES]) {
  fs.mkdirSync(dirname(join(repository, name)), { recursive: true })
  fs.writeFileSync(join(repository, name), HIDDEN_FILES.includes(name) ? 'dummy-token\n' : `${name}\n`)
}
fs.symlinkSync('linked-secrets.txt', join(root, '.env.test'))
const machine = await openPrivateDesktop(createMachineOptions({ root }))
afterAll(async () => {
  await machine.close()
  fs.rmSync(directory, { recursive: true })
})

/** Launches a shell script as an app, and returns the lines of its standard output. */
async function runAsApp(script, args = [], options = {}, desktop = machine) {
  const wrapper = `(${script}) 2>/dev/null; echo finished; exec wish /dev/null`
  const app = await desktop.launch('sh', ['-c', wrapper, 'sh', ...args], options)
  await expect.poll(() => app.output, { timeout: 30_000 }).toContain('finished')
  await app.close()
  return app.output.split('\n').slice(0, -2)
}

test.for([
  ['nothing', [], {}],
  ['the repository in an argument', [repository], {}],
  ['a temporary directory above the repository', [join(directory, 'app.log')], {}],
  ['each hidden file in an argument', HIDDEN_FILES.map((name) => join(repository, name)), {}],
  ['a sibling package in a variable', [], { env: { UI: join(repository, 'packages/ui') } }],
  ['the repository as the working directory', [], { cwd: '../..' }],
])(
  "an app can't read hidden files or change the repository when the launch names %s",
  async ([, args, options]) => {
    const script = `grep -rl dummy-token /mnt/cua ${directory}; find /mnt/cua ${directory} -type f -writable`
    expect(await runAsApp(`${script}; cat ${FIXED_PROJECT_PATH}/src/main.js`, args, options)).toEqual([
      'packages/app/src/main.js',
    ])
  },
)

test('a shared directory is writable, and its hidden files stay hidden', async () => {
  const script = 'echo saved > data/output.txt; grep -rl dummy-token .; touch src/new.js || echo refused'
  expect(await runAsApp(script, [], { cwd: '.', share: ['data'] })).toEqual(['refused'])
  expect(fs.readFileSync(join(root, 'data/output.txt'), 'utf8')).toBe('saved\n')
})

test('a hidden file is visible if it is shared itself', async () => {
  const share = ['.env', '../../.git', 'data/vendor/.git/config']
  expect(await runAsApp('grep -rl dummy-token . ../../.git | sort', [], { cwd: '.', share })).toEqual([
    '../../.git/config',
    './.env',
    './data/vendor/.git/config',
  ])
})

test('bash and the editor see no hidden file in a shared directory, even after it was moved', async () => {
  const { signal } = new AbortController()
  const options = { home: machine.home, root, share: ['data'] }
  const [bash, editor] = [await createTool('bash', options), await createTool('editor', options)]
  const command = `cd '${root}/data'; mv vendor moved; grep -rl dummy-token . | wc -l`
  try {
    expect(await bash.run({ command }, signal)).toBe('0')
    const view = (name) => editor.run({ command: 'view', path: join(root, 'data', name) }, signal)
    await expect(view('moved/.git/config')).rejects.toThrow('does not exist')
    expect(await view('production.env')).not.toContain('dummy-token')
  } finally {
    await bash.close()
    fs.renameSync(join(root, 'data/moved'), join(root, 'data/vendor'))
  }
})

test('an app sees the project at the fixed path, in its arguments, variables and working directory', async () => {
  const file = join(root, 'src/main.js')
  const args = [file, `--app=${pathToFileURL(file).href}?debug`, join(repository, 'packages/ui/index.js')]
  const script = 'pwd -P; printf "%s\\n" "$@" "$SEARCH_PATH"; cat "$1" "$3"'
  expect(await runAsApp(script, args, { cwd: 'src', env: { SEARCH_PATH: `/usr:${root}` } })).toEqual([
    `${FIXED_PROJECT_PATH}/src`,
    `${FIXED_PROJECT_PATH}/src/main.js`,
    `--app=file://${FIXED_PROJECT_PATH}/src/main.js?debug`,
    '/mnt/cua/workspace/ui/index.js',
    `/usr:${FIXED_PROJECT_PATH}`,
    'packages/app/src/main.js',
    'packages/ui/index.js',
  ])
})

test('relative paths from the fixed path reach sibling packages and hoisted dependencies', async () => {
  const args = ['../ui/index.js', '../../packages/ui/index.js']
  expect(await runAsApp('cat "$@" ../../node_modules/dependency.js', args)).toEqual([
    'packages/ui/index.js',
    'packages/ui/index.js',
    'node_modules/dependency.js',
  ])
})

test("`network: false` blocks the host's loopback", async () => {
  await using server = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1')
  await once(server, 'listening')
  const script = `bash -c 'echo >/dev/tcp/127.0.0.1/${server.address().port}' && echo connected`
  expect(await runAsApp(script)).toEqual(['connected'])
  expect(await runAsApp(script, [], { network: false })).toEqual([])
})

/** Prints the launch behavior that `DesktopEnvironment` controls. */
function probeEnvironment(desktop) {
  for (const [name, date] of [['past', '2011-02-03'], ['future', '2037-04-05'], ['written']]) {
    fs.writeFileSync(join(desktop.home, name), '')
    if (date) fs.utimesSync(join(desktop.home, name), new Date(date), new Date(date))
  }
  const script =
    'pwd -P; echo "$WEBKIT_SKIA_ENABLE_CPU_RENDERING"; for f in past future written; do date -r ~/$f +%F; done'
  return runAsApp(script, [], { cwd: '.' }, desktop)
}

test('the current environment pins the path and WebKitGTK, and preserves explicit modification times', async () => {
  expect(await probeEnvironment(machine)).toEqual([
    FIXED_PROJECT_PATH,
    '1',
    '2011-02-03',
    '2037-04-05',
    '2020-01-01',
  ])
})

test("format 1's environment has the checkout path, the default renderer and one modification time", async ({
  onTestFinished,
}) => {
  const environment = { fixedProjectPath: false, pinnedRenderers: false, preservedModificationTimes: false }
  const desktop = await openPrivateDesktop(createMachineOptions({ root, environment }))
  onTestFinished(() => desktop.close())
  expect(await probeEnvironment(desktop)).toEqual([root, '', '2020-01-01', '2020-01-01', '2020-01-01'])
})
