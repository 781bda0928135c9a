import { cpSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { readCassette } from '../../src/cassette/cassette.ts'
import { migrateCassette } from '../../src/cassette/migrations.ts'
import { toCanonicalJson } from '../../src/core/json.ts'
import { copyFixtureProject } from '../support/project.ts'
import { createNameFilter, createScenarioBatch } from '../support/scenarios.ts'

/** Recorded by the first release. It is never recorded again: every later release must open it and replay it. */
const FORMAT_1 = join(import.meta.dirname, '../fixtures/format-1')
const text = readFileSync(join(FORMAT_1, 'cassette.json'), 'utf8')

test('reading a format 1 cassette keeps every stored value, and adds exactly the values of the migration', () => {
  const expected = JSON.parse(text)
  expected.format = 2
  expected.hiddenTooltips = 'all'
  expected.desktop.environment = {
    fixedProjectPath: false,
    pinnedRenderers: false,
    preservedModificationTimes: false,
    keyRepeat: false,
    surrogatePairs: false,
    fittedWindows: false,
    opaquePopovers: false,
  }
  expected.entries.findLast(({ type }) => type === 'completion').completesTask = true
  expect(readCassette(FORMAT_1).data).toEqual(expected)
})

test('a format 1 cassette has its complete timeline', () => {
  expect(
    readCassette(FORMAT_1)
      .timeline()
      .map(({ title }) => title),
  ).toEqual([
    'screenshot',
    'left_click at (100, 60)',
    'type "milk"',
    'left_click at (70, 110)',
    'screenshot',
    'the screen at the end of the run',
  ])
})

const createRun = (kind) => ({ type: 'run', kind })
const createCompletion = (stop_reason, fields = {}) => ({
  type: 'completion',
  reply: { stop_reason },
  ...fields,
})

test.for([
  ['end_turn in a task', true, [createRun('task'), createCompletion('end_turn')]],
  ['stop_sequence in a task', true, [createRun('task'), createCompletion('stop_sequence')]],
  [
    'end_turn after a handover',
    true,
    [createRun('task'), { type: 'handover' }, createCompletion('end_turn')],
  ],
  ['tool_use in a task', undefined, [createRun('task'), createCompletion('tool_use')]],
  ['max_tokens in a task', undefined, [createRun('task'), createCompletion('max_tokens')]],
  ['end_turn in a check', undefined, [createRun('task'), createRun('check'), createCompletion('end_turn')]],
  ['end_turn in an extraction', undefined, [createRun('extract'), createCompletion('end_turn')]],
  ['end_turn before any run', undefined, [createCompletion('end_turn')]],
  [
    "end_turn of a user's agent",
    undefined,
    [createRun('task'), createCompletion('end_turn', { request: {} })],
  ],
])('the format 1 migration gives a reply with %s the completesTask value %s', ([, expected, entries]) => {
  expect(migrateCassette({ format: 1, entries }).entries.at(-1).completesTask).toBe(expected)
})

test('the format 1 migration does not modify its input', () => {
  const json = JSON.parse(text)
  migrateCassette(json)
  expect(json).toEqual(JSON.parse(text))
})

test('a format 2 cassette gets no value from the format 1 migration', () => {
  const createCassette = () => ({ ...JSON.parse(text), format: 2 })
  expect(migrateCassette(createCassette())).toEqual(createCassette())
})

const ENCODINGS = {
  original: text,
  crlf: `\ufeff${text.replaceAll('\n', '\r\n')}`,
  sorted: toCanonicalJson(JSON.parse(text)),
}

const testReplay = createScenarioBatch((names) => {
  const project = copyFixtureProject('format-1')
  for (const name of names) {
    const directory = `__cassettes__/pad.test.ts/${name}`
    cpSync(FORMAT_1, project.path(directory), { recursive: true })
    project.write(`${directory}/cassette.json`, ENCODINGS[name])
  }
  return project.run(createNameFilter(...names))
})

for (const [name, description] of [
  ['original', 'unchanged'],
  ['crlf', 'with CRLF and a BOM'],
  ['sorted', 'with its keys reordered'],
]) {
  testReplay(`a format 1 cassette replays ${description}`, name, ({ tests }) => {
    expect(tests[name]).toMatchObject({ state: 'passed', errors: [] })
  })
}
