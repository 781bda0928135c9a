import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { fillRect } from '../../src/core/frame.ts'
import { decodeFrame } from '../../src/core/image.ts'
import { DrawnSecretMasker } from '../../src/vision/masks/drawn-secret-masker.ts'
import { matchesWithVariableText } from '../../src/vision/text/variable-text.ts'

const SECRETS = { short: 'dummy-Zebra-4821', long: 'dummy-Quokka-jumps-99357' }

const loadFrame = (name: string) =>
  decodeFrame(readFileSync(join(import.meta.dirname, `../fixtures/text/chromium-${name}-secret.png`)))
const createMasker = (value: string) => new DrawnSecretMasker(new Set([value]), undefined)

test('a Chromium page matches with another secret, unless a word beside the secret is missing', async () => {
  const { frame, fields } = await createMasker(SECRETS.short).mask(await loadFrame('short'))
  expect(fields.map(({ line }) => line?.before)).toEqual(['Hi', 'Welcome,', 'Badkey"', 'Otherfont'])

  const drawnSecrets = createMasker(SECRETS.long).describeCovers(fields)
  const expected = { frame, alternates: [], masks: fields, drawnSecrets }
  const live = await loadFrame('long')
  expect(await matchesWithVariableText(live, expected)).toBe(true)
  const withoutLastWord = fillRect(live, { x: 390, y: 88, width: 100, height: 24 }, 0xffdddd)
  expect(await matchesWithVariableText(withoutLastWord, expected)).toBe(false)
})
