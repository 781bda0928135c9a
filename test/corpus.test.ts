import { expect } from 'vitest'
import { createChangedCase } from '../bench/corpus/changes.ts'
import { DISTURBANCES } from '../bench/corpus/disturbances.ts'
import { createInvoiceFlow } from '../bench/corpus/invoice.ts'
import { galculator } from '../bench/corpus/real-apps.ts'
import { FAULTS } from '../bench/corpus/regressions.ts'
import { getCaseName } from '../bench/harness/bench.ts'
import { Recordings } from '../bench/harness/recordings.ts'
import { classifyResult } from '../bench/sections/regressions.ts'
import { makeProject } from './support/project.ts'
import { createScenarioBatch } from './support/scenarios.ts'

const getMidpoint = (low, high) => (low + high) >> 1

const VALID = [
  { flow: createInvoiceFlow('gtk', 'spinner'), label: 'a shorter spinner', env: { INVOICE_BUSY_MS: '300' } },
  { flow: createInvoiceFlow('qt'), label: 'lag', ...DISTURBANCES.lag(getMidpoint) },
  { flow: createInvoiceFlow('tk', 'syncing'), label: 'a spinner that never stops' },
  { flow: createInvoiceFlow('chromium'), label: 'a slow start', ...DISTURBANCES['slow start'](getMidpoint) },
  { flow: createInvoiceFlow('terminal'), label: 'unchanged' },
  { flow: galculator, label: 'unchanged' },
]

const BROKEN = [
  ['gtk', 'a fault after a spinner'],
  ['qt', 'swapped buttons'],
  ['qt', 'a crash'],
  ['qt', 'a message that disappears again'],
  ['tk', 'a fault beside a spinner'],
  ['chromium', 'a comma for a point'],
  ['terminal', 'a lost keystroke'],
  ['terminal', 'a pale red banner'],
].map(([toolkit, label]) => createChangedCase(toolkit, label, FAULTS[label]))

const CASES = new Map([...BROKEN, ...VALID].map((corpusCase) => [getCaseName(corpusCase), corpusCase]))

const testCorpusCase = createScenarioBatch(async (names) => {
  const recordings = new Recordings({
    directory: makeProject().path('cassettes'),
    workers: 6,
    // A flow that cannot be recorded has no cassette, so only its own cases fail.
    reportFailure: (result, reason) => console.error(`${getCaseName(result)}: ${reason}\n${result.error}`),
  })
  const results = await recordings.replay(names.map((name) => CASES.get(name)))
  return new Map(results.map((result) => [getCaseName(result), result]))
})

for (const name of VALID.map(getCaseName)) {
  testCorpusCase(`replay passes the corpus case ${name}`, name, (results) => {
    expect(results.get(name)).toMatchObject({ passed: true, error: '' })
  })
}

for (const name of BROKEN.map(getCaseName)) {
  testCorpusCase(`replay fails the corpus case ${name}, and sends no further input`, name, (results) => {
    expect(classifyResult(results.get(name)), results.get(name).error).toBe('caught')
  })
}
