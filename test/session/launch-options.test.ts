import { expect, test } from 'vitest'
import { resolveLaunchOptions } from '../../src/fixtures/launch-options.ts'

const resolveEnv = (env) => resolveLaunchOptions('app', [], { env }).env

test('desktop.launch converts primitive env values to strings', () => {
  expect(resolveEnv({ TEXT: '', PORT: 8080, DEBUG: false, UNSET: undefined })).toStrictEqual({
    TEXT: '',
    PORT: '8080',
    DEBUG: 'false',
    UNSET: undefined,
  })
})

test.for([
  ['an object', { token: 'abc' }],
  ['an array', ['abc']],
  ['a function', () => 'abc'],
  ['a symbol', Symbol('abc')],
] as const)('desktop.launch refuses %s in env, and names the variable but not the value', ([type, value]) => {
  expect(() => resolveEnv({ CONFIG: value })).toThrow(
    `the variable "CONFIG" in env must be a string or a secret(), and got ${type}. Convert`,
  )
})
