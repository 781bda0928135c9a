import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { CURRENT_ENVIRONMENT } from '../../src/core/environment.ts'
import { cropFrame, getColours } from '../../src/core/frame.ts'
import { waitUntilStable } from '../../src/core/stability.ts'
import { openPrivateDesktop } from '../../src/executor/backends/private.ts'
import { fitToScreen } from '../../src/executor/drivers/x11/window-fitter.ts'
import { waitForFirstPaint } from '../../src/executor/first-paint.ts'
import { createMachineOptions, POLL_OPTIONS } from '../contract/support.ts'

const SCREEN = { width: 800, height: 600 }

async function openDesktop(environment = CURRENT_ENVIRONMENT) {
  const machine = await openPrivateDesktop(createMachineOptions({ environment, screen: SCREEN }))
  onTestFinished(() => machine.close())
  return machine
}

/** Launches a window with a green marker in its bottom right corner. */
function launchMarkedWindow(machine, geometry) {
  const script = join(machine.home, 'window.tcl')
  const marker = 'place [frame .marker -background #00ff00 -width 20 -height 20] -relx 1 -rely 1 -anchor se'
  writeFileSync(script, `wm geometry . ${geometry}\n${marker}\n`)
  return machine.launch('wish', [script], {})
}

const countMarkerPixels = (frame) =>
  getColours(cropFrame(frame, { x: 0, y: 0, ...SCREEN })).filter((colour) => (colour & 0xffffff) === 0x00ff00)
    .length

test.for(['400x300+600+500', '1000x900+0+0'])(
  'a new window with the geometry %s is fitted to the screen',
  async (geometry) => {
    const machine = await openDesktop()
    await launchMarkedWindow(machine, geometry)
    await expect.poll(async () => countMarkerPixels(await machine.driver.capture()), POLL_OPTIONS).toBe(400)
  },
)

test('a window keeps its geometry without fittedWindows', async () => {
  const machine = await openDesktop({ ...CURRENT_ENVIRONMENT, fittedWindows: false })
  await launchMarkedWindow(machine, '400x300+600+500')
  expect(countMarkerPixels(await waitUntilStable(machine.driver, { stableMs: 500, timeoutMs: 5000 }))).toBe(0)
})

test('fitToScreen skips a frame that hides only its border, or is entirely off the screen', () => {
  expect(fitToScreen({ x: 0, y: 0, width: 802, height: 600 }, SCREEN)).toBeUndefined()
  expect(fitToScreen({ x: -5000, y: 0, width: 100, height: 100 }, SCREEN)).toBeUndefined()
})

test('waitForFirstPaint waits while the desktop is still empty', async () => {
  const machine = await openDesktop()
  const before = await machine.driver.capture()
  const painted = waitForFirstPaint(machine.driver, before, new AbortController().signal)
  const frameAtFirstPaint = painted.then(() => machine.driver.capture())
  await launchMarkedWindow(machine, '400x300+0+0')
  expect(await frameAtFirstPaint).not.toBe(before)
})
