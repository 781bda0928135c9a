import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { BackupStore } from '../../src/cassette/backups.ts'
import { PendingStore } from '../../src/cassette/store.ts'
import { hashDirectory } from '../support/pad.ts'
import { makeProject, REPOSITORY } from '../support/project.ts'

const CASSETTE = '__cassettes__/form.test.ts/saves'

function createProjectWithCassette() {
  const project = makeProject()
  cpSync(join(REPOSITORY, 'test/fixtures/format-1'), project.path(CASSETTE), { recursive: true })
  return project
}

test('restore recovers a cassette that an empty recording removed', async () => {
  const project = createProjectWithCassette()
  const original = hashDirectory(project.path(CASSETTE))
  const data = JSON.parse(project.read(`${CASSETTE}/cassette.json`))
  project.write('staged/cassette.json', JSON.stringify({ ...data, entries: [] }))
  await new PendingStore(project.path('.cua'), 'key').promote(project.path('staged'), project.path(CASSETTE))
  expect(project.exists(CASSETTE)).toBe(false)
  expect(project.read('.cua/.gitignore')).toBe('*\n')

  expect((await project.cli(['restore'])).output).toMatch(/saves +1 +removed/)
  expect(project.exists(CASSETTE)).toBe(false)
  expect((await project.cli(['restore', 'saves'])).code).toBe(0)
  expect(hashDirectory(project.path(CASSETTE))).toBe(original)
})

test('restore reaches the oldest of five backups, and a second restore undoes it', async () => {
  const project = createProjectWithCassette()
  const backups = new BackupStore(project.path('.cua'))
  for (let version = 1; version <= 7; version++) {
    project.write(`${CASSETTE}/cassette.json`, `version ${version}`)
    if (version < 7) backups.createBackup(project.path(CASSETTE), 'replaced')
  }
  expect(await project.cli(['restore', 'saves', '--index', '6'])).toMatchObject({
    code: 1,
    output: expect.stringContaining('No backup with index 6 matches "saves"'),
  })
  await project.cli(['restore', 'saves', '--index', '5'])
  expect(project.read(`${CASSETTE}/cassette.json`)).toBe('version 2')
  await project.cli(['restore', 'saves'])
  expect(project.read(`${CASSETTE}/cassette.json`)).toBe('version 7')
})

test('staging a recording writes .cua/.gitignore, even if .cua exists', () => {
  const project = makeProject({ '.cua/actions.jsonl': '' })
  new PendingStore(project.path('.cua'), 'key').allocateDirectory(process.pid)
  expect(project.read('.cua/.gitignore')).toBe('*\n')
})
