import { mkdirSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { CURRENT_ENVIRONMENT } from '../../src/core/environment.ts'
import { FIXED_PROJECT_PATH } from '../../src/executor/process/project-paths.ts'
import { copyFixtureProject, REPOSITORY } from '../support/project.ts'

const CASSETTE = '__cassettes__/probe.test.js/probes/cassette.json'

/** Makes bubblewrap fail in `project`, and returns the PATH that has that effect. */
function breakBubblewrap(project) {
  mkdirSync(project.path('bin'))
  symlinkSync('/bin/false', project.path('bin/bwrap'))
  return `${project.path('bin')}:${dirname(process.execPath)}:/usr/bin`
}

/** Runs `vitest-cua` in new mount and network namespaces, where /tmp/.X11-unix is read-only as on WSL2. */
function runWithReadOnlySockets(project, args, env) {
  const namespaces = [
    '--dev-bind',
    '/',
    '/',
    '--unshare-net',
    '--tmpfs',
    '/tmp/.X11-unix',
    '--remount-ro',
    '/tmp/.X11-unix',
  ]
  const command = [process.execPath, join(REPOSITORY, 'dist/cli/main.js'), ...args]
  return project.exec('/usr/bin/bwrap', [...namespaces, ...command], { env }).finished
}

test('a format 1 cassette replays at the checkout path, until it is recorded again', async () => {
  const project = copyFixtureProject('launch-environment')
  await project.run(['--record'])
  const {
    desktop: { environment, ...desktop },
    ...cassette
  } = JSON.parse(project.read(CASSETTE))
  expect(environment).toEqual(CURRENT_ENVIRONMENT)
  project.write(CASSETTE, JSON.stringify({ ...cassette, format: 1, desktop }))

  expect(await project.run()).toMatchObject({
    code: 0,
    output: expect.stringContaining(`cwd=${project.root}`),
  })
  expect((await project.run(['--record'])).output).toContain(`cwd=${FIXED_PROJECT_PATH}`)
})

test('a launch fails where bubblewrap does not run, with a remedy', async () => {
  const project = copyFixtureProject('launch-environment')
  const { tests } = await project.run(['--record'], { env: { PATH: breakBubblewrap(project) } })
  expect(tests.probes.errors[0]).toMatch(/bubblewrap can't run here.*Fix: .*unconfined: true/s)
})

test('an app runs without network where /tmp/.X11-unix is read-only', async () => {
  const project = copyFixtureProject('launch-environment')
  const { code, output } = await runWithReadOnlySockets(project, ['run', '--record'], { NO_NETWORK: '1' })
  expect(code, output).toBe(0)
})

test('an app runs in the container, without bubblewrap, where /tmp/.X11-unix is read-only', async () => {
  const project = copyFixtureProject('launch-environment')
  const env = { PATH: breakBubblewrap(project), VITEST_CUA_CONTAINER: '1' }
  const { code, output } = await runWithReadOnlySockets(project, ['run', '--record'], env)
  expect(code, output).toBe(0)
  expect(JSON.parse(project.read(CASSETTE)).desktop.confined).toBe(false)
})

test("without bubblewrap each test's home has a stable path, and a run warns once", async () => {
  const project = copyFixtureProject('pad-scenarios')
  const env = { PATH: breakBubblewrap(project) }
  async function runAndReadHomePaths() {
    const { code, output } = await project.run(['home-path.test.ts'], { env })
    expect(code, output).toBe(0)
    expect(output.match(/apps ran without bubblewrap/g)).toHaveLength(1)
    return [project.read('first.home'), project.read('second.home')]
  }
  const homePaths = await runAndReadHomePaths()
  expect(await runAndReadHomePaths()).toEqual(homePaths)
  expect(homePaths[0]).not.toBe(homePaths[1])
})
