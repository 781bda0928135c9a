import { isDate } from 'node:util/types'
import * as v from 'valibot'
import { parseClockTime, type ClockOption } from '../core/clock.ts'
import { CuaError } from '../core/errors.ts'
import type { Size } from '../core/geometry.ts'
import { LIMITS } from '../core/limits.ts'
import type { Secret } from '../core/secret.ts'
import { escapeControls } from '../core/text.ts'
import { findIntendedName } from '../core/typos.ts'
import type { UserTool } from '../executor/tools/index.ts'
import type { Tolerance } from '../vision/compare.ts'
import type { Approver } from '../core/approval.ts'
import type { DialectName } from '../anthropic/dialects/index.ts'
import type { Price } from '../anthropic/prices.ts'
import type { SdkClient } from '../anthropic/sdk-transport.ts'
import type { IgnoreTarget } from '../core/text-rule.ts'
import { formatIgnoreTarget, IGNORE_TARGET_SYNTAX, isIgnoreTarget } from './ignore-target.ts'

/** The path of a module, from the project's root, whose default export is the value. */
type Module = string

/** Removes volatile text, such as a timestamp, from a tool result or a request before it is compared. */
export type Normalizer = (nonEmptyString: string) => string

/** What `agent.run` can set for itself. */
export interface AgentOptions {
  /** Default `claude-sonnet-5-6`. */
  model?: string
  /** The version of the computer tool. By default the model decides. */
  toolVersion?: DialectName
  client?: SdkClient | Module
  /** Added to the system prompt. */
  system?: string
  effort?: 'low' | 'medium' | 'high' | 'xhigh' | 'max'
  /** Output tokens in one reply, thinking included. Default 32,000, or 64,000 at effort `xhigh` and `max`. */
  maxTokens?: number
  /** Tool calls in one run. Default 100. */
  maxSteps?: number
  /** USD for one test. Default 5. */
  maxCost?: number
  /** Tools beside the computer: `'bash'`, `'editor'`, your own, or a module that exports yours. */
  tools?: (UserTool | 'bash' | 'editor' | (Module & {}))[]
  /** Directories that bash and the editor may use, in addition to the private home. */
  share?: string[]
  /** Milliseconds that one bash command may take. Default 120,000. */
  commandTimeout?: number
  approve?: Approver | Module
  normalize?: Normalizer | Module
  /** Milliseconds to wait for a recorded frame, beyond what the recording took. Default 5,000. */
  matchTimeout?: number
  /** Milliseconds that the last frame and asserted frames must last. Default 200. */
  hold?: number
  /**
   * The minimum milliseconds between two inputs in replay, for an app whose screen does not show that it is busy.
   * Default 0.
   */
  pace?: number
  /** For desktops that can't be pinned. By default every pixel must be equal. */
  tolerance?: Tolerance
}

export interface RunOptions extends AgentOptions {
  /** The values of the task's `{{name}}` placeholders. */
  vars?: Record<string, string | number | Secret>
}

/** What `cuaTest(name, { cua }, fn)` can set. */
export interface TestOptions extends AgentOptions {
  /** Default `'private'`. */
  desktop?: 'private' | { display: string } | 'host' | 'recorded'
  /** The private desktop's size. Default 1280x800. */
  screen?: Size
  /** Rectangles and text patterns, as for `desktop.ignore`. A test's list is added to the project's. */
  ignore?: IgnoreTarget[]
  /** Tesseract language codes for text that is read from the screen. Default `['eng']`. */
  languages?: string[]
  /** The wall clock of launched apps and of `desktop.env`. By default, calibration pins it if the screens need that. */
  clock?: ClockOption
  /** Whether a new recording is replayed and calibrated before it is kept. Default true. */
  verify?: boolean
  /** Whether tests that record an equal task on an equal screen in one run share its steps. Default true. */
  reuseTasks?: boolean
  /** Lets apps, bash and the editor run where bubblewrap can't, because the machine itself is the sandbox. */
  unconfined?: boolean
  /** Milliseconds that an API request may go without receiving data. Default 120,000. */
  requestTimeout?: number
}

