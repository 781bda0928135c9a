import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest'
import { ToolError } from '../../src/core/errors.ts'
import type { Machine } from '../../src/core/machine.ts'
import { openHostDesktop } from '../../src/executor/backends/host.ts'
import { NutProcess } from '../../src/executor/drivers/host/nut-process.ts'
import { createNutSystem } from '../../src/executor/drivers/host/system.ts'
import { InputController } from '../../src/executor/input/input-controller.ts'
import { startStandIn } from '../../src/stand-in/index.ts'
import { copyFixtureProject } from '../support/project.ts'
import { launchProbe, createMachineOptions, root, startServer, type Probe } from './support.ts'

describe('the host desktop on Xvfb', () => {
  let server: Machine, probe: Probe
  beforeAll(async () => {
    server = await startServer()
    probe = await launchProbe(server)
  })
  afterAll(async () => {
    await server.close()
    vi.unstubAllEnvs()
  })

  test('is locked by another process, whose exit releases the lock and the mouse button', async () => {
    const { DISPLAY, XAUTHORITY } = server.env
    const other = copyFixtureProject('host-desktop').exec('node', ['hold-button.js'], {
      env: { DISPLAY, XAUTHORITY },
    })
    await other.waitFor('pressed')
    const blockedOpen = openHostDesktop(createMachineOptions({ signal: AbortSignal.timeout(1500) }))
    await expect(blockedOpen).rejects.toMatchObject({ name: 'TimeoutError' })
    other.child.kill('SIGKILL')
    await (await openHostDesktop(createMachineOptions())).close()
    await expect.poll(async () => (await probe.getReport()).stuck, { timeout: 30_000 }).toBe('')
  })

  test('records and replays with an approval policy, and sends no input without one', async () => {
    await using api = await startStandIn({
      scripts: { greet: [[{ action: 'screenshot' }, { action: 'key', text: 'F5' }]] },
    })
    const project = copyFixtureProject('host-desktop')
    const env = { DISPLAY: server.env.DISPLAY, XAUTHORITY: server.env.XAUTHORITY }
    await probe.getReport()
    const { tests } = await project.run(['--record'], { env: { ...env, ...api.env } })
    expect(tests.unasked.errors[0]).toMatch(/Step 1, screenshot, was not approved.*a person must approve/s)
    expect((await project.run(['-t', 'allowed'], { env })).tests.allowed).toMatchObject({ state: 'passed' })
    expect((await probe.getReport()).events).toEqual(['key F5', 'key F5'])
  })

  test('rejects calls after the nut-js process is killed', async () => {
    const machine = await openHostDesktop(createMachineOptions())
    const children = execFileSync('ps', ['-ww', '-o', 'pid=,args=', '--ppid', String(process.pid)], {
      encoding: 'utf8',
    })
    process.kill(Number(/(\d+) .*host\/child/.exec(children)[1]), 'SIGKILL')
    await expect(machine.driver.capture()).rejects.toThrow(/nut-js process.*was ended by SIGKILL/)
    await machine.close()
  })

  test('sends keys and text through nut-js with the macOS and Windows keyboard driver', async () => {
    const nut = new NutProcess(root)
    const inputController = new InputController(createNutSystem(nut), new AbortController().signal)
    try {
      await inputController.perform({
        action: 'key',
        text: 'Escape Page_Down F5 ctrl+shift+Home alt+Left cmd+k ctrl++',
      })
      await expect(inputController.perform({ action: 'key', text: 'ctrl+F13' })).rejects.toThrow(ToolError)
      expect(await probe.getReport()).toMatchObject({
        events: 'Escape Page_Down F5 ctrl+shift+Home alt+Left super+k ctrl+shift+plus'
          .split(' ')
          .map((name) => `key ${name}`),
        stuck: '',
      })
      await inputController.perform({ action: 'type', text: 'Ann 7\né@日本😀' })
      expect((await probe.getReport()).text).toBe('Ann 7\né@日本😀')
    } finally {
      await nut.close()
    }
  })
})

test.for([
  { platform: 'darwin', typing: ['type "é@😀"'] },
  {
    platform: 'win32',
    typing: ['copy "é@😀"', 'down "LeftControl"', 'down "V"', 'up "V"', 'up "LeftControl"', 'copy "old"'],
  },
])(
  'the host desktop on a simulated $platform with a 2x screen scales points and loads no X11 module',
  async ({ platform, typing }) => {
    const project = copyFixtureProject('host-desktop', {
      'node_modules/@nut-tree-fork/nut-js/index.js': readFileSync(
        `${root}/test/fixtures/contract/retina-nut.cjs`,
      ),
    })
    const { output, stdout, code } = await project.exec('node', ['simulate-platform.js', platform]).finished
    expect(code, output).toBe(0)
    const { loaded, ...actual } = JSON.parse(stdout)
    expect(actual).toEqual({
      size: { width: 200, height: 100 },
      pointer: { x: 198, y: 98 },
      pixels: ['01020300'.repeat(200)],
    })
    expect(project.read('nut.log').trim().split('\n')).toEqual([
      'move {"x":0,"y":0}',
      'move {"x":99,"y":49}',
      ...typing,
    ])
    expect(loaded.filter((url) => /x11\/(?!lib\/keysyms)|confine|scratch|linux/.test(url))).toEqual([])
  },
)
