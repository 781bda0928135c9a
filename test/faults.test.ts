import { randomUUID } from 'node:crypto'
import { cpSync, mkdirSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, describe, expect, test } from 'vitest'
import { hasCassette, readCassette } from '../src/cassette/cassette.ts'
import { readFrameAt } from '../src/cassette/frame-reader.ts'
import { openPrivateDesktop } from '../src/executor/backends/private.ts'
import { startStandIn } from '../src/stand-in/index.ts'
import { INTERRUPTIONS, interruptRecording } from './support/interrupt.ts'
import {
  listDesktopDirectories,
  waitForCleanup,
  createMarkedPath,
  listMarkedProcesses,
} from './support/processes.ts'
import { clickField, hashDirectory, NOTE_CASSETTE, PAD, SAVE_A_NOTE } from './support/pad.ts'
import { SCREENSHOT } from './support/stand-in-scripts.ts'
import { copyFixtureProject, REPOSITORY } from './support/project.ts'

const FORMAT_1 = join(import.meta.dirname, 'fixtures/format-1')
const api = await startStandIn({
  scripts: {
    'Save a note': SAVE_A_NOTE,
    Hold: [
      [
        { action: 'mouse_move', coordinate: [300, 190] },
        { action: 'left_mouse_down' },
        { action: 'hold_key', text: 'shift', duration: 100 },
      ],
    ],
    'Click repeatedly': Array.from({ length: 40 }, () => [clickField, SCREENSHOT]),
  },
})
afterAll(() => api.close())

function createProjectWithCassette() {
  const project = copyFixtureProject('faults')
  cpSync(FORMAT_1, project.path(NOTE_CASSETTE), { recursive: true })
  return project
}
const isCassetteUnchanged = (project) =>
  hashDirectory(project.path(NOTE_CASSETTE)) === hashDirectory(FORMAT_1)

describe.concurrent('a failed recording leaks no process or directory, and leaves the old cassette unchanged', () => {
  test.for(INTERRUPTIONS)('after %s', async (interruption) => {
    const project = createProjectWithCassette()
    const trigger = interruption === 'a test timeout' ? 2500 : (running) => running.waitFor('step 2:')
    const { code, leaks, output } = await interruptRecording(project, api.env, interruption, trigger)
    expect([code === 0, leaks, isCassetteUnchanged(project)]).toEqual([false, [], true])
    if (interruption === 'a test timeout') expect(output).toContain('Test timed out in 2500ms')
  })

  test('after a timeout while the desktop is starting', async () => {
    const project = createProjectWithCassette()
    const { code, leaks } = await interruptRecording(project, api.env, 'a test timeout', 20)
    expect([code, leaks, isCassetteUnchanged(project)]).toEqual([1, [], true])
  })

  test.for([
    ['Xvfb', 'SIGKILL', /The X server of display :\d+ ended during the test|openbox, exited/],
    ['Xvfb', 'SIGSTOP', /The X server of display :\d+ stopped answering/],
    ['openbox', 'SIGKILL', /The window manager, openbox, was ended by SIGKILL/],
    [
      'openbox',
      'SIGSTOP',
      /Timed out after 10000 ms waiting for the window manager to release the pointer grab/,
    ],
  ])('after %s gets %s', async ([program, signal, expectedError]) => {
    const marker = `/mark-${randomUUID()}`
    const project = createProjectWithCassette()
    const running = project.start(['run', '--record'], {
      env: { ...api.env, TASK: 'Click repeatedly', PATH: createMarkedPath(marker) },
    })
    await running.waitFor('step 2:')
    const directories = listDesktopDirectories(marker)
    expect(directories).toHaveLength(1)
    process.kill(listMarkedProcesses(marker).find(({ command }) => command.startsWith(program)).pid, signal)
    const { code, output } = await running.finished
    expect(output).toMatch(expectedError)
    expect([code, await waitForCleanup(marker, directories), isCassetteUnchanged(project)]).toEqual([
      1,
      [],
      true,
    ])
  })

  test.for([
    [
      'a full disk',
      (project) => ['--size', '8192', '--tmpfs', project.path('.cua')],
      /Can't write the recording[^]*ENOSPC[^]*Free some disk space/,
    ],
    [
      'a read-only checkout',
      (project) => ['--ro-bind', project.root, project.root],
      /Can't write the recording[^]*Make that directory writable/,
    ],
  ])('on %s, where a replay still passes', async ([, getMountArgs, expectedError]) => {
    const project = createProjectWithCassette()
    mkdirSync(project.path('.cua'))
    const commandLine = [
      process.execPath,
      join(REPOSITORY, 'dist/cli/main.js'),
      'run',
      '--configLoader=native',
      '--no-cache',
    ]
    const runWithMounts = (...args) =>
      project.exec('bwrap', ['--dev-bind', '/', '/', ...getMountArgs(project), ...commandLine, ...args], {
        env: api.env,
      }).finished
    const recording = await runWithMounts('--record')
    expect(recording.output).toMatch(expectedError)
    expect([recording.code, isCassetteUnchanged(project)]).toEqual([1, true])
    const replay = await runWithMounts()
    expect([replay.code, replay.output]).toEqual([
      0,
      expect.stringContaining("Warning: the report can't be written"),
    ])
  })
})

test('a replay against an app that hangs fails with a divergence', async () => {
  const project = createProjectWithCassette()
  project.write('apps/pad.tcl', `${project.read('apps/pad.tcl')}\nproc save {} { after 100000 }`)
  expect((await project.run([], { env: { MATCH_TIMEOUT: '500' } })).tests['saves a note'].errors).toEqual([
    expect.stringMatching(/^the screen differs from the recording at step 5/),
  ])
})

test('a key and a button that are pressed when a test times out are released', async () => {
  const screen = { width: 1280, height: 800 }
  const externalDesktop = await openPrivateDesktop({
    root: REPOSITORY,
    key: 'held',
    screen,
    signal: new AbortController().signal,
  })
  try {
    await externalDesktop.launch('wish', [PAD], {})
    const { DISPLAY, XAUTHORITY } = externalDesktop.env
    const project = copyFixtureProject('held-input')
    const { tests } = await project.run(['--record'], {
      env: { ...api.env, TARGET_DISPLAY: DISPLAY, XAUTHORITY },
    })
    expect(tests.holds.errors[0]).toContain('Test timed out')
    const readEvents = () =>
      readFileSync(join(externalDesktop.home, 'events'), 'utf8').trim().split('\n').toSorted()
    await expect
      .poll(readEvents, { timeout: 30_000 })
      .toEqual(['key Shift_L', 'press 1 300 190 0', 'release 1 300 190', 'up Shift_L'])
  } finally {
    await externalDesktop.close()
  }
})

test('two concurrent recordings of one test leave one complete cassette', async () => {
  const project = createProjectWithCassette()
  const runs = await Promise.all([1, 2].map(() => project.run(['--record'], { env: api.env })))
  expect(runs.map(({ code }) => code)).toEqual([0, 0])
  expect([hasCassette(project.path(NOTE_CASSETTE)), isCassetteUnchanged(project)]).toEqual([true, false])
  const cassette = readCassette(project.path(NOTE_CASSETTE))
  await readFrameAt(cassette, cassette.recording().frames.length - 1)
  expect(readdirSync(cassette.folder)).toHaveLength(cassette.imageNames().length + 1)
  expect((await project.run()).code).toBe(0)
})
