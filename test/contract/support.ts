import { execFileSync } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import path from 'node:path'
import { vi } from 'vitest'
import { parseAction } from '../../src/core/action.ts'
import type { JsonObject } from '../../src/core/json.ts'
import type { Machine } from '../../src/core/machine.ts'
import { openPrivateDesktop } from '../../src/executor/backends/private.ts'
import { InputController } from '../../src/executor/input/input-controller.ts'

export const POLL_OPTIONS = { timeout: 30_000, interval: 10 }
export const root = path.join(import.meta.dirname, '../..')

export const createMachineOptions = (overrides = {}) => ({
  root,
  key: `contract-${randomUUID()}`,
  screen: { width: 800, height: 600 },
  signal: new AbortController().signal,
  ...overrides,
})

/** Starts an Xvfb with a window manager to simulate an external display, and stubs DISPLAY and XAUTHORITY for it. */
export async function startServer(layout = 'us') {
  const server = await openPrivateDesktop(createMachineOptions())
  execFileSync('setxkbmap', [layout], { env: server.env })
  vi.stubEnv('DISPLAY', server.env.DISPLAY)
  vi.stubEnv('XAUTHORITY', server.env.XAUTHORITY)
  return server
}

export type Probe = Awaited<ReturnType<typeof launchProbe>>

/** Launches an app that reports the input events that it receives. */
export async function launchProbe(machine: Machine) {
  const script = path.join(root, 'test/fixtures/contract/probe.py')
  const app = await machine.launch('/usr/bin/python3', [script], { waitFor: 'Probe' })
  await vi.waitUntil(() => app.output.includes('ready'), POLL_OPTIONS)
  const inputController = new InputController(machine.driver, new AbortController().signal)
  const listReports = () => app.output.match(/^\{"events".*\n/gm) ?? []

  async function performActions(...actions: JsonObject[]) {
    for (const { action, ...input } of actions) {
      const parsed = parseAction(action, input)
      await inputController.prepare(parsed)
      await inputController.perform(parsed)
    }
  }

  /** Performs actions, and returns the app's report of their events. */
  async function getReport(...actions: JsonObject[]) {
    const count = listReports().length
    await performActions(...actions, { action: 'key', text: 'F12' })
    return JSON.parse(await vi.waitUntil(() => listReports()[count], POLL_OPTIONS))
  }

  return { app, inputController, performActions, getReport }
}
