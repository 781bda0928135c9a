import * as fs from 'node:fs'
import { dirname, join } from 'node:path'
import { afterAll, expect } from 'vitest'
import { cuaTest, secret, type Desktop, type RunOptions } from 'vitest-cua'
import { countSteps, getTask, type Case } from './flow.ts'

const measurementsByFile = new Map<string, Record<string, number>>()

const createAllFeatureOptions = (): RunOptions => ({
  tools: ['bash', 'editor'],
  vars: { password: secret('correct horse') },
  approve: () => true,
})

/** Declares a test for each case. `directory` receives each app's log and each test's measurements. */
export function defineCases(cases: Case[], directory: string): void {
  for (const run of cases) {
    const { flow } = run
    const cua = {
      maxSteps: countSteps(flow) + 1,
      ...(flow.screen && { screen: flow.screen }),
      ...(run.clock && { clock: run.clock }),
    }
    cuaTest(flow.name, { cua }, async ({ desktop, agent }) => {
      Object.assign(process.env, run.api)
      await launchFlow(desktop, run, directory)
      for (const area of flow.ignore ?? []) desktop.ignore(area)
      for (const source of flow.textPatterns ?? []) desktop.ignore({ text: new RegExp(source) })
      const runMs = await measureDuration(() =>
        agent.run(getTask(flow), flow.enablesAllFeatures && createAllFeatureOptions()),
      )
      await finishCase(desktop, run, directory, { runMs })
    })
  }
}

export async function launchFlow(
  desktop: Desktop,
  { flow, env, wrapperCommand = [] }: Case,
  directory: string,
): Promise<void> {
  for (const [name, text] of Object.entries(flow.files ?? {})) {
    fs.mkdirSync(dirname(join(desktop.home, name)), { recursive: true })
    fs.writeFileSync(join(desktop.home, name), text)
  }
  const apps = join(import.meta.dirname, 'apps')
  const [command = '', ...args] = [...wrapperCommand, ...flow.command].map((arg) => arg.replace('APPS', apps))
  const APP_LOG = join(directory, `${flow.name}.log`)
  await desktop.launch(command, args, {
    env: { ...flow.env, ...env, APP_LOG },
    share: [directory],
    waitFor: flow.waitFor,
    network: flow.network,
  })
}

/** Checks the files that the app saved, and stores the measurements for `afterAll`. */
export async function finishCase(
  desktop: Desktop,
  { flow }: Case,
  directory: string,
  measures: Record<string, number>,
) {
  for (const [name, text] of Object.entries(flow.saved))
    expect(await fs.promises.readFile(join(desktop.home, name), 'latin1')).toContain(text)
  measurementsByFile.set(join(directory, `${flow.name}.json`), measures)
}

// Written last, so that the peak covers the fixtures' teardown too.
afterAll(() => {
  const peakMb = process.resourceUsage().maxRSS / 1024
  for (const [file, measures] of measurementsByFile)
    fs.writeFileSync(file, JSON.stringify({ ...measures, peakMb }))
})

export async function measureDuration(operation: () => Promise<unknown>): Promise<number> {
  const start = performance.now()
  await operation()
  return performance.now() - start
}
