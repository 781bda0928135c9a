import { expect, test, vi } from 'vitest'
import { ToolError } from '../../src/core/errors.ts'
import { listNutWindows } from '../../src/executor/drivers/host/nut-windows.ts'
import {
  assertPermissionsGranted,
  assertSupportedArchitecture,
  isWaylandSession,
  listMissingPermissions,
} from '../../src/executor/drivers/host/requirements.ts'
import { createNutSystem } from '../../src/executor/drivers/host/system.ts'
import { checkAction, InputController } from '../../src/executor/input/input-controller.ts'
import { makeProject } from '../support/project.ts'

test.for([
  ['darwin', { action: 'key', text: 'Insert' }],
  ['darwin', { action: 'key', text: 'a Num_Lock' }],
  ['darwin', { action: 'hold_key', text: 'Menu', duration: 1 }],
  ['darwin', { action: 'triple_click' }],
  ['win32', { action: 'key', text: 'F13' }],
  ['win32', { action: 'key', text: 'ctrl+é' }],
])('on %s, the action %j is rejected before any input', ([platform, action]) => {
  expect(() => checkAction(action, createNutSystem({}, platform))).toThrow(ToolError)
})

test.for([
  ['win32', { action: 'key', text: 'shift+Insert' }],
  ['win32', { action: 'triple_click' }],
  ['darwin', { action: 'key', text: 'cmd+A é ctrl++' }],
  ['darwin', { action: 'type', text: 'Insert' }],
])('on %s, the action %j is accepted', ([platform, action]) => {
  expect(() => checkAction(action, createNutSystem({}, platform))).not.toThrow()
})

test.for([
  ['darwin', ['doubleClick']],
  ['win32', ['down', 'up', 'down', 'up']],
])('a double click on %s sends %j', async ([platform, expectedCalls]) => {
  const calls = []
  const driver = {
    ...createNutSystem({ call: async (method) => calls.push(method) }, platform),
    getPointer: async () => ({ x: 0, y: 0 }),
    setButton: async (_button, isDown) => calls.push(isDown ? 'down' : 'up'),
  }
  await new InputController(driver, new AbortController().signal).perform({ action: 'double_click' })
  expect(calls).toEqual(expectedCalls)
})

test('on Windows, windows with no title or an empty rectangle are not listed', async () => {
  const titles = ['', 'Default IME', 'Invoice']
  const provider = {
    getWindows: async () => [0, 1, 2],
    getWindowTitle: async (id) => titles[id],
    getWindowRegion: async (id) => ({ width: id === 1 ? 0 : 300, height: 200 }),
  }
  expect(await listNutWindows(provider, 'win32')).toEqual([{ id: 2, title: 'Invoice' }])
  expect(await listNutWindows(provider, 'darwin')).toHaveLength(3)
})

test('arm64 is supported only on macOS', () => {
  expect(() => assertSupportedArchitecture('darwin', 'arm64')).not.toThrow()
  expect(() => assertSupportedArchitecture('win32', 'x64')).not.toThrow()
  for (const platform of ['linux', 'win32'])
    expect(() => assertSupportedArchitecture(platform, 'arm64')).toThrow(/on arm64.*setup --container/)
})

test('a Wayland session is detected from either variable', () => {
  const environments = [
    { WAYLAND_DISPLAY: 'wayland-0' },
    { XDG_SESSION_TYPE: 'wayland' },
    { XDG_SESSION_TYPE: 'x11' },
  ]
  expect(environments.map(isWaylandSession)).toEqual([true, true, false])
})

test('the host desktop rejects an X server that has the XWAYLAND extension', async ({ onTestFinished }) => {
  const { Connection } = await import('../../src/executor/drivers/x11/connection.ts')
  const { createLinuxSystem } = await import('../../src/executor/drivers/host/linux.ts')
  const connection = {
    client: { QueryExtension: (name, done) => done({ present: Number(name === 'XWAYLAND') }) },
    request: (send) => new Promise(send),
    fail: vi.fn(),
  }
  using _openSpy = vi.spyOn(Connection, 'open').mockResolvedValue(connection)
  vi.stubEnv('DISPLAY', 'mock')
  onTestFinished(() => void vi.unstubAllEnvs())
  await expect(createLinuxSystem()).rejects.toThrow(/Wayland session.*X11 session/)
  expect(connection.fail).toHaveBeenCalledOnce()
})

test('a denied macOS permission is named in the error', () => {
  const scope = 'node_modules/@nut-tree-fork'
  const project = makeProject({
    [`${scope}/libnut/index.js`]: '',
    [`${scope}/libnut-darwin/index.js`]: '',
    [`${scope}/node-mac-permissions/index.js`]:
      "exports.getAuthStatus = (type) => type === 'screen' ? 'denied' : 'authorized'",
  })
  const missingPermissions = listMissingPermissions(project.path(`${scope}/nut-js/index.js`))
  expect(() => assertPermissionsGranted(missingPermissions)).toThrow('not granted Screen Recording to')
})
