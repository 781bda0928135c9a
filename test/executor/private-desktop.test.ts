import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { homedir, tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, expect, test, vi } from 'vitest'
import { cropFrame } from '../../src/core/frame.ts'
import { waitUntilStable } from '../../src/core/stability.ts'
import { openPrivateDesktop } from '../../src/executor/backends/private.ts'
import { ProjectPaths } from '../../src/executor/process/project-paths.ts'
import { buildShareMounts } from '../../src/executor/process/shares.ts'
import { Connection } from '../../src/executor/drivers/x11/connection.ts'
import { InputController } from '../../src/executor/input/input-controller.ts'
import { areFramesEqual } from '../../src/vision/compare.ts'
import { listMarkedProcesses } from '../support/processes.ts'
import { PAD } from '../support/pad.ts'

vi.stubEnv('ANTHROPIC_API_KEY', 'dummy-credential')
const externalDirectory = mkdtempSync(join(tmpdir(), 'cua-outside-'))
for (const name of ['project', 'named', 'shared', 'other']) mkdirSync(join(externalDirectory, name))
const { signal } = new AbortController()
const openDesktop = (key) =>
  openPrivateDesktop({
    root: join(externalDirectory, 'project'),
    key,
    screen: { width: 800, height: 600 },
    signal,
  })
const machine = await openDesktop('isolation')
afterAll(async () => {
  await machine.close()
  rmSync(externalDirectory, { recursive: true })
})

/** Launches a shell script as an app, and returns its output. */
async function runAsApp(script, args = [], options = {}) {
  const app = await machine.launch('sh', ['-c', `(${script}) 2>&1; exec wish "$0"`, PAD, ...args], options)
  await app.close()
  return app.output.trim()
}

test('an app sees the same user, host, home and dates everywhere', async () => {
  writeFileSync(join(machine.home, 'note.txt'), 'x')
  const output = await runAsApp('id -un; uname -n; pwd; echo $1; date -r note.txt +%F; date +%Z', [
    join(machine.home, 'note.txt'),
  ])
  expect(output.split('\n')).toEqual([
    'user',
    'vitest-cua',
    '/home/user',
    '/home/user/note.txt',
    '2020-01-01',
    'UTC',
  ])
})

test("an app has none of the caller's credentials", async () => {
  expect(await runAsApp('env; cat /proc/*/environ')).not.toContain('dummy-credential')
  expect(await runAsApp('env', [], { sandbox: false })).not.toContain('dummy-credential')
  expect(JSON.stringify(machine.env)).not.toContain('dummy-credential')
})

test('an app can access only the project and the paths that the launch names', async () => {
  const options = {
    env: { OUT: join(externalDirectory, 'named/new.json') },
    share: [join(externalDirectory, 'shared')],
  }
  const output = await runAsApp(
    `ls ${externalDirectory}; echo 1 > $OUT; touch /tmp/private-file`,
    [],
    options,
  )
  expect(output.split('\n')).toEqual(['named', 'project', 'shared'])
  expect(readFileSync(join(externalDirectory, 'named/new.json'), 'utf8')).toBe('1\n')
  expect(existsSync('/tmp/private-file')).toBe(false)
})

test('no argument exposes the real home or /tmp', () => {
  const words = ['/', homedir(), tmpdir(), `--dir=${homedir()}`, '/home', 'file:///', '/tmp/missing']
  const project = new ProjectPaths(externalDirectory, true)
  const args = buildShareMounts({
    project,
    cwd: externalDirectory,
    program: '/bin/sh',
    pathCandidates: words,
    share: [],
    network: true,
    emptyFile: '',
  })
  expect(args.filter((arg) => ['/', '/home', homedir(), tmpdir()].includes(arg))).toEqual([])
})

test('the display requires its cookie, which only the owner can read, and has no TCP listener', async () => {
  const { DISPLAY } = machine.env
  await expect(
    Connection.open(DISPLAY, { name: 'MIT-MAGIC-COOKIE-1', data: 'x'.repeat(16) }),
  ).rejects.toThrow("Can't use the X display")
  expect(statSync(join(machine.home, '..')).mode & 0o777).toBe(0o700)
  const port = (6000 + Number(DISPLAY.slice(1))).toString(16).toUpperCase()
  expect(readFileSync('/proc/net/tcp', 'utf8')).not.toContain(`:${port} 00000000:0000`)
})