/** What `cua()` takes. The config can't send functions to a worker, so it names modules. */
export interface CuaOptions extends TestOptions {
  client?: Module
  tools?: ('bash' | 'editor' | (Module & {}))[]
  approve?: Module
  normalize?: Module
  /** USD for one run of Vitest. Default 50. */
  maxTotalCost?: number
  /** USD a million tokens, by model, in place of the built-in prices. */
  prices?: Record<string, Price>
}

const DEFAULTS = {
  maxSteps: 100,
  maxCost: 5,
  maxTotalCost: 50,
  matchTimeout: 5000,
  hold: 200,
  desktop: 'private' as NonNullable<TestOptions['desktop']>,
  screen: { width: 1280, height: 800 },
  verify: true,
  reuseTasks: true,
  requestTimeout: 120_000,
}

export type Settings = RunOptions & TestOptions & Pick<CuaOptions, 'prices'> & typeof DEFAULTS

/** Merges `layers` over the defaults. A later layer overrides an earlier one, except with `undefined`. */
export function withDefaults(...layers: (object | undefined)[]): Settings {
  const definedEntries = layers
    .flatMap((layer) => Object.entries(layer ?? {}))
    .filter(([, value]) => value !== undefined)
  return { ...DEFAULTS, ...Object.fromEntries(definedEntries) }
}

const nonNegativeNumber = v.pipe(v.number(), v.minValue(0))
const milliseconds = v.pipe(nonNegativeNumber, v.maxValue(2 ** 31 - 1))
const screenDimension = v.pipe(v.number(), v.integer(), v.minValue(64), v.maxValue(LIMITS.screenSide))
const nonEmptyString = v.pipe(v.string(), v.nonEmpty())
const modulePath = v.string(
  "Expected the path of a module, since the config can't send a function to a worker",
)

const clockSettings = v.strictObject(
  {
    now: v.optional(
      v.custom(
        (value) => (typeof value === 'string' || isDate(value)) && parseClockTime(value) !== undefined,
        "Expected a Date or an ISO timestamp from 1970 on, such as '2031-05-07T12:00:00Z'",
      ),
    ),
    frozen: v.optional(v.boolean()),
  },
  'Expected { now, frozen } or false',
)

const AGENT_OPTIONS = {
  model: nonEmptyString,
  toolVersion: v.picklist([
    'computer_toolset_20260801',
    'computer_20251124',
    'computer_20250124',
    'computer_20241022',
  ]),
  client: v.union([nonEmptyString, v.looseObject({ messages: v.any() })]),
  system: v.string(),
  effort: v.picklist(['low', 'medium', 'high', 'xhigh', 'max']),
  maxTokens: v.pipe(v.number(), v.integer(), v.minValue(1)),
  maxSteps: v.pipe(v.number(), v.integer(), v.minValue(1)),
  maxCost: nonNegativeNumber,
  tools: v.array(v.union([nonEmptyString, v.looseObject({})])),
  share: v.array(nonEmptyString),
  commandTimeout: milliseconds,
  approve: v.union([nonEmptyString, v.function()]),
  normalize: v.union([nonEmptyString, v.function()]),
  matchTimeout: milliseconds,
  hold: milliseconds,
  pace: milliseconds,
  tolerance: v.partial(
    v.strictObject({ threshold: v.pipe(nonNegativeNumber, v.maxValue(1)), maxDiffPixels: nonNegativeNumber }),
  ),
}

