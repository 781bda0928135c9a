import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process'
import * as fs from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, dirname, join } from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import * as v from 'valibot'
import { Deadline } from '../../src/core/deadline.ts'
import { COMPILE_CACHE_DIRECTORY } from './build.ts'
import { formatProcessTree } from './processes.ts'

export const REPOSITORY = join(import.meta.dirname, '../..')

const CONFIG = `import { defineConfig } from 'vitest/config'
import { cua } from 'vitest-cua/plugin'

export default defineConfig({ plugins: [cua()] })
`

/** Below the suite's 120 s test timeout, so that the process dump is the reported error. Benchmarks have no limit. */
const RUN_TIMEOUT_MS = process.env.VITEST ? 110_000 : Infinity

/** Shared by the suite's child processes, which load the same modules. Benchmarks measure without it. */
const NODE_COMPILE_CACHE = process.env.VITEST ? COMPILE_CACHE_DIRECTORY : undefined

export interface RunOptions {
  /** Added to a clean environment. `undefined` removes a variable. */
  env?: Record<string, string | undefined>
  /** The working directory, relative to the project root. */
  cwd?: string
  /** Text for standard input, which is then closed. */
  input?: string
  /** For `run`: the time after which it kills the run and rejects with a process dump. */
  timeoutMs?: number
}

export interface Finished {
  code: number | null
  signal: string | null
  /** Both streams, without colours. */
  output: string
  stdout: string
}

export interface TestResult {
  /** `passed`, `failed`, `skipped` or `pending`. */
  state: string
  /** The messages, and in `names` the classes, of the test's errors. */
  errors: string[]
  names: string[]
}

export interface Running {
  child: ChildProcessWithoutNullStreams
  readonly output: string
  /** Resolves with the match once the output has one, and rejects if the command ends first. */
  waitFor(pattern: RegExp | string): Promise<RegExpMatchArray>
  finished: Promise<Finished>
}

const Results = v.record(
  v.string(),
  v.object({ state: v.string(), errors: v.array(v.string()), names: v.array(v.string()) }),
)

const tempDirectories: string[] = []
const children = new Set<ChildProcessWithoutNullStreams>()

/** For each unfinished `run`, a function that describes its state. */
const unfinishedRuns = new Set<() => string>()

/** Called after each test file. Throws with a process dump if a run is still in progress. */
export function removeProjects(): void {
  const runDumps = Array.from(unfinishedRuns, (describeRun) => describeRun())
  for (const child of children) child.kill('SIGKILL')
  for (const directory of tempDirectories.splice(0))
    fs.rmSync(directory, { recursive: true, force: true, maxRetries: 3 })
  if (runDumps.length > 0) throw new Error(runDumps.join('\n\n'))
}

const getLastLines = (text: string, lineCount: number) => text.trim().split('\n').slice(-lineCount).join('\n')

export type Project = ReturnType<typeof makeProject>

