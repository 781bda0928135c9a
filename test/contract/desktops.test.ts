import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest'
import { CuaError } from '../../src/core/errors.ts'
import { getColours } from '../../src/core/frame.ts'
import type { Machine } from '../../src/core/machine.ts'
import { openDisplay } from '../../src/executor/backends/display.ts'
import { openHostDesktop } from '../../src/executor/backends/host.ts'
import { launchProbe, createMachineOptions, POLL_OPTIONS, startServer, type Probe } from './support.ts'

const openExistingDisplay = (server) => openDisplay(server.env.DISPLAY, createMachineOptions())
const openHost = () => openHostDesktop(createMachineOptions())
const createCodePointRange = (first, length) =>
  String.fromCodePoint(...Array.from({ length }, (_, index) => first + index))

describe.for([
  ['the private desktop', 'us', (server) => server],
  ['an existing display', 'us', openExistingDisplay],
  ['an existing display', 'de', openExistingDisplay],
  ['an existing display', 'fr', openExistingDisplay],
  ["the host's desktop", 'us', openHost],
  ["the host's desktop", 'fr', openHost],
])('%s, layout %s', ([, layout, openMachine]) => {
  let server: Machine, machine: Machine, probe: Probe
  /** Performs `actions`, asserts that no key or button is still pressed, and returns the app's events. */
  const getEvents = async (...actions) => {
    const report = await probe.getReport(...actions)
    expect(report).toMatchObject({ stuck: '', down: 0 })
    return report.events
  }

  beforeAll(async () => {
    vi.stubEnv('DEPLOY_TOKEN', 'not for apps')
    server = await startServer(layout)
    machine = await openMachine(server)
    probe = await launchProbe(machine)
  })
  afterEach(() => probe.inputController.releaseAll().catch(() => {}))
  afterAll(async () => {
    await machine?.close()
    await server?.close()
    vi.unstubAllEnvs()
  })

  test('gives apps a home and no inherited variables', () => {
    expect(machine.env.HOME).toBe(machine.home)
    expect(machine.env).not.toHaveProperty('DEPLOY_TOKEN')
  })

  test('captures the screen, and returns the same frame object until it changes', async () => {
    const { driver } = machine
    expect(driver.size).toEqual({ width: 800, height: 600 })
    const corner = async () => getColours((await driver.capture()).rows[590])[790]
    await expect.poll(corner, POLL_OPTIONS).toBe(0xffffff)
    const before = await driver.capture()
    await probe.performActions({ action: 'type', text: 'x' })
    expect(await driver.waitForChange(before, 30_000)).not.toBe(before)
    await probe.getReport()
    // The caret blinks on the host desktop, so poll for the first 30 ms without a change.
    const isStable = async (frame) => (await driver.waitForChange(frame, 30)) === frame
    await expect.poll(async () => isStable(await driver.capture()), POLL_OPTIONS).toBe(true)
  })

  test('clicks each corner', async () => {
    const corners = [
      [0, 0],
      [799, 0],
      [0, 599],
      [799, 599],
    ]
    expect(await getEvents(...corners.map((coordinate) => ({ action: 'left_click', coordinate })))).toEqual(
      corners.flatMap((corner) => [`press 1 ${corner.join()}`, `release 1 ${corner.join()}`]),
    )
  })

  test('clicks with each button, twice, three times and with modifiers', async () => {
    const events = await getEvents(
      { action: 'right_click', coordinate: [100, 100] },
      { action: 'middle_click', coordinate: [200, 100] },
      { action: 'double_click', coordinate: [300, 100] },
      { action: 'triple_click', coordinate: [400, 100] },
      { action: 'left_click', coordinate: [500, 100], text: 'ctrl+shift' },
    )
    expect(events.filter((event) => !event.startsWith('release'))).toEqual([
      'press 3 100,100',
      'press 2 200,100',
      ...['press', 'press', 'double'].map((kind) => `${kind} 1 300,100`),
      ...['press', 'press', 'double', 'press', 'triple'].map((kind) => `${kind} 1 400,100`),
      'press ctrl+shift+1 500,100',
    ])
  })

  test('moves, drags, and holds the button down', async () => {
    expect(
      await getEvents(
        { action: 'left_click_drag', start_coordinate: [50, 200], coordinate: [350, 260] },
        { action: 'mouse_move', coordinate: [60, 300] },
        { action: 'left_mouse_down' },
        { action: 'mouse_move', coordinate: [161, 333] },
        { action: 'left_mouse_up' },
      ),
    ).toEqual(['press 1 50,200', 'drag', 'release 1 350,260', 'press 1 60,300', 'drag', 'release 1 161,333'])
    expect(await machine.driver.getPointer()).toEqual({ x: 161, y: 333 })
  })

  test('scrolls each way', async () => {
    const createScrollAction = (scroll_direction, scroll_amount, text?) => ({
      action: 'scroll',
      coordinate: [400, 400],
      scroll_direction,
      scroll_amount,
      text,
    })
    expect(
      await getEvents(
        createScrollAction('down', 2),
        createScrollAction('up', 1, 'ctrl'),
        createScrollAction('left', 1),
        createScrollAction('right', 1),
      ),
    ).toEqual(['down', 'down', 'ctrl+up', 'left', 'right'].map((direction) => `scroll ${direction} 400,400`))
  })

  test.for([
    ['every ASCII symbol', createCodePointRange(0x20, 95)],
    ['accents', 'éÉèçÇàÀùüÜßñÑøœŁž €£§°µ² e\u0301'],
    ['Greek, Cyrillic and emoji', 'αΩ яЖ a😀b 👩‍🚀 🇯🇵'],
    ['more CJK than there are spare keys', createCodePointRange(0x4e00, 90)],
    ['lines and tabs', 'one\ttwo\nthree'],
  ])('types %s exactly', async ([, text]) => {
    expect(await probe.getReport({ action: 'type', text })).toMatchObject({ text, stuck: '', down: 0 })
  })

  test('delivers a click after 600 CJK characters', async () => {
    const text = createCodePointRange(0x5000, 600)
    const report = await probe.getReport(
      { action: 'type', text },
      { action: 'left_click', coordinate: [700, 550] },
    )
    expect(report.text).toBe(text)
    expect(report.events.slice(-2)).toEqual(['press 1 700,550', 'release 1 700,550'])
  })

  test('types the same with Caps Lock on', async () => {
    const capsLockAction = { action: 'key', text: 'Caps_Lock' }
    expect(
      (await probe.getReport(capsLockAction, { action: 'type', text: 'aB1é' }, capsLockAction)).text,
    ).toBe('aB1é')
  })

  test('presses keys in any spelling', async () => {
    const spellings =
      'ENTER esc page_down PageUp del Backspace KP_Enter f5 space ctrl+A Control_L+z alt+Left cmd+k ctrl+shift+Home'
    const names =
      'Return Escape Page_Down Page_Up Delete BackSpace KP_Enter F5 space ctrl+a ctrl+z alt+Left super+k ctrl+shift+Home'
    expect(await getEvents({ action: 'key', text: spellings })).toEqual(
      names.split(' ').map((name) => `key ${name}`),
    )
  })

  test('presses characters as keys, repeats, and holds', async () => {
    const report = await probe.getReport(
      { action: 'key', text: 'A 1 @ é я shift+b KP_7 minus' },
      { action: 'key', text: 'z', repeat: 3 },
      { action: 'hold_key', text: 'q', duration: 0.05 },
      { action: 'key', text: 'ctrl++' },
    )
    expect(report).toMatchObject({ text: 'A1@éяB7-zzzq', stuck: '', down: 0 })
    expect(report.events.at(-1)).toMatch(/^key ctrl\+(shift\+)?plus$/)
  })

  test('releases a button that is still pressed', async () => {
    await probe.performActions(
      { action: 'mouse_move', coordinate: [600, 500] },
      { action: 'left_mouse_down' },
    )
    await probe.inputController.releaseAll()
    await machine.driver.flush()
    expect(await getEvents()).toEqual(['press 1 600,500', 'release 1 600,500'])
  })

  test('rejects a launch when the app exits without a window', async () => {
    await expect(machine.launch('sh', ['-c', 'echo no luck; exit 3'], {})).rejects.toThrow(/code 3.*no luck/s)
  })

  test('rejects every call after the X server is killed', async () => {
    const { driver } = machine
    const waiting = driver.capture().then(async (frame) => {
      for (;;) frame = await driver.waitForChange(frame, 60_000)
    })
    const children = execFileSync('ps', ['-o', 'pid=', '--ppid', String(process.pid)], { encoding: 'utf8' })
    const [xvfb] = children.match(/\d+/g).filter((pid) => readCommandName(pid) === 'Xvfb')
    process.kill(Number(xvfb))
    await expect(waiting).rejects.toThrow(CuaError)
    await expect(driver.getPointer()).rejects.toThrow(CuaError)
    await expect(driver.type('a')).rejects.toThrow(CuaError)
  })
})

function readCommandName(pid) {
  try {
    return readFileSync(`/proc/${pid}/comm`, 'utf8').trim()
  } catch {
    return undefined
  }
}
