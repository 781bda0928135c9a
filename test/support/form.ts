import { readdirSync } from 'node:fs'
import type { Turn } from '../../src/stand-in/index.ts'
import { copyFixtureSpec } from './fixture-spec.ts'
import { createClickCall, createTypeCall, SCREENSHOT } from './stand-in-scripts.ts'

export const CLICK_NAME = createClickCall(200, 58)
export const CLICK_SAVE = createClickCall(70, 148)
export const TYPE_NAME = createTypeCall('Ada')
export const FILL_SCRIPT: Turn[] = [[CLICK_NAME, TYPE_NAME, SCREENSHOT], [CLICK_SAVE, SCREENSHOT], 'Saved.']

/** The environment in which each test of `form-scenarios` applies its change to the app or to itself. */
export const CHANGED = { CHANGED: '1' }

/** Copies the `form-scenarios` project, to run its `specFile`. */
export function copyFormSpec(specFile: string) {
  const spec = copyFixtureSpec('form-scenarios', specFile)
  return {
    ...spec,
    readEvents: (name: string) => spec.read(`${name}.events`),
    listPendingRecordings: () => (spec.exists('.cua/pending') ? readdirSync(spec.path('.cua/pending')) : []),
  }
}
