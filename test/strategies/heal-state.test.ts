import { expect, test } from 'vitest'
import type { EntryOf } from '../../src/cassette/schema.ts'
import { CassetteEdits, type TestCall } from '../../src/strategies/cassette-edits.ts'
import { applyHealingEvent, chooseRecovery, INITIAL_HEALING_STATE } from '../../src/strategies/heal-state.ts'
import { isRecording, type HealingEvent } from '../../src/strategies/heal-state.ts'

function createRun(task: string, kind: EntryOf<'run'>['kind'] = 'task'): EntryOf<'run'> {
  return { type: 'run', kind, prompt: { task }, dialect: 'toolset', view: { width: 8, height: 8 } }
}

const createAssertion = (name?: string): TestCall => ({ type: 'screen', kind: 'screen', name })

/** Applies events that are separated by spaces. `run-found:check` is an event for a run of the kind `check`. */
function applyEvents(events: string) {
  return (events.match(/\S+/g) ?? []).reduce((state, word) => {
    const [type, kind] = word.split(':') as [HealingEvent['type'], EntryOf<'run'>['kind']?]
    return applyHealingEvent(state, { type, run: createRun('Save', kind) })
  }, INITIAL_HEALING_STATE)
}

test.for<[string, string, boolean]>([
  ['run-found', 'replaying', false],
  ['run-missing', 'recording', true],
  ['run-found divergence', 'diverged', false],
  ['run-found divergence recording-started', 'recording', true],
  ['run-missing run-ended run-found', 'replaying', false],
  ['run-missing:check run-ended', 'idle', false],
  ['run-missing run-ended', 'idle', true],
  ['custom-agent-invalidated custom-agent-reply-received', 'idle', true],
  ['custom-agent-reply-received', 'idle', false],
])('after %s, the healing phase is %s and isRecording is %s', ([events, phase, expected]) => {
  const state = applyEvents(events)
  expect([state.phase, isRecording(state)]).toEqual([phase, expected])
})

test.for(['divergence', 'run-found run-found', 'run-found recording-started', 'run-missing divergence'])(
  'the healing state machine rejects %s',
  (events) => {
    expect(() => applyEvents(events)).toThrow('is invalid in the phase')
  },
)

test.for([
  { events: 'run-found', mayOverwrite: false, entryType: 'step', expected: 'fail' },
  { events: 'run-missing run-ended run-found', mayOverwrite: false, entryType: 'screen', expected: 'fail' },
  { events: 'run-found', mayOverwrite: true, entryType: 'screen', expected: 'hand-over' },
  { events: 'run-found:check', mayOverwrite: true, entryType: 'screen', expected: 'ask-again' },
  { events: 'run-found:extract', mayOverwrite: true, entryType: 'completion', expected: 'hand-over' },
  { events: '', mayOverwrite: false, entryType: 'step', expected: 'fail' },
  { events: '', mayOverwrite: false, entryType: 'completion', expected: 'record-custom-agent' },
  { events: '', mayOverwrite: true, entryType: 'step', expected: 'record-custom-agent' },
  {
    events: 'custom-agent-reply-received',
    mayOverwrite: true,
    entryType: 'step',
    expected: 'fail-custom-agent',
  },
])(
  'chooseRecovery gives $expected at a $entryType after $events, with mayOverwrite $mayOverwrite',
  ({ events, expected, ...facts }) => {
    const isVisual = facts.entryType !== 'completion'
    expect(chooseRecovery(applyEvents(events), { ...facts, isVisual })).toBe(expected)
  },
)

test.for<[string, TestCall, TestCall | undefined, boolean]>([
  ["agent.run('Print')", createRun('Print'), undefined, true],
  ['agent.run(readTask())', createRun('Print'), undefined, true],
  ['agent.run(`Print ${page}`)', createRun('Print 2'), undefined, true],
  ["agent.run('Save')", createRun('Print'), undefined, false],
  ["agent.run(isNew ? 'Export' : 'Print')", createRun('Print'), createRun('Export'), false],
  ["agent.run('Export'); if (x) return; agent.run('Print')", createRun('Print'), createRun('Export'), true],
  ["toMatchScreen('saved')", createAssertion('saved'), undefined, true],
  ["toMatchScreen('start')", createAssertion('saved'), undefined, false],
  ['toMatchScreen()', createAssertion(), undefined, true],
  ["toMatchScreen('start')", createAssertion(), undefined, false],
])('findUnreachedCall judges the source %s (case %#)', ([source, unusedCall, insertedCall, expected]) => {
  const edits = new CassetteEdits()
  if (insertedCall) edits.addInsertion(insertedCall)
  expect(edits.findUnreachedCall([unusedCall], source) !== undefined).toBe(expected)
})

test('findRerecordedCall finds a call that was skipped and then inserted', () => {
  const edits = new CassetteEdits()
  edits.addMatch([createRun('Print'), createAssertion('printed')])
  edits.addInsertion(createRun('Export'))
  expect(edits.findRerecordedCall()).toBeUndefined()
  edits.addInsertion(createAssertion('printed'))
  expect(edits.findRerecordedCall()).toEqual(createAssertion('printed'))
})