const TEST_OPTIONS = {
  ...AGENT_OPTIONS,
  desktop: v.union(
    [v.picklist(['private', 'host', 'recorded']), v.strictObject({ display: nonEmptyString })],
    "Expected 'private', 'host', 'recorded' or { display: ':1' }",
  ),
  screen: v.strictObject({ width: screenDimension, height: screenDimension }, 'Expected { width, height }'),
  languages: v.pipe(
    v.array(
      v.pipe(
        v.string(),
        v.regex(/^[a-z]{3}(_[a-z]+)*$/, 'Expected a Tesseract language code, such as "deu"'),
      ),
    ),
    v.nonEmpty('Expected at least one language code'),
  ),
  ignore: v.array(
    v.custom(
      isIgnoreTarget,
      ({ input }) => `Expected ${IGNORE_TARGET_SYNTAX}, and got ${formatIgnoreTarget(input)}`,
    ),
    'Expected an array',
  ),
  clock: v.lazy((value) => (value === false ? v.literal(false) : clockSettings)),
  verify: v.boolean(),
  reuseTasks: v.boolean(),
  unconfined: v.boolean(),
  requestTimeout: milliseconds,
}

const CLICK_OPTIONS = {
  button: v.picklist(['left', 'middle', 'right']),
  count: v.picklist([1, 2, 3]),
  modifiers: v.string(),
}

const SCHEMAS = {
  'cua()': {
    ...TEST_OPTIONS,
    client: modulePath,
    tools: v.array(modulePath),
    approve: modulePath,
    normalize: modulePath,
    maxTotalCost: nonNegativeNumber,
    prices: v.record(
      v.string(),
      v.strictObject({
        input: nonNegativeNumber,
        output: nonNegativeNumber,
        cacheWrite: nonNegativeNumber,
        cacheRead: nonNegativeNumber,
      }),
    ),
  },
  cuaTest: TEST_OPTIONS,
  agent: { ...AGENT_OPTIONS, vars: v.record(v.string(), v.unknown()), region: v.unknown() },
  'desktop.launch': {
    env: v.record(v.string(), v.unknown()),
    cwd: nonEmptyString,
    waitFor: v.union([nonEmptyString, v.instance(RegExp)]),
    share: v.array(nonEmptyString),
    sandbox: v.boolean(),
    network: v.boolean(),
    chromium: v.union([v.picklist(['browser', 'electron']), v.literal(false)]),
  },
  'desktop.click': CLICK_OPTIONS,
  'desktop.drag': { modifiers: v.string() },
  'desktop.scroll': {
    direction: v.picklist(['up', 'down', 'left', 'right']),
    amount: v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(100)),
    modifiers: v.string(),
  },
  'desktop.getByText': { region: v.unknown(), near: v.unknown(), index: v.pipe(v.number(), v.integer()) },
  'locator.click': { ...CLICK_OPTIONS, timeout: milliseconds },
  'locator.hover': { timeout: milliseconds },
  'locator.dragTo': { modifiers: v.string(), timeout: milliseconds },
  'locator.bounds': { timeout: milliseconds },
  'locator.waitFor': { state: v.picklist(['visible', 'hidden']), timeout: milliseconds },
  toHaveText: { region: v.unknown(), timeout: milliseconds },
  'desktop.perform': { vars: v.record(v.string(), v.unknown()) },
} satisfies Record<string, v.ObjectEntries>

export function checkOptions(operation: keyof typeof SCHEMAS, options: unknown): void {
  const entries: v.ObjectEntries = SCHEMAS[operation]
  const [issue] =
    v.safeParse(v.partial(v.strictObject(entries)), options ?? {}, { abortEarly: true }).issues ?? []
  if (!issue) return
  const name = v.getDotPath(issue)
  if (name === null) throw new CuaError(`The options of ${operation} must be an object.`)
  const optionNames = Object.keys(entries)
  if (optionNames.includes(name.split('.')[0]!))
    throw new CuaError(escapeControls(`The option "${name}" of ${operation} is wrong. ${issue.message}.`))
  const intendedName =
    findIntendedName(name, optionNames) ??
    optionNames.find((key) => key.startsWith(name) || name.startsWith(key))
  const hint = intendedName ? `Did you mean "${intendedName}"?` : `It takes ${optionNames.join(', ')}.`
  throw new CuaError(escapeControls(`${operation} has no option "${name}". ${hint}`))
}