test('each desktop has its own bus, which confined apps can use', async () => {
  const other = await openDesktop('isolation')
  expect(other.env.DBUS_SESSION_BUS_ADDRESS).not.toBe(machine.env.DBUS_SESSION_BUS_ADDRESS)
  await other.close()
  expect(existsSync(other.home)).toBe(false)
  const script =
    'from gi.repository import Gio; print(Gio.bus_get_sync(Gio.BusType.SESSION).get_unique_name())'
  expect(await runAsApp(`/usr/bin/python3 -c "${script}"`)).toMatch(/^:1\.\d+$/)
})

test('no click or key opens a menu of the window manager', async () => {
  const before = await waitUntilStable(machine.driver, { stableMs: 200, timeoutMs: 5000 })
  const inputController = new InputController(machine.driver, signal)
  for (const action of ['right_click', 'middle_click'])
    await inputController.perform({ action, coordinate: [700, 500] })
  await inputController.perform({ action: 'key', text: 'super+e alt+space ctrl+alt+t Print' })
  expect(
    areFramesEqual(await waitUntilStable(machine.driver, { stableMs: 300, timeoutMs: 5000 }), before, []),
  ).toBe(true)
})

/** Stops the window manager for half a second. */
function stallWindowManager() {
  const { pid } = listMarkedProcesses(`HOME=${machine.home}`).find(({ command }) =>
    command.startsWith('openbox'),
  )
  const stall = { hasEnded: false }
  process.kill(pid, 'SIGSTOP')
  setTimeout(() => (stall.hasEnded = process.kill(pid, 'SIGCONT')), 500)
  return stall
}

test('typing waits for the window manager after each keyboard layout change', async () => {
  const stall = stallWindowManager()
  await machine.driver.type('漢字')
  expect(stall.hasEnded).toBe(true)
})

test('alt+F4 closes a window, also after the layout has changed', async () => {
  const app = await machine.launch('wish', [PAD], {})
  await waitUntilStable(machine.driver, { stableMs: 200, timeoutMs: 5000 })
  await machine.driver.type('字典')
  await new InputController(machine.driver, signal).perform({ action: 'key', text: 'alt+F4' })
  expect(await app.exited).toMatchObject({ code: 0 })
})

test('a drag waits for a window manager that lags', async () => {
  const app = await machine.launch('wish', [PAD], {})
  const before = await waitUntilStable(machine.driver, { stableMs: 200, timeoutMs: 5000 })
  stallWindowManager()
  await new InputController(machine.driver, signal).perform({
    action: 'left_click_drag',
    start_coordinate: [100, 10],
    coordinate: [400, 310],
  })
  const after = await waitUntilStable(machine.driver, { stableMs: 500, timeoutMs: 5000 })
  await app.close()
  const area = { x: 0, y: 0, width: 400, height: 220 }
  expect(cropFrame(after, { ...area, x: 300, y: 300 }).equals(cropFrame(before, area))).toBe(true)
})

test('a drag in steps is released at its target while the window manager holds the pointer grab', async () => {
  const app = await machine.launch('wish', [PAD], {})
  await waitUntilStable(machine.driver, { stableMs: 200, timeoutMs: 5000 })
  const eventsPath = join(machine.home, 'events')
  writeFileSync(eventsPath, '')
  const inputController = new InputController(machine.driver, signal)
  await inputController.perform({ action: 'mouse_move', coordinate: [200, 190] })
  stallWindowManager()
  await inputController.perform({ action: 'left_mouse_down' })
  await inputController.perform({ action: 'mouse_move', coordinate: [300, 180] })
  await inputController.perform({ action: 'left_mouse_up' })
  await expect.poll(() => readFileSync(eventsPath, 'utf8'), { timeout: 30_000 }).toContain('release')
  await app.close()
  expect(readFileSync(eventsPath, 'utf8')).toContain('release 1 300 180')
})

test('every font family resolves to a bundled font', () => {
  const matchFont = (name) =>
    execFileSync('fc-match', ['-f', '%{file}', name], { env: machine.env })
      .toString()
      .replace(/.*assets\/fonts\//, '')
  expect(['sans-serif', 'Arial', 'Comic Sans', 'monospace', 'serif:bold'].map(matchFont)).toEqual([
    ...Array(3).fill('DejaVuSans.ttf'),
    'DejaVuSansMono.ttf',
    'DejaVuSerif-Bold.ttf',
  ])
})

test('launch waits for the named window, past a splash screen and a launcher that has exited', async () => {
  const script = join(machine.home, 'slow.tcl')
  writeFileSync(
    script,
    'wm attributes . -type splash; after 300 { toplevel .a; wm title .a First }; after 600 { toplevel .b; wm title .b Second; puts second }',
  )
  const app = await machine.launch('sh', ['-c', 'wish "$0" &', script], { waitFor: /^Sec/ })
  await expect.poll(() => app.output, { timeout: 30_000 }).toBe('second\n')
  await app.close()
})
