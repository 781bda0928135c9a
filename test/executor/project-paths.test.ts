import * as fs from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { afterAll, expect, test } from 'vitest'
import { FIXED_PROJECT_PATH, ProjectPaths } from '../../src/executor/process/project-paths.ts'

const directory = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'cua-paths-')))
const [root, link] = [join(directory, 'café $& (1)'), join(directory, 'link')]
fs.mkdirSync(root)
fs.symlinkSync(root, link)
afterAll(() => fs.rmSync(directory, { recursive: true }))

test.for([
  ['a path', (path) => `${path}/a.txt`],
  ['an option', (path) => `--dir=${path}`],
  ['a search path', (path) => `${path}/a:${path}/b`],
  ['a file URL', (path) => `${pathToFileURL(path).href}/a.html#top`],
  ['a query string', (path) => `http://localhost/?file=${encodeURIComponent(`${path}/a`)}`],
  ['JSON', (path) => JSON.stringify({ path })],
  ['a shell command', (path) => `cd ${path} && make`],
])('the project path is translated in %s, also if the root is a symbolic link', ([, format]) => {
  const project = new ProjectPaths(link, true)
  for (const path of [root, link])
    expect(project.translateText(format(path))).toBe(format(FIXED_PROJECT_PATH))
})

test.for([
  ['a sibling with a longer name', `${root}-backup/a`],
  ['a sibling with a further word', `${root} copy/a`],
  ['a longer path', `/backup${root}/a`],
  ['an HTTP URL', `http://localhost:3000${root}`],
  ['a path outside the repository', `${directory}/a`],
])('%s is not translated', ([, text]) => {
  expect(new ProjectPaths(root, true).translateText(text)).toBe(text)
})
