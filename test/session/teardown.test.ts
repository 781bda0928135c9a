import { cpSync, mkdtempDisposableSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setImmediate as waitForImmediate } from 'node:timers/promises'
import { expect, onTestFinished, test, vi } from 'vitest'
import { readCassette } from '../../src/cassette/cassette.ts'
import { createBlankFrame } from '../../src/core/frame.ts'
import { timers } from '../../src/core/time.ts'
import type { SessionHost, SessionMonitor } from '../../src/session/host.ts'
import { Session } from '../../src/session/session.ts'
import { DivergenceSignal } from '../../src/strategies/strategy.ts'
import { Teardown } from '../../src/session/teardown.ts'

const STORED_CASSETTE = join(import.meta.dirname, '../fixtures/format-1')

/** Returns a function that never settles, and makes every pending deadline expire once it has been called. */
function createHang(): () => Promise<never> {
  const setTimeoutSpy = vi.spyOn(timers, 'setTimeout')
  const clearTimeoutSpy = vi.spyOn(timers, 'clearTimeout')
  onTestFinished(() => void vi.restoreAllMocks())
  return async () => {
    await waitForImmediate()
    const cleared = new Set(clearTimeoutSpy.mock.calls.flat())
    const { calls, results } = setTimeoutSpy.mock
    for (const [index, [callback]] of calls.entries()) if (!cleared.has(results[index]!.value)) callback()
    return new Promise(() => {})
  }
}

function createSession(
  overrides: Partial<SessionHost> = {},
  monitor?: Pick<SessionMonitor, 'close'>,
): Session {
  const directory = mkdtempDisposableSync(join(tmpdir(), 'cua-teardown-'))
  onTestFinished(() => directory.remove())
  const root = directory.path
  const host: SessionHost = {
    context: {
      options: {},
      mode: 'replay',
      root,
      projectRoot: root,
      project: '',
      ownerPid: process.pid,
      pausing: false,
    },
    identity: { names: ['a'], name: 'a', file: 'a.test.ts', directory: join(root, 'cassette'), key: 'a' },
    testId: 'a',
    signal: new AbortController().signal,
    repeatIndex: 0,
    attempts: {},
    listSpecTests: () => [],
    hasStopped: () => false,
    prependError() {},
    importModule: (file) => import(file),
    publishResult: async () => {},
    ...overrides,
  }
  return new Session(
    host,
    monitor && (() => ({ opened: async () => {}, beforeStep: async () => {}, ...monitor })),
  )
}

test('a cleanup that hangs fails the test with its phase, and later phases still run', async () => {
  const [publishResult, close, laterCleanup] = [vi.fn(async () => {}), vi.fn(async () => {}), vi.fn()]
  const session = createSession({ publishResult }, { close })
  session.onClose(laterCleanup)
  session.onClose(createHang())
  await expect(session.close()).rejects.toThrow(/^Timed out after 30000 ms .*teardown phase "cleanup"/)
  for (const phase of [laterCleanup, publishResult, close]) expect(phase).toHaveBeenCalledOnce()
})

test('a cassette write that hangs is reported, though the test has failed already', async () => {
  const session = createSession({ hasStopped: () => true })
  session.strategy.close = createHang()
  await expect(session.close()).rejects.toThrow('teardown phase "cassette"')
})

test('a trace that is never published and a monitor that never closes are both reported', async () => {
  const hang = createHang()
  await expect(createSession({ publishResult: hang }, { close: hang }).close()).rejects.toMatchObject({
    errors: ['trace', 'monitor'].map((phase) => ({ message: expect.stringContaining(`phase "${phase}"`) })),
  })
})

test('a teardown phase that is granted an extension can still finish', async () => {
  const hang = createHang()
  const finished = Promise.withResolvers<void>()
  const getExtensionMs = vi.fn(() => {
    void waitForImmediate().then(finished.resolve)
    return 60_000
  })
  await new Teardown().runPhase('cleanup', () => Promise.race([hang(), finished.promise]), getExtensionMs)
  expect(getExtensionMs).toHaveBeenCalledOnce()
})

test('every caller gets the explained divergence while its evidence is being written', async () => {
  const { failures } = createSession()
  const frame = createBlankFrame({ width: 8, height: 8 })
  const divergenceSignal = new DivergenceSignal(
    { kind: 'environment-changed', detail: 'another screen size' },
    { cassette: readCassette(STORED_CASSETTE), at: 0 },
    { actual: frame, expected: { frame, masks: [], alternates: [] } },
  )
  const errors = await Promise.all([
    failures.fail(divergenceSignal),
    failures.fail(new Error('a later error')),
    failures.guard(async () => {}).catch((error: unknown) => error),
  ])
  expect(new Set(errors).size).toBe(1)
  expect(errors[0]).toMatchObject({ name: 'ReplayDivergenceError' })
})

test('the recorded screen size is read from the cassette only once', () => {
  const session = createSession()
  cpSync(STORED_CASSETTE, session.directory, { recursive: true })
  const size = session.getScreenSize()
  expect(size).toEqual(readCassette(STORED_CASSETTE).data.desktop)
  expect(session.getScreenSize()).toBe(size)
})
