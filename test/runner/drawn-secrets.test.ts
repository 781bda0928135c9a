import { readdirSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { readCassette } from '../../src/cassette/cassette.ts'
import { readFrameAt } from '../../src/cassette/frame-reader.ts'
import { decodeFrame } from '../../src/core/image.ts'
import { startStandIn } from '../../src/stand-in/index.ts'
import { readText } from '../../src/vision/ocr/index.ts'
import { copyFixtureProject } from '../support/project.ts'

const RECORDED = { TOKEN: 'dummy-Zebra-4821', PASSWORD: 'walrus7Tango' }
const OTHER = { TOKEN: 'dummy-Quokka-jumps-99357', PASSWORD: 'pelican42' }
const READER_LOADED = 'starting the text reader'

async function readLines(frame) {
  const { lines } = await readText(frame, { includeGuesses: true })
  return lines.map(({ text }) => text).join('\n')
}

test('a drawn secret is covered in requests, cassettes and evidence, and the rest of its line is compared', async () => {
  const screenshot = { action: 'screenshot' }
  const typing = [{ action: 'type', text: '{{password}}' }, { action: 'wait', duration: 1.5 }, screenshot]
  await using api = await startStandIn({ scripts: { '': [[screenshot], typing, 'Entered.'] } })
  const project = copyFixtureProject('drawn-secrets')
  const recorded = await project.run(['--record'], {
    env: { ...api.env, ...RECORDED, NODE_DEBUG: 'vitest-cua' },
  })
  expect(recorded.code, recorded.output).toBe(0)
  expect(recorded.output).toContain(READER_LOADED)
  expect(recorded.output).toContain('a secret that the app draws')

  const cassette = readCassette(project.path('__cassettes__/drawn.test.ts/signs-in'))
  const sentImages = JSON.stringify(api.requests.at(-1)).matchAll(/"data":"([^"]+)"/g)
  const frames = await Promise.all([
    ...sentImages.map(([, data]) => decodeFrame(Buffer.from(data, 'base64'))),
    ...cassette.recording().frames.map((_, index) => readFrameAt(cassette, index)),
  ])
  const texts = await Promise.all(frames.map(readLines))
  expect(texts.join('\n')).not.toMatch(/dummy|Zebra|4821|walrus|Tango/)
  for (const word of ['Session', 'Console', 'Welcome', 'rejected', 'You typed'])
    expect(texts.at(-1)).toContain(word)

  const replayed = await project.run([], { env: { ...OTHER, NODE_DEBUG: 'vitest-cua' } })
  expect(replayed.tests['signs in']).toMatchObject({ errors: [], state: 'passed' })
  expect(replayed.output).not.toContain(READER_LOADED)

  for (const FAULT of ['prefix', 'suffix']) {
    const failed = await project.run([], { env: { ...OTHER, FAULT } })
    expect(failed.tests['signs in'].names).toEqual(['ReplayDivergenceError'])
    const evidence = readdirSync(project.path('.cua/evidence'), { recursive: true, encoding: 'utf8' })
    const actualPath = project.path(`.cua/evidence/${evidence.find((name) => name.endsWith('actual.png'))}`)
    const evidenceText = await readLines(await decodeFrame(readFileSync(actualPath)))
    expect(evidenceText + failed.output).not.toMatch(/dummy|Quokka|99357/)
  }
})
