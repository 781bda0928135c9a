import { chmodSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach, expect, test, vi } from 'vitest'
import { parse } from 'yaml'
import { getFixedLiveAddress } from '../../src/monitor/live-port.ts'
import { makeProject, REPOSITORY } from '../support/project.ts'

const DIRECTORY = '.devcontainer/vitest-cua'

afterEach(() => vi.unstubAllEnvs())

test('setup --container writes an image with every required package, and is idempotent', async () => {
  const project = makeProject({
    'package.json': '{"packageManager":"pnpm@10.0.0"}',
    Dockerfile: '# existing',
  })
  const { code, output } = await project.cli(['setup', '--container'])
  expect(code, output).toBe(0)
  expect(output).toContain('pnpm-lock.yaml, which is missing')

  const packageList = readFileSync(join(REPOSITORY, 'scripts/packages.txt'), 'utf8')
  const requiredPackages = packageList.match(/(?<=^users +)\S.*/gm).flatMap((line) => line.split(' '))
  expect(project.read(`${DIRECTORY}/Dockerfile`).split(/\s+/)).toEqual(
    expect.arrayContaining(requiredPackages),
  )
  expect(project.read('Dockerfile')).toBe('# existing')
  expect(JSON.parse(project.read(`${DIRECTORY}/devcontainer.json`)).postCreateCommand).toContain(
    'pnpm install',
  )
  expect(parse(project.read('.github/workflows/vitest-cua.yml')).jobs.replay.steps).toContainEqual(
    expect.objectContaining({ run: `node ${DIRECTORY}/run.mjs run` }),
  )
  expect((await project.cli(['setup', '--container'])).output).toContain('Nothing was changed')
})

test("the container script passes the key by name, the user's ID, the arguments and the exit code", async () => {
  const project = makeProject({
    'package.json': '{}',
    'bin/docker': '#!/bin/sh\nprintf "%s\\n" "$@" > "$1.log"\n[ "$1" = build ] || exit 3\n',
  })
  chmodSync(project.path('bin/docker'), 0o755)
  await project.cli(['setup', '--container'])
  const args = ['run', '--live', '-t', 'a $b']
  const env = { PATH: project.path('bin'), ANTHROPIC_API_KEY: 'dummy-key' }
  const { code } = await project.exec(process.execPath, [`${DIRECTORY}/run.mjs`, ...args], { env }).finished

  expect(code).toBe(3)
  expect(project.read('build.log')).toContain(`--build-arg=USER_ID=${process.getuid()}\n`)
  const runArgs = project.read('run.log').trim().split('\n')
  expect(runArgs).toEqual(
    expect.arrayContaining([
      '--env=ANTHROPIC_API_KEY',
      '--publish=127.0.0.1:51300:51300',
      '--env=CUA_LIVE_PORT=51300',
    ]),
  )
  expect(runArgs.slice(-args.length)).toEqual(args)
  expect(runArgs.join()).not.toContain('dummy-key')
})

test.for([
  ['', '127.0.0.1'],
  ['1', '0.0.0.0'],
])('with VITEST_CUA_CONTAINER=%j, CUA_LIVE_PORT binds to %s', ([container, host]) => {
  vi.stubEnv('VITEST_CUA_CONTAINER', container).stubEnv('CUA_LIVE_PORT', '51300')
  expect(getFixedLiveAddress()).toEqual({ host, port: 51_300 })
})

test.for(['0', '65536', 'http'])('CUA_LIVE_PORT=%s is rejected', (port) => {
  vi.stubEnv('CUA_LIVE_PORT', port)
  expect(getFixedLiveAddress).toThrow('from 1 to 65535')
})
