import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { createCLI } from 'vitest/node'
import { FLAGS, parseFlags } from '../../src/cli/flags.ts'
import { buildNpmrcLines } from '../../src/cli/setup/templates.ts'

const parseLine = (line: string) => parseFlags(line.split(' '))

test.for<[string, object, string]>([
  ['run --record a.test -t form', { CUA_MODE: 'record' }, 'run a.test -t form'],
  ['--record=missing', { CUA_MODE: 'missing' }, ''],
  ['--accept --accept', { CUA_MODE: 'accept' }, ''],
  ['a --heal --live --vnc b', { CUA_MODE: 'heal', CUA_LIVE: '1', CUA_VNC: '1' }, 'a b'],
  [
    '--drift --model claude-opus-5-6 --mode ci',
    { CUA_MODE: 'drift', CUA_MODEL: 'claude-opus-5-6' },
    '--mode ci',
  ],
  ['--model=a=b --pause-at=12', { CUA_MODEL: 'a=b', CUA_PAUSE_AT: '12' }, ''],
  ['run -- --record', {}, 'run -- --record'],
])('takeFlags parses %s', ([line, env, args]) => {
  expect(parseLine(line)).toEqual({ env, args: args.split(' ').filter(Boolean) })
})

test.for<[string, string]>([
  ['--record --heal', "--record and --heal can't be used together"],
  ['--record --record=missing', "can't be used together"],
  ['--record=all', 'Write --record, or --record=missing'],
  ['--record missing', 'Write --record=missing'],
  ['--heal=false', '--heal takes no value'],
  ['--model', "--model needs a model's id. For example"],
  ['--model --record', `--model needs a model's id, but got "--record"`],
  ['--pause-at 0', "--pause-at needs a step's number"],
  ['--pause-at a.test', 'but got "a.test"'],
  ['--pause-at 2 --record', '--pause-at stops a replay'],
  ['--recrod', 'Unknown flag "--recrod". Did you mean --record?'],
  ['--acept', 'Did you mean --accept?'],
  ['-record', 'Did you mean --record?'],
  ['--pauseAt=3', 'Did you mean --pause-at?'],
])('takeFlags rejects %s', ([line, message]) => {
  expect(() => parseLine(line)).toThrow(message)
})

test("takeFlags passes each of Vitest's flags through", () => {
  const vitestFlags = createCLI().globalCommand.options.flatMap(
    ({ rawName }) => rawName.match(/(?<!\S)--?[\w.-]+/g) ?? [],
  )
  expect(vitestFlags.length).toBeGreaterThan(50)
  expect(parseFlags(vitestFlags)).toEqual({ env: {}, args: vitestFlags })
})

test('takeFlags preserves the filters and their order around a plugin flag', () => {
  const filters = fc.array(fc.string().filter((word) => !word.startsWith('-')))
  return fc.assert(
    fc.property(filters, filters, (before, after) => {
      expect(parseFlags([...before, '--heal', ...after]).args).toEqual([...before, ...after])
    }),
    { seed: 1 },
  )
})

test('the .npmrc line matches every plugin flag', () => {
  const known = /\^--\((.*?)\)/.exec(buildNpmrcLines('11.6.0').join())?.[1]?.split('|')
  expect(new Set(known)).toEqual(new Set(FLAGS.map((flag) => flag.slice(2).split('=')[0])))
})
