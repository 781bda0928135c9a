import { readFileSync } from 'node:fs'
import { PAD } from '../../test/support/pad.ts'

export interface Layout {
  pool: 'forks' | 'threads'
  isolate?: false
  /** Two inline projects that share a spec, and a third in a directory with its own config. */
  workspace?: boolean
}

/** How often each test's body must run. A recording adds one run, which verifies it. */
export const EXPECTED_RUN_COUNTS = {
  'fake timers': { record: 2, replay: 1 },
  extended: { record: 2, replay: 1 },
  'case a': { record: 2, replay: 1 },
  'case b': { record: 2, replay: 1 },
  'not skipped': { record: 2, replay: 1 },
  skipped: { record: 0, replay: 0 },
  unverified: { record: 1, replay: 1 },
  retried: { record: 3, replay: 2 },
  repeated: { record: 3, replay: 3 },
}

const PRELUDE = `import { appendFileSync, readFileSync } from 'node:fs'
import { afterEach, beforeEach, expect, vi } from 'vitest'
import { cuaTest } from 'vitest-cua'

async function save({ desktop, agent, task }) {
  appendFileSync(process.env.RUNS_LOG, task.name + '\\n')
  await desktop.launch('wish', [import.meta.dirname + '/pad.tcl'], { env: { MODE: process.env.FAULT } })
  expect(await agent.run('Save')).toHavePerformed({ action: 'left_click' })
  await expect(desktop).toMatchScreen('saved')
  expect(readFileSync(desktop.home + '/events', 'utf8')).toContain('save')
}
const body = ({ desktop, agent, task }) => save({ desktop, agent, task })
`

const TIMERS = `${PRELUDE}
beforeEach(() => void vi.useFakeTimers({ now: 0 }))
afterEach(() => void vi.useRealTimers())
cuaTest('fake timers', body)
`

const FORMS = `${PRELUDE}
const appTest = cuaTest.extend({ home: ({ desktop }, use) => use(desktop.home) })
appTest.concurrent('extended', ({ desktop, agent, task, home }) => save({ desktop: Object.assign(desktop, { home }), agent, task }))
cuaTest.concurrent.for(['a', 'b'])('case %s', (_, { desktop, agent, task }) => save({ desktop, agent, task }))
cuaTest.skipIf(false).concurrent('not skipped', body)
cuaTest.skipIf(true).concurrent('skipped', body)
cuaTest.concurrent('unverified', { cua: { verify: false } }, body)
let tries = 0
cuaTest.concurrent('retried', { retry: 1 }, async ({ desktop, agent, task }) => {
  await save({ desktop, agent, task })
  expect(++tries).toBeGreaterThan(1)
})
cuaTest.concurrent('repeated', { repeats: 2 }, body)
`

const config = (body: string) => `import { defineConfig } from 'vitest/config'
import { cua } from 'vitest-cua/plugin'

export default defineConfig(${body})
`

export function createProjectFiles({ pool, isolate, workspace }: Layout): Record<string, string> {
  const project = (test: object) =>
    `{ plugins: [cua()], test: ${JSON.stringify({ pool, isolate, maxConcurrency: 8, ...test })} }`
  const pad = readFileSync(PAD, 'utf8')
  const files = {
    'package.json': '{ "private": true }\n',
    'specs/pad.tcl': pad,
    'specs/timers.test.ts': TIMERS,
    'specs/forms.test.ts': FORMS,
    'vitest.config.ts': config(project({})),
  }
  if (!workspace) return files
  const projects = [
    project({ name: 'all', include: ['specs/*.test.ts'] }),
    project({ name: 'again', include: ['specs/timers.test.ts'] }),
    "'packages/*'",
  ]
  return {
    ...files,
    'vitest.config.ts': config(`{ test: { projects: [${projects.join(', ')}] } }`),
    'packages/app/vitest.config.ts': config(project({})),
    'packages/app/pad.tcl': pad,
    'packages/app/timers.test.ts': TIMERS,
  }
}
