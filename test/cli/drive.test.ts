import { globSync, readFileSync, statSync } from 'node:fs'
import { dirname } from 'node:path'
import { expect, test } from 'vitest'
import { decodeImage } from '../../src/core/image.ts'
import { createDriveProject } from '../support/drive.ts'
import { copyFixtureProject, type Project } from '../support/project.ts'

const CLICK_SAVE = { action: 'left_click', target: 'Save' }

function readCassetteText(project: Project): string {
  return project.read(globSync('**/cassette.json', { cwd: project.root })[0]!)
}

test('drive records a task, a check and a question in a cassette that replays', async () => {
  const { project, runDrive, performActions } = createDriveProject()
  const firstState = await runDrive(['start', '-t', 'saves a secret'])
  expect(firstState).toMatchObject({
    test: 'saves a secret',
    task: 'Save the name {{name}}',
    placeholders: { name: null },
  })
  expect(await decodeImage(readFileSync(firstState.screenshot!))).toMatchObject({ width: 400, height: 240 })
  expect(statSync(dirname(project.read('.cua/drive/address'))).mode & 0o777).toBe(0o700)
  expect((await runDrive(['start'])).error).toContain('has a run in progress')

  expect(await performActions({ action: 'left_click', target: 'Sav' })).toMatchObject({
    code: 1,
    status: 'pending',
    error: expect.stringMatching(/"Sav" was not found[^]*"Save"/),
  })
  expect((await runDrive(['answer', 'true'])).error).toContain('A task is pending')
  const savedState = await performActions([
    { action: 'left_click', coordinate: [200, 58] },
    { action: 'type', text: '{{name}}' },
    CLICK_SAVE,
  ])
  expect(savedState.changes).toContain('"Ready" became "Saved"')
  expect(JSON.stringify(savedState)).not.toContain('Lovelace')

  expect(await runDrive(['done', 'Saved it'])).toMatchObject({ kind: 'check', task: 'The status says Saved' })
  expect(await runDrive(['answer', '{"value":true,"reason":"It does"}'])).toMatchObject({ kind: 'extract' })
  expect((await runDrive(['answer', '"two"'])).error).toContain('does not fit the schema')
  expect(await runDrive(['answer', '2'])).toMatchObject({ code: 0, status: 'passed' })

  const cassetteText = readCassetteText(project)
  expect(cassetteText).toContain('"model": "external"')
  expect(cassetteText).not.toMatch(/Lovelace|"error"/)
  expect((await project.run(['-t', 'saves a secret'])).tests['saves a secret']?.state).toBe('passed')
})

test('drive --heal names the difference, and an abandoned run keeps the stored cassette', async () => {
  const { project, runDrive, performActions } = createDriveProject()
  await runDrive(['start', '-t', 'presses Save'])
  await performActions(CLICK_SAVE)
  expect((await runDrive(['done', 'Pressed it'])).status).toBe('passed')
  const cassetteText = readCassetteText(project)

  const healArgs = ['start', '--heal', '-t', 'presses Save', '--idle-timeout', '1']
  const { differences } = await runDrive(healArgs, { env: { FORM_MODE: 'renamed' } })
  expect(differences).toEqual(['"Save" became "Submit"'])
  await expect.poll(() => project.exists('.cua/drive/result.json'), { timeout: 30_000 }).toBe(true)
  expect(await runDrive(['status'])).toMatchObject({
    status: 'stopped',
    output: expect.stringContaining('after 1 s without a command'),
  })
  expect(readCassetteText(project)).toBe(cassetteText)
})

test('drive fails a test whose actions exceed maxSteps', async () => {
  const { runDrive, performActions } = createDriveProject()
  const action = { action: 'cursor_position' }
  await runDrive(['start', '-t', 'presses Save'])
  expect((await performActions([action, action])).results).toHaveLength(2)
  expect(await performActions(action)).toMatchObject({
    code: 1,
    status: 'failed',
    output: expect.stringContaining('The agent has not finished after 2 steps'),
  })
})

test.for([
  [['stop'], 0, 'No run is in progress'],
  [['done', 'Saved'], 1, 'No run is in progress'],
  [['done'], 2, 'needs a SUMMARY'],
  [['act', '{action}'], 2, 'is not JSON'],
  [['start', '--accept'], 2, 'does not support --accept'],
  [['start', '--idle-timeout=never'], 2, '--idle-timeout needs a number'],
] as const)('drive %j without a run exits with code %i', async ([args, expectedCode, expectedText]) => {
  const { code, output } = await createDriveProject().project.cli(['drive', ...args])
  expect({ code, output }).toEqual({ code: expectedCode, output: expect.stringContaining(expectedText) })
})

test('the missing-cassette error offers drive and --manual, and mentions billing only for an agent call', async () => {
  const { tests } = await copyFixtureProject('drive').run(['missing'])
  expect(tests['has an agent call']?.errors[0]).toMatch(/billed[^]*drive start missing[^]*--record --manual/)
  expect(tests['has no agent call']?.errors[0]).toMatch(/--record missing.test.ts .*\(free, unless/)
})

test('two projects are driven independently, and fail and stop write no cassette', async () => {
  const [failing, stopping] = [createDriveProject(), createDriveProject()]
  await Promise.all([failing, stopping].map(({ runDrive }) => runDrive(['start', '-t', 'presses Save'])))
  expect(await failing.runDrive(['fail', 'There is no such button'])).toMatchObject({
    status: 'failed',
    output: expect.stringContaining('The agent could not do the task: There is no such button'),
  })
  expect((await stopping.runDrive(['status'])).status).toBe('pending')
  expect(await stopping.runDrive(['stop'])).toMatchObject({ code: 0, status: 'stopped' })
  for (const { project } of [failing, stopping]) expect(project.exists('__cassettes__')).toBe(false)
})
