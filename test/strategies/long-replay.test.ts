import { expect, test } from 'vitest'
import { EDIT, stretch } from '../../bench/surface/stretch.ts'
import { copyFixtureSpec } from '../support/fixture-spec.ts'

test('a long replay does not retain the frames of completed steps', async () => {
  const spec = copyFixtureSpec('long-replay', 'edit.test.ts')
  await spec.recordTests(['short'], { Edit: EDIT })
  stretch(spec.getCassetteDirectory('short'), spec.getCassetteDirectory('long'), 140)

  const { code, output } = await spec.runTests(['long'], ['--execArgv=--expose-gc'])
  expect(code, output).toBe(0)
  const megabytesByStep = JSON.parse(spec.read('megabytes.json'))
  // Retaining 80 frames would take 320 MB. The read-ahead buffer takes at most 32 MB.
  expect(megabytesByStep[120] - megabytesByStep[40]).toBeLessThan(64)
})
