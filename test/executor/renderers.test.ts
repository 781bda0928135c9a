import { execFileSync } from 'node:child_process'
import * as fs from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { writeChromiumShims } from '../../src/executor/environment/chromium-shims.ts'
import { addChromiumFlags, detectChromiumRuntime } from '../../src/executor/environment/renderers.ts'

const listResources = (directory) => [`${directory}/resources.pak`, `${directory}/icudtl.dat`]

test.for([
  ['a binary beside the resources', 'browser', 'ELF', 'opt/app', listResources('opt')],
  ["a distribution's launcher script", 'browser', '#!', 'bin/web', listResources('lib/web')],
  [
    'a packaged Electron app',
    'electron',
    'ELF',
    'opt/app',
    [...listResources('opt'), 'opt/resources/app.asar'],
  ],
  [
    "npm's launcher script",
    'electron',
    '#!',
    'pkg/cli.js',
    [...listResources('pkg/dist'), 'pkg/dist/resources/default_app.asar'],
  ],
  ['an unrelated binary named chromium', undefined, 'ELF', 'bin/chromium', listResources('lib/chromium')],
])('%s has the Chromium runtime %s', ([, expected, header, program, resources]) => {
  using directory = fs.mkdtempDisposableSync(join(tmpdir(), 'cua-renderers-'))
  for (const name of [program, resources].flat()) {
    fs.mkdirSync(dirname(join(directory.path, name)), { recursive: true })
    fs.writeFileSync(join(directory.path, name), header)
  }
  expect(detectChromiumRuntime(join(directory.path, program))).toBe(expected)
})

test("Chromium flags follow the caller's arguments, precede `--`, and are not repeated", () => {
  expect(addChromiumFlags(['main.js', '--disable-gpu', '--', 'file'], 'electron', true)).toEqual([
    'main.js',
    '--disable-gpu',
    '--disable-partial-raster',
    '--',
    'file',
  ])
})

test("a browser's sandbox is disabled only on request", () => {
  expect(addChromiumFlags([], 'browser', true)).toContain('--no-sandbox')
  expect(addChromiumFlags([], 'browser', false)).not.toContain('--no-sandbox')
})

test.for([
  ['`sh -c`', ['/bin/sh', '-c', 'web page.html']],
  ['a shell script', ['/bin/sh', 'start.sh']],
  ['`env`', ['/usr/bin/env', 'LANG=C', 'web', 'page.html']],
])('a Chromium-based command behind %s gets the flags', ([, commandLine]) => {
  using directory = fs.mkdtempDisposableSync(join(tmpdir(), "cua-shim's-"))
  const cwd = directory.path
  for (const name of listResources(cwd)) fs.writeFileSync(name, '')
  fs.writeFileSync(join(cwd, 'web'), '#!/bin/sh\necho "$@"\n', { mode: 0o755 })
  fs.writeFileSync(join(cwd, 'start.sh'), 'exec web page.html\n')
  const shims = join(cwd, 'shims')
  expect(writeChromiumShims(shims, { commandLine, cwd, searchPath: cwd, disableSandbox: false })).toBe(true)
  const [program, ...args] = [commandLine].flat()
  const output = execFileSync(program, args, { cwd, env: { PATH: `${shims}:${cwd}` }, encoding: 'utf8' })
  expect(output).toMatch(/^page\.html --disable-partial-raster /)
})
