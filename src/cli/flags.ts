import type { Mode } from '../core/mode.ts'
import { quoteText } from '../core/text.ts'
import { findIntendedName } from '../core/typos.ts'
import { UsageError } from './exit.ts'

const MODE_FLAGS = new Map<string, Mode>([
  ['--record', 'record'],
  ['--record=missing', 'missing'],
  ['--accept', 'accept'],
  ['--heal', 'heal'],
  ['--calibrate', 'calibrate'],
  ['--drift', 'drift'],
])

/** The modes that take new steps from Claude, an external agent or a person. */
export const RECORDING_MODES = ['record', 'missing', 'heal']

const SWITCHES = new Map<string, Record<string, string>>([
  ['--live', { CUA_LIVE: '1' }],
  ['--vnc', { CUA_VNC: '1' }],
  ['--recheck', { CUA_RECHECK: '1' }],
  ['--manual', { CUA_STEP_SOURCE: 'manual' }],
])

const VALUE_FLAGS = new Map([
  [
    '--model',
    { variable: 'CUA_MODEL', pattern: /^[^-\s]\S*$/, expected: "a model's id", example: 'claude-opus-5-6' },
  ],
  [
    '--pause-at',
    { variable: 'CUA_PAUSE_AT', pattern: /^[1-9]\d*$/, expected: "a step's number", example: '4' },
  ],
])

export const FLAGS = [...MODE_FLAGS.keys(), ...SWITCHES.keys(), ...VALUE_FLAGS.keys()]

/** Vitest flags that would otherwise be reported as misspellings of this package's flags. */
const SIMILAR_VITEST_FLAGS = ['--mode', '--help']

/** Splits `argv` into the environment variables for this package's flags, and the arguments for Vitest. */
export function parseFlags(argv: string[]): { env: Record<string, string>; args: string[] } {
  const env: Record<string, string> = {}
  const args: string[] = []
  const remainingArgs = [...argv]
  let modeFlag: string | undefined
  for (let arg = remainingArgs.shift(); arg !== undefined; arg = remainingArgs.shift()) {
    const [name = '', inlineValue] = arg.split(/=(.*)/s)
    const [mode, variables, valueFlag] = [MODE_FLAGS.get(arg), SWITCHES.get(arg), VALUE_FLAGS.get(name)]
    if (arg === '--') {
      args.push(arg, ...remainingArgs.splice(0))
    } else if (mode) {
      if (modeFlag && modeFlag !== arg) {
        throw new UsageError(`${modeFlag} and ${arg} can't be used together. Choose one of them.`)
      }
      if (arg === '--record' && remainingArgs[0] === 'missing') {
        throw new UsageError(
          '"--record missing" would record afresh every file with "missing" in its name. Write --record=missing, or put that filter before the flag.',
        )
      }
      modeFlag = arg
      env.CUA_MODE = mode
    } else if (variables) {
      Object.assign(env, variables)
    } else if (valueFlag) {
      const value = inlineValue ?? remainingArgs.shift()
      if (!valueFlag.pattern.test(value ?? '')) {
        const actualText = value ? `, but got ${quoteText(value)}` : ''
        throw new UsageError(
          `${name} needs ${valueFlag.expected}${actualText}. For example: ${name} ${valueFlag.example}`,
        )
      }
      env[valueFlag.variable] = value ?? ''
    } else {
      rejectMisspelledFlag(arg, name)
      args.push(arg)
    }
  }
  if (env.CUA_PAUSE_AT && modeFlag) {
    throw new UsageError(
      `--pause-at stops a replay, so it can't be used with ${modeFlag}. Leave one of them out.`,
    )
  }
  if (env.CUA_STEP_SOURCE && !RECORDING_MODES.includes(env.CUA_MODE ?? process.env.CUA_MODE ?? ''))
    throw new UsageError('--manual needs --record, --record=missing or --heal. Add one of them.')
  if (env.CUA_RECHECK && (env.CUA_MODE ?? process.env.CUA_MODE) !== 'accept')
    throw new UsageError('--recheck needs --accept. Add it, or leave --recheck out.')
  return { env, args }
}

function rejectMisspelledFlag(arg: string, name: string): void {
  if (name === '--record') {
    throw new UsageError(
      `Unknown flag ${quoteText(arg)}. Write --record, or --record=missing to record only what is missing.`,
    )
  }
  if (FLAGS.includes(name)) throw new UsageError(`${name} takes no value. Write just ${name}.`)
  if (!/^--?[a-z][\w-]{2,}$/i.test(name) || SIMILAR_VITEST_FLAGS.includes(name)) return
  const suggestion = findIntendedName(name.replace(/^--?/, '--'), [...FLAGS, ...SIMILAR_VITEST_FLAGS])
  if (suggestion) throw new UsageError(`Unknown flag ${quoteText(name)}. Did you mean ${suggestion}?`)
}

/** Sets the environment variables for this package's flags, and returns the arguments for Vitest. */
export function applyFlags(argv: string[]): string[] {
  const { env, args } = parseFlags(argv)
  Object.assign(process.env, env)
  return args
}
