import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test, vi } from 'vitest'
import { encloses, overlaps } from '../../src/core/geometry.ts'
import { openPrivateDesktop } from '../../src/executor/backends/private.ts'
import { LiveDesktop } from '../../src/executor/live-desktop.ts'

const TEXT = 'hunter2-zebra'
const SECRET_TEXT_AREA = { x: 24, y: 53, width: 90, height: 12 }
const MESSAGE_AREA = { x: 20, y: 174, width: 130, height: 20 }

/** Types a secret into an app that does not support `_NET_WM_PING`, and returns the masks once it prints `done`. */
async function listSecretMasks(env, { task, signal, onTestFinished }, nextAction) {
  const root = join(import.meta.dirname, '../fixtures/apps')
  const machine = await openPrivateDesktop({
    root,
    key: task.id,
    screen: { width: 640, height: 400 },
    signal,
  })
  const desktop = new LiveDesktop(machine, signal, {
    projectRoot: import.meta.dirname,
    beforeAppClose: async () => {},
  })
  onTestFinished(() => desktop.close())
  const app = await desktop.launch('wish', ['delayed-input.tcl'], { env: { TEXT, ...env } })
  await desktop.waitForStableScreen()
  await desktop.type([{ text: env.TEXT ?? TEXT, placeholder: { name: 'code', secret: true } }])
  if (nextAction) await desktop.perform(nextAction)
  writeFileSync(join(machine.home, 'go'), '')
  await vi.waitFor(() => expect(app.output).toContain('done'), 30_000)
  return desktop.masker.fieldsIn(await desktop.screen.capture())
}

describe.concurrent('a secret', () => {
  test.for([
    ['status', '700'],
    ['status', '5500'],
    ['clock', '900'],
    ['clock', '5500'],
  ])(
    'is masked when a %s changes first, and it renders %s ms late',
    async ([DISTRACTOR, DELAY_MS], context) => {
      const masks = await listSecretMasks({ DISTRACTOR, DELAY_MS }, context)
      expect(masks.filter((mask) => encloses(mask, SECRET_TEXT_AREA))).toHaveLength(1)
    },
  )

  test('is masked when it renders 3 s late, and the next input follows at once', async (context) => {
    const masks = await listSecretMasks({ DISTRACTOR: '', DELAY_MS: '3000' }, context, {
      action: 'key',
      text: 'shift',
    })
    expect(masks.filter((mask) => encloses(mask, SECRET_TEXT_AREA))).toHaveLength(1)
  })

  test.for([
    ['clock', '4711'],
    ['bar', TEXT],
  ])('is masked when a %s changes as much as typing %s would', async ([DISTRACTOR, text], context) => {
    const masks = await listSecretMasks({ DISTRACTOR, DELAY_MS: '4000', TEXT: text }, context)
    expect(masks.filter((mask) => encloses(mask, { ...SECRET_TEXT_AREA, width: 28 }))).toHaveLength(1)
  })

  test('that has rendered does not cause a later message to be masked', async (context) => {
    const masks = await listSecretMasks({ DISTRACTOR: '', DELAY_MS: '0' }, context)
    expect(masks.map((mask) => [encloses(mask, SECRET_TEXT_AREA), overlaps(mask, MESSAGE_AREA)])).toEqual([
      [true, false],
    ])
  })
})
