import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import type { TimelineStep } from '../../src/core/timeline.ts'
import { pairSteps } from '../../src/reporters/step-pairing.ts'

/** Each word is `title@completion`. `end` and `question` are screen checks, and any other title is a click. */
function parseSteps(description: string): TimelineStep[] {
  return description.split(' ').map((word, index) => {
    const [title, completion] = word.split('@')
    const fields = { index, title, completion, duration: 0 }
    if (title === 'end' || title === 'question') return { ...fields, kind: title }
    const action = title === 'screenshot' ? title : 'left_click'
    return { ...fields, kind: 'call', call: { tool: 'computer', input: { action } } }
  })
}

test.for([
  {
    name: 'a heal with no further action compares its screens with the step that diverged',
    previous: 'units@1 screenshot@1 checkbox@2 save@2 screenshot@2 end@3',
    current: 'units@1 screenshot@1 question@1 screenshot@7 end@8',
    matches: [0, 1, undefined, 4, 5],
    baselines: [0, 1, 2, 2, 2],
  },
  {
    name: 'an inserted action does not shift the later pairs',
    previous: 'units@1 checkbox@2 save@2 end@3',
    current: 'units@1 question@1 dismiss@7 checkbox@8 save@8 end@9',
    matches: [0, undefined, undefined, 1, 2, 3],
    baselines: [0, 1, 1, 1, 2, 3],
  },
  {
    name: 'a moved target matches its step by completion id',
    previous: 'units@1 save@2 end@3',
    current: 'units@1 moved@2 end@3',
    matches: [0, 1, 2],
    baselines: [0, 1, 2],
  },
  {
    name: 'the task after a healed task is paired with itself',
    previous: 'save@1 end@2 screenshot@3 close@4 end@5',
    current: 'question end@7 screenshot@3 close@4 end@5',
    matches: [undefined, 1, 2, 3, 4],
    baselines: [0, 0, 2, 3, 4],
  },
])('pairSteps: $name', ({ previous, current, matches, baselines }) => {
  const pairs = pairSteps(parseSteps(previous), parseSteps(current))
  expect(pairs.map(({ matchIndex }) => matchIndex)).toEqual(matches)
  expect(pairs.map(({ baselineIndex }) => baselineIndex)).toEqual(baselines)
})

test('pairSteps preserves order, and pairs a recording with itself by index', async () => {
  const word = fc.constantFrom('save@1', 'save@2', 'close@2', 'screenshot@1', 'question@2', 'end@3')
  const recording = fc.array(word, { minLength: 1 }).map((words) => parseSteps(words.join(' ')))
  const property = fc.property(recording, recording, (previous, current) => {
    const matches = pairSteps(previous, current).flatMap(({ matchIndex }) => matchIndex ?? [])
    expect(matches).toEqual([...new Set(matches)].toSorted((a, b) => a - b))
    expect(pairSteps(current, current)).toEqual(
      current.map(({ index }) => ({ matchIndex: index, baselineIndex: index })),
    )
  })
  await fc.assert(property, { seed: 1 })
})
