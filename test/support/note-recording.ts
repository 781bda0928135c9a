import { copyFixtureSpec } from './fixture-spec.ts'
import { SAVE_A_NOTE } from './pad.ts'
import { createLazy } from './scenarios.ts'

export const NOTE_TEST_NAME = 'saves a note'

/** Records "saves a note" of the `pad-scenarios` project, once for each test file that calls it. */
export const getNoteRecording = createLazy(async () => {
  const spec = copyFixtureSpec('pad-scenarios', 'record.test.ts')
  const result = await spec.runWithStandIn([NOTE_TEST_NAME], ['--record'], { 'Save a note': SAVE_A_NOTE })
  if (result.code !== 0) throw new Error(`Recording "${NOTE_TEST_NAME}" failed:\n${result.output}`)
  return { ...result, spec }
})