/** A project in a temporary directory, with this repository installed as `vitest-cua`. `null` omits a file. */
export function makeProject(files: Record<string, string | Uint8Array | null> = {}) {
  const directory = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'cua-project-')))
  tempDirectories.push(directory)
  const [root, home] = [join(directory, 'project'), join(directory, 'home')]
  const path = (name: string) => join(root, name)
  let runCount = 0

  function write(name: string, content: string | Uint8Array): void {
    fs.mkdirSync(dirname(path(name)), { recursive: true })
    fs.writeFileSync(path(name), content)
  }

  /** Makes one of this repository's packages importable in the project. */
  function link(name: string, target = join(REPOSITORY, 'node_modules', name)): void {
    fs.mkdirSync(dirname(path(`node_modules/${name}`)), { recursive: true })
    fs.rmSync(path(`node_modules/${name}`), { force: true })
    fs.symlinkSync(target, path(`node_modules/${name}`))
  }

  /** Starts any program in the project, with an environment that holds no credential, display or `CI`. */
  function exec(command: string, args: string[], { env, cwd = '.', input }: RunOptions = {}): Running {
    const PATH = [dirname(process.execPath), '/usr/bin', process.env.PATH].join(delimiter)
    // `fetch` rejects the `unset:` scheme, so a client without a stand-in URL opens no connection.
    const baseEnv = {
      PATH,
      HOME: home,
      LANG: 'C.UTF-8',
      NO_COLOR: '1',
      NODE_COMPILE_CACHE,
      ANTHROPIC_BASE_URL: 'unset://127.0.0.1',
    }
    const child = spawn(command, args, { cwd: path(cwd), env: { ...baseEnv, ...env } })
    if (input !== undefined) child.stdin.end(input)
    return observeProcess(child)
  }

  /** Starts `vitest-cua` with these arguments. */
  function start(args: string[], options?: RunOptions): Running {
    return exec(process.execPath, [join(REPOSITORY, 'dist/cli/main.js'), ...args], options)
  }

  /** Runs `vitest-cua run`, and returns each test's result by its full name, such as `suite > test`. */
  async function run(args: string[] = [], options: RunOptions = {}) {
    const file = join(directory, `results-${++runCount}.json`)
    const defaultReporters = args.some((arg) => arg.startsWith('--reporter')) ? [] : ['--reporter=default']
    const reporters = [...defaultReporters, `--reporter=${join(import.meta.dirname, 'results-reporter.ts')}`]
    const env = { ...options.env, RESULTS_FILE: file }
    const running = start(['run', ...reporters, ...args], { ...options, env })
    const read = (name: string) => (fs.existsSync(name) ? fs.readFileSync(name, 'utf8') : '')
    const describeRun = () =>
      [
        `${['vitest-cua run', ...args].join(' ')} has not ended. Its last events:`,
        getLastLines(read(`${file}.events`), 30),
        'Its last output:',
        getLastLines(running.output, 15),
        'Its processes:',
        ...formatProcessTree(running.child.pid!),
      ].join('\n')
    unfinishedRuns.add(describeRun)
    using deadline = new Deadline('vitest-cua run to exit', options.timeoutMs ?? RUN_TIMEOUT_MS)
    const finished = await deadline
      .waitOrTimeout(running.finished)
      .finally(() => unfinishedRuns.delete(describeRun))
    if (!finished) {
      const error = new Error(`${deadline.createTimeoutError().message}\n${describeRun()}`)
      running.child.kill('SIGKILL')
      throw error
    }
    const tests: Record<string, TestResult> = v.parse(Results, JSON.parse(read(file) || '{}'))
    return { ...finished, tests }
  }

  fs.mkdirSync(home)
  link('vitest-cua', REPOSITORY)
  for (const name of ['vitest', 'valibot', '@anthropic-ai/sdk']) link(name)
  const defaults = { 'package.json': '{ "private": true, "type": "module" }\n', 'vitest.config.ts': CONFIG }
  for (const [name, content] of Object.entries<string | Uint8Array | null>({ ...defaults, ...files })) {
    if (content !== null) write(name, content)
  }

  return {
    root,
    path,
    write,
    link,
    exec,
    start,
    run,
    cli: (args: string[], options?: RunOptions) => start(args, options).finished,
    read: (name: string) => fs.readFileSync(path(name), 'utf8'),
    exists: (name: string) => fs.existsSync(path(name)),
    remove: (name: string) => fs.rmSync(path(name), { recursive: true }),
  }
}

/** A copy of `test/fixtures/projects/<name>`, with `files` written over it. `test/fixtures/apps` is at `apps/`. */
export function copyFixtureProject(name: string, files: Record<string, string | Uint8Array> = {}): Project {
  const project = makeProject()
  fs.cpSync(join(REPOSITORY, 'test/fixtures/apps'), project.path('apps'), { recursive: true })
  fs.cpSync(join(REPOSITORY, 'test/fixtures/projects', name), project.root, { recursive: true })
  for (const [file, content] of Object.entries(files)) project.write(file, content)
  return project
}

function observeProcess(child: ChildProcessWithoutNullStreams): Running {
  let [combined, stdout] = ['', '']
  const output = () => stripVTControlCharacters(combined)
  children.add(child)
  child.stdout.setEncoding('utf8').on('data', (text: string) => (stdout += text))
  const onOutput = (listener: (text: string) => unknown) => {
    for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', listener)
  }
  onOutput((text) => (combined += text))
  const finished = new Promise<Finished>((resolve, reject) => {
    child.on('error', reject).on('close', (code, signal) => {
      children.delete(child)
      resolve({ code, signal, output: output(), stdout })
    })
  })
  return {
    child,
    finished,
    get output() {
      return output()
    },
    waitFor: (pattern) =>
      new Promise((resolve, reject) => {
        const checkOutput = () => {
          const literal = typeof pattern === 'string' && pattern.replaceAll(/[^\w\s]/g, '\\$&')
          const match = output().match(literal || pattern)
          if (match) resolve(match)
        }
        onOutput(checkOutput)
        checkOutput()
        finished.then(() => reject(new Error(`Ended without printing ${pattern}:\n${output()}`)), reject)
      }),
  }
}
