import { cpSync } from 'node:fs'
import { expect, test } from 'vitest'
import { REPOSITORY } from '../support/project.ts'
import { readReport } from '../support/report.ts'
import { createRepository } from './repository.ts'

const MENDED = { HEADER: '#5b2a86' }
const BROKEN = { ...MENDED, TOTAL: '103.00' }
const TOTAL_ENTRY = /(\w{8}) {2}"Total 108.00" became "Total 103.00"\n +2 screens in 2 tests: first, second\n/

test('a wrong total leads the lists of a failed run and of --accept, and after --reject only the mended app passes', async () => {
  const project = createRepository()
  cpSync(`${REPOSITORY}/test/fixtures/projects/review-run`, project.root, { recursive: true })
  expect((await project.run(['--record'])).code).toBe(0)
  project.commitAll()

  const accepted = await project.run(['--accept'], { env: BROKEN })
  const [, id] = TOTAL_ENTRY.exec(accepted.output) ?? expect.unreachable(accepted.output)
  expect(accepted.output).toContain(`stored 2 distinct changes in 2 tests, the most suspect first:\n  ${id}`)
  expect((await project.cli(['review', '--reject', id])).output).not.toContain('restored whole')
  expect((await project.run([], { env: MENDED })).code).toBe(0)

  const { output, tests } = await project.run([], { env: BROKEN })
  const [preface, details] = output.split('Failed Tests')
  expect(TOTAL_ENTRY.exec(preface)?.[1], output).toBe(id)
  expect(preface).toContain('If it is intended: npx vitest-cua run --accept receipt.test.ts\n')
  expect(details.match(/Cassette +__cassettes__/g)).toHaveLength(1)
  expect(details).toContain(`the same difference as in "first" (${id})`)
  expect(tests.second.errors[0]).toContain('__cassettes__/receipt.test.ts/second')
  expect(readReport(project.path('.cua/report/index.html')).changes).toMatchObject([{ id }])
})
