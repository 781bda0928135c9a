import { execFile } from 'node:child_process'
import { getEventListeners } from 'node:events'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import { expect, onTestFinished, test, vi } from 'vitest'
import { Deadline, TimeoutError, waitOrTimeout } from '../../src/core/deadline.ts'

const pendingForever = new Promise<never>(() => {})

test('Deadline.wait rejects with the subject, the timeout and the call log', async () => {
  using deadline = new Deadline('the server to reply', 5)
  deadline.log('sent the request')
  const error = await deadline.wait(pendingForever).catch((thrown: Error) => thrown)
  expect(error).toBeInstanceOf(TimeoutError)
  expect(error.message).toMatch(
    /^Timed out after 5 ms waiting for the server to reply\.\nCall log:\n {2}- sent the request \(at \d+ ms\)$/,
  )
})

test('Deadline.wait settles like its promise, and removes its abort listener', async () => {
  const { signal } = new AbortController()
  using deadline = new Deadline('a value', Infinity, signal)
  expect(await deadline.wait(sleep(10, 0))).toBe(0)
  await expect(deadline.wait(Promise.reject(new Error('refused')))).rejects.toThrow('refused')
  expect(getEventListeners(signal, 'abort')).toEqual([])
})

test("Deadline.wait rejects with the signal's reason, whether it aborts during or before the call", async () => {
  const controller = new AbortController()
  using deadline = new Deadline('a value', 60_000, controller.signal)
  const pending = deadline.wait(pendingForever)
  controller.abort(new Error('cancelled'))
  await expect(pending).rejects.toThrow('cancelled')
  await expect(deadline.waitOrTimeout(Promise.resolve(1))).rejects.toThrow('cancelled')
  expect(() => deadline.throwIfExpired()).toThrow('cancelled')
})

test('Deadline.reset moves the expiry', () => {
  using deadline = new Deadline('a window', 60_000)
  expect(deadline.expired).toBe(false)
  deadline.reset(0)
  expect(deadline.remainingMs).toBe(0)
  expect(() => deadline.throwIfExpired()).toThrow(TimeoutError)
})

test('waitOrTimeout expires under fake timers', async () => {
  vi.useFakeTimers()
  onTestFinished(() => void vi.useRealTimers())
  expect(await waitOrTimeout('a value', 1, pendingForever)).toBeUndefined()
})

test('NODE_DEBUG=vitest-cua prints the subject and the duration of a wait', async () => {
  const script = join(import.meta.dirname, '../fixtures/deadline/expire.ts')
  const runScript = (env: Record<string, string>) => promisify(execFile)(process.execPath, [script], { env })
  expect((await runScript({ NODE_DEBUG: 'vitest-cua' })).stderr).toMatch(
    /waiting for a reply \(timeout 0 ms\)\n.*waited \d+ ms for a reply \(expired\)\n$/,
  )
  expect((await runScript({})).stderr).toBe('')
})
