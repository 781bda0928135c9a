import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { CURRENT_ENVIRONMENT } from '../../src/core/environment.ts'
import { openPrivateDesktop } from '../../src/executor/backends/private.ts'
import { InputController } from '../../src/executor/input/input-controller.ts'
import { listRepeatTimes } from '../../src/executor/input/key-repeat.ts'
import { KEYSYM } from '../../src/executor/input/keysyms.ts'
import { findProgram } from '../../src/executor/process/managed-process.ts'
import { createMachineOptions, POLL_OPTIONS } from '../contract/support.ts'
import { listMarkedProcesses } from '../support/processes.ts'

const FIXTURES = join(import.meta.dirname, '../fixtures/keyboard')
/** More distinct characters than the unused keycodes can hold at once. */
const CJK_TEXT = String.fromCodePoint(...Array.from({ length: 90 }, (_, index) => 0x4e00 + index))

async function openDesktop(environment = CURRENT_ENVIRONMENT) {
  const options = createMachineOptions({ environment })
  const machine = await openPrivateDesktop(options)
  onTestFinished(() => machine.close())
  return { machine, input: new InputController(machine.driver, options.signal, environment) }
}

/** Launches a fixture app, performs `actions`, and returns the text that the app then prints in brackets. */
async function getReceivedText(program, fixture, actions, environment?) {
  const { machine, input } = await openDesktop(environment)
  const app = await machine.launch(program, [join(FIXTURES, fixture)], {})
  await vi.waitUntil(() => app.output.includes('ready'), POLL_OPTIONS)
  for (const action of [...actions, { action: 'key', text: 'Return' }]) await input.perform(action)
  return (await vi.waitUntil(() => /^\[(.*)\]$/m.exec(app.output), POLL_OPTIONS))[1]
}

test('a busy Tk app receives text that needs keycodes to be rebound', async () => {
  const text = `é!${CJK_TEXT}`
  expect(await getReceivedText('wish', 'entry.tcl', [{ action: 'type', text }])).toBe(text)
})

test('a stopped app without ping support receives text that needs keycodes to be rebound', async () => {
  const { machine, input } = await openDesktop()
  await machine.launch('xterm', ['-e', 'head -n 1 > typed; echo >> typed; sleep 60'], {})
  await input.perform({ action: 'left_click', coordinate: [400, 300] })
  const { pid } = listMarkedProcesses(`DISPLAY=${machine.env.DISPLAY}`).find(({ command }) =>
    /^\S*xterm\b/.test(command),
  )
  process.kill(pid, 'SIGSTOP')
  setTimeout(() => process.kill(pid, 'SIGCONT'), 1000)
  await input.perform({ action: 'type', text: `${CJK_TEXT}\n` })
  await expect
    .poll(() => readFileSync(join(machine.home, 'typed'), 'utf8'), POLL_OPTIONS)
    .toBe(`${CJK_TEXT}\n\n`)
})

test.skipIf(!findProgram('javac'))('Swing receives code points above U+FFFF', async () => {
  const actions = [
    { action: 'type', text: 'a😀b𠮷' },
    { action: 'key', text: '🚀' },
  ]
  expect(await getReceivedText('java', 'Notes.java', actions)).toBe('61 1f600 62 20bb7 1f680')
})

test.for([
  { keyRepeat: true, expected: 'QQQQQQ' },
  { keyRepeat: false, expected: 'Q' },
])('holding shift+q for 0.7 s types $expected with keyRepeat $keyRepeat', async ({ keyRepeat, expected }) => {
  const actions = [{ action: 'hold_key', text: 'shift+q', duration: 0.7 }]
  expect(await getReceivedText('wish', 'entry.tcl', actions, { ...CURRENT_ENVIRONMENT, keyRepeat })).toBe(
    expected,
  )
})

test('a key repeats every 40 ms after 500 ms, and a modifier never repeats', () => {
  expect(listRepeatTimes(KEYSYM.BackSpace, 500)).toEqual([])
  expect(listRepeatTimes(KEYSYM.BackSpace, 600)).toEqual([500, 540, 580])
  expect(listRepeatTimes(KEYSYM.Shift_L, 2000)).toEqual([])
})
