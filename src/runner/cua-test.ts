import { inject, test, TestRunner, type RunnerTestCase, type TestAPI } from 'vitest'
import { CuaError } from '../core/errors.ts'
import { isObject } from '../core/json.ts'
import { isWritingMode } from '../core/mode.ts'
import { setSecretListener } from '../core/secret.ts'
import { getStepSource, RESTART_MESSAGE } from '../core/step-source.ts'
import { registerMatchers } from '../matchers/expect.ts'
import { createAgent, type Agent } from '../agents/claude/agent.ts'
import { discardInconclusiveFailure, getAttempts, repeatToVerify } from './attempts.ts'
import { TAG } from './context.ts'
import type { RunContext } from '../session/host.ts'
import { createDesktop, type Desktop } from '../fixtures/desktop.ts'
import type { CassetteFixture } from '../agents/custom/http/fixture.ts'
import { findCallSite } from './location.ts'
import { checkOptions, type TestOptions } from '../session/options.ts'
import { installOutputRedaction } from './output-redaction.ts'
import { registerFixtureNames, releaseFixturesAfterTest } from './release-fixtures.ts'
import { assignSecretToCurrentTask, installSecretScopeHook } from './secret-scopes.ts'
import { Session } from '../session/session.ts'
import { createVitestHost } from './vitest-host.ts'
import { createSessionMonitor } from '../monitor/session-monitor.ts'

export interface Fixtures {
  desktop: Desktop
  agent: Agent
  cassette: CassetteFixture
}

declare module 'vitest' {
  interface TestOptions {
    /** Options of `cua()` for this test alone. */
    cua?: import('../session/options.ts').TestOptions
  }
}

function getRunContext(): RunContext {
  const context: RunContext | undefined = inject('cua')
  if (context) return context
  throw new CuaError(
    "cuaTest needs the plugin. In the Vitest config of this project, add:\n  import { cua } from 'vitest-cua/plugin'\n  plugins: [cua()]\nOr run: npx vitest-cua setup",
  )
}

const createTestApi = (): TestAPI<Fixtures> =>
  test.extend<Fixtures & { cuaSession: Session }>({
    cuaSession: [
      async ({ task, signal, onTestFinished, onTestFailed }, use) => {
        releaseFixturesAfterTest({ task, onTestFinished, onTestFailed })
        discardInconclusiveFailure({ task, onTestFinished })
        checkOptions('cuaTest', getAttempts(task).options)
        const session = new Session(createVitestHost(task, getRunContext(), signal), createSessionMonitor)
        if (session.mode === 'drift') {
          const { runDrift } = await import('../agents/drift/index.ts')
          await runDrift(session).catch((error: unknown) => session.failures.fail(error))
        }
        await use(session)
        await session.close()
      },
      { auto: true },
    ],
    desktop: async ({ cuaSession }, use) => {
      await cuaSession.openDesktop()
      await use(createDesktop(cuaSession))
    },
    agent: async ({ cuaSession, desktop: _desktop }, use) => use(createAgent(cuaSession)),
    cassette: async ({ cuaSession }, use) => {
      const { createCassette } = await import('../agents/custom/http/fixture.ts')
      await use(await createCassette(cuaSession))
    },
  })

/** The live page restarts a test by failing its attempt with `RESTART_MESSAGE`. */
const RETRY_ON_RESTART = { count: 1000, condition: new RegExp(RegExp.escape(RESTART_MESSAGE)) }

/** Defines a test, or for `for` and `each` several, with our tag and options. */
function defineTest(definer: Function, self: unknown, [name, second, third]: unknown[]): unknown {
  const { mode, pausing } = getRunContext()
  const { cua, ...vitestOptions }: { cua?: TestOptions; tags?: string | string[] } = isObject(second)
    ? second
    : {}
  const options = {
    ...(typeof third === 'number' ? { timeout: third } : vitestOptions),
    ...(pausing && { timeout: 0 }),
    ...(getStepSource() === 'manual' && { retry: RETRY_ON_RESTART }),
    tags: [vitestOptions.tags ?? [], TAG].flat(),
  }
  const { tasks } = TestRunner.getCurrentSuite()
  const previousTaskCount = tasks.length
  const body = typeof second === 'function' ? second : third
  // Drift asks the model about the cassette, and runs nothing of the test.
  const result: unknown = Reflect.apply(definer, self, [
    name,
    options,
    body && mode === 'drift' ? () => {} : body,
  ])
  const added = tasks.slice(previousTaskCount).filter((task): task is RunnerTestCase => task.type === 'test')
  installSecretScopeHook(added)
  const location = added[0] && findCallSite(added[0].file.filepath)
  for (const task of added) {
    getAttempts(task).options = cua
    task.location ??= location
    if (isWritingMode(mode)) repeatToVerify(task)
  }
  return result
}

const MODIFIERS = new Set<unknown>(['concurrent', 'sequential', 'skip', 'only', 'todo', 'fails'])
const BUILDERS = new Set<unknown>(['each', 'for', 'skipIf', 'runIf', 'extend', 'override'])

/**
 * `test.extend` takes no default options, so each way of reaching a definition is wrapped. The API is made at its
 * first use: `test.extend` throws outside a test file, and scripts and configs import this package too.
 */
function wrapTestApi<Api extends Function>(createApi: () => Api): Api {
  let api: Api | undefined
  const placeholder: Function = () => {}
  return new Proxy(placeholder as Api, {
    apply: (_, self, args) => defineTest((api ??= createApi()), self, args),
    get(_, key) {
      const value: unknown = Reflect.get((api ??= createApi()), key)
      if (typeof value !== 'function') return value
      if (MODIFIERS.has(key)) return wrapTestApi(() => value)
      if (!BUILDERS.has(key)) return value
      return (...args: unknown[]) => {
        if (key === 'extend') registerFixtureNames(args[0])
        const built: Function = Reflect.apply(value, api, args)
        return wrapTestApi(() => built)
      }
    },
  })
}

registerMatchers()
setSecretListener((value, isInScope) => {
  installOutputRedaction()
  if (!isInScope) assignSecretToCurrentTask(value)
})

/**
 * A Vitest test with the fixtures `desktop`, `agent` and `cassette`.
 *
 * @example
 * cuaTest('fill form', async ({ desktop, agent }) => {
 *   await desktop.launch('invoice-app')
 *   await agent.run('Save an invoice for 9 units')
 * })
 */
export const cuaTest: TestAPI<Fixtures> = wrapTestApi(createTestApi)
