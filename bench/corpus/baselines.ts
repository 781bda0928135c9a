import { execFile } from 'node:child_process'
import * as fs from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import { cuaTest } from 'vitest-cua'
import { getTask, type Case } from './flow.ts'
import { createInvoiceActions } from './invoice.ts'
import { finishCase, launchFlow, measureDuration } from './spec.ts'

type Action = ReturnType<typeof createInvoiceActions>[number]

/** Prepares an implementation of the form's eleven actions, and returns the function to time. */
type Baseline = (
  run: Case,
  outputDirectory: string,
  start: () => Promise<void>,
) => Promise<() => Promise<unknown>>

const exec = promisify(execFile)

const xdotool: Baseline = async (_, outputDirectory) => async () => {
  for (const action of createInvoiceActions()) {
    const args =
      'coordinate' in action
        ? ['mousemove', ...action.coordinate.map(String), 'click', '1']
        : [action.action, action.text]
    await exec('xdotool', args)
    await exec('scrot', ['--overwrite', join(outputDirectory, 'scrot.png')])
  }
}

/** nut-js with its delays turned off. */
async function createNutDriver() {
  const { Key, keyboard, mouse, screen } = await import('@nut-tree-fork/nut-js')
  const { default: sharp } = await import('sharp')
  mouse.config.autoDelayMs = keyboard.config.autoDelayMs = 0
  const captureScreen = async () => (await screen.grab()).toRGB()
  return {
    captureScreen,
    async perform(action: Action) {
      if ('coordinate' in action) {
        await mouse.setPosition({ x: action.coordinate[0], y: action.coordinate[1] })
        await mouse.leftClick()
      } else if (action.action === 'key') await keyboard.type(Key.Tab)
      else await keyboard.type(action.text)
    },
    async capturePng() {
      const { data, width, height } = await captureScreen()
      return sharp(data, { raw: { width, height, channels: 4 } })
        .removeAlpha()
        .png()
        .toBuffer()
    },
  }
}

/** A plain agent loop whose HTTP is recorded by nock on the first run, and played back on later ones. */
const sdk: Baseline = async (run, outputDirectory) => {
  const [{ default: nock }, { default: Anthropic }, driver] = await Promise.all([
    import('nock'),
    import('@anthropic-ai/sdk'),
    createNutDriver(),
  ])
  nock.back.fixtures = outputDirectory
  nock.back.setMode('record')
  // The caret blinks, so no request has the same screenshots twice.
  const { nockDone } = await nock.back('http.json', { before: (definition) => delete definition.body })
  const client = new Anthropic({
    baseURL: run.api?.ANTHROPIC_BASE_URL ?? 'unset://127.0.0.1',
    apiKey: 'dummy',
  })
  const captureImageBlock = async () => {
    const data = (await driver.capturePng()).toString('base64')
    return { type: 'image', source: { type: 'base64', media_type: 'image/png', data } } as const
  }
  return async () => {
    const actions = createInvoiceActions()
    const messages: Parameters<typeof client.messages.create>[0]['messages'] = [
      { role: 'user', content: [{ type: 'text', text: getTask(run.flow) }, await captureImageBlock()] },
    ]
    for (;;) {
      const tools = [{ type: 'computer_toolset_20260801' as const }]
      const { content } = await client.messages.create({
        model: 'claude-sonnet-5-6',
        max_tokens: 4096,
        tools,
        messages,
      })
      const results = []
      for (const { id, name } of content.filter((block) => block.type === 'tool_use')) {
        if (name !== 'screenshot') await driver.perform(actions.shift()!)
        if (name === 'left_click') await sleep(500)
        const resultContent = name === 'screenshot' ? [await captureImageBlock()] : 'OK'
        results.push({
          type: 'tool_result' as const,
          tool_use_id: id,
          toolset_name: 'computer',
          content: resultContent,
        })
      }
      if (results.length === 0) return nockDone()
      messages.push({ role: 'assistant', content }, { role: 'user', content: results })
    }
  }
}

/** Wait 33 ms and compare one frame; failing that, wait for two equal frames in a row, and compare the last. */
const playwright: Baseline = async (_, outputDirectory) => {
  const [{ default: pixelmatch }, driver] = await Promise.all([import('pixelmatch'), createNutDriver()])
  const files = createInvoiceActions().map((_action, index) =>
    join(outputDirectory, `reference-${index}.rgba`),
  )
  const references = files.map((file) => (fs.existsSync(file) ? fs.readFileSync(file) : undefined))
  const captureAfter = (delayMs: number) => sleep(delayMs + 33).then(driver.captureScreen)
  return async () => {
    for (const [index, action] of createInvoiceActions().entries()) {
      await driver.perform(action)
      let frame = await captureAfter(0)
      const matchesFrame = (other?: Buffer) =>
        other && pixelmatch(frame.data, other, undefined, frame.width, frame.height, { threshold: 0.2 }) === 0
      if (matchesFrame(references[index])) continue
      for (const delayMs of [100, 250, 500, 1000]) {
        const previous = frame
        frame = await captureAfter(delayMs)
        if (matchesFrame(previous.data)) break
      }
      // Playwright's rule fails if the caret is in its other blink phase. This baseline continues, so that it can be
      // timed.
      if (!references[index]) fs.writeFileSync(files[index]!, frame.data)
      else matchesFrame(references[index])
    }
  }
}

/** Times only the app's launch, as a second launch on a running desktop. */
const start: Baseline = async (_run, _outputDirectory, launchApp) => launchApp

const BASELINES: Record<string, Baseline> = { xdotool, sdk, playwright, start }

/** Declares a test for each case, whose label names a baseline. It gets the same desktop and app as a replay. */
export function defineCases(cases: Case[], directory: string): void {
  for (const run of cases) {
    cuaTest(run.flow.name, async ({ desktop }) => {
      await launchFlow(desktop, run, directory)
      Object.assign(process.env, { DISPLAY: desktop.env.DISPLAY, XAUTHORITY: desktop.env.XAUTHORITY })
      const operation = await BASELINES[run.label]!(run, join(directory, '..'), () =>
        launchFlow(desktop, run, directory),
      )
      // The baselines cannot detect when the form is ready.
      await sleep(500)
      await finishCase(desktop, run, directory, { runMs: await measureDuration(operation) })
    })
  }
}
