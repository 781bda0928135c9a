import { inspect } from 'node:util'
import { expect, test } from 'vitest'
import { redactValues } from '../../src/core/redaction/redact-values.ts'
import { redact, redactTestData, runInSecretScope, secret } from '../../src/core/secret.ts'

const ALPHABET = Array.from('abcXYZ019 !"#%&\'+/<=>\\~\té€😀')

function generateValues(count: number): string[] {
  let state = 12
  const getNextIndex = () => (state = (state * 48_271) % 2_147_483_647) % ALPHABET.length
  return Array.from({ length: count }, (_, index) => {
    const characters = Array.from({ length: 6 + (index % 20) }, () => ALPHABET[getNextIndex()])
    return `k${characters.join('')}z`
  })
}

const escapeJson = (value: string) => JSON.stringify(value).slice(1, -1)
const encodeBytes = (value: string, prefix: string) =>
  Array.from(Buffer.from(value), (byte) => prefix + byte.toString(16).padStart(2, '0')).join('')
const HTML_ENTITIES = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#x27;', é: '&eacute;' }

const ENCODERS: Record<string, (value: string) => string> = {
  'a URL component': encodeURIComponent,
  'a URL, twice': (value) => encodeURIComponent(encodeURIComponent(value)),
  'a URL with every byte escaped': (value) => encodeBytes(value, '%'),
  'a form body': (value) => new URLSearchParams({ v: value }).toString().slice(2),
  JSON: escapeJson,
  'nested JSON': (value) => escapeJson(escapeJson(value)),
  'ASCII-only JSON': (value) =>
    escapeJson(value).replaceAll(
      /[^ -~]|[<>&/]/g,
      (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
    ),
  'a JavaScript literal': (value) => inspect(value).slice(1, -1),
  'a bytes literal': (value) => value.replaceAll(/[^ -~]/gu, (character) => encodeBytes(character, '\\x')),
  HTML: (value) => value.replaceAll(/[&<>"'é]/g, (character) => HTML_ENTITIES[character]),
  'numeric character references': (value) =>
    value.replaceAll(/./gsu, (character) => `&#${character.codePointAt(0)};`),
  'a shell word': (value) => value.replaceAll("'", `'\\''`),
  'a colored diff': (value) => value.replace(/^../u, '$&\u001b[7m'),
  NFD: (value) => value.normalize('NFD'),
  'a hex dump': (value) => encodeBytes(value, ' ').trim(),
  base64: (value) => Buffer.from(value).toString('base64'),
  'base64 at offset 1': (value) => Buffer.from(`a${value}\n`).toString('base64'),
  'base64url at offset 2': (value) => Buffer.from(`user:${value}:x`).toString('base64url'),
}
const VALUES = generateValues(40)

test.for(Object.keys(ENCODERS))('redacts generated values in %s', (name) => {
  for (const value of VALUES)
    expect(redactValues(`(${ENCODERS[name](value)})`, [value], 4), value).toBe('([secret])')
})

test('redacts a value with and without its surrounding whitespace', () => {
  expect(redactValues('a dummy-token b dummy-token\nc', ['dummy-token\n'], 4)).toBe('a [secret] b [secret]c')
})

test('redacts a long multiline value whose lines have a prefix', () => {
  const lines = Array.from({ length: 60 }, (_, index) => `${index}-key-material-`.repeat(4))
  const diff = lines.map((line) => `+ ${line}\n`).join('')
  expect(redactValues(diff, [lines.join('\n')], 4)).toBe('+ [secret]\n'.repeat(60))
})

test('redacts base64 that is wrapped across lines', () => {
  const wrapped = btoa('user:dummy-token-123').replace(/^.{14}/, '$&\n')
  expect(redactValues(wrapped, ['dummy-token-123'], 4)).toBe('[secret]')
})

test('redacts overlapping values as one', () => {
  expect(redactValues('<abc-def-ghi>', ['abc-def', 'def-ghi'], 4)).toBe('<[secret]>')
})

test('redacts a prefix only if it is long or an ellipsis follows it', () => {
  const value = 'password-0123456789abcdef'
  expect(redactValues('password, password-01…, password-0123456789.', [value], 4)).toBe(
    'password, [secret]…, [secret].',
  )
})

test('keeps the origin of a secret URL where it occurs alone', () => {
  const text = 'Open http://localhost:3000/login'
  expect(redactValues(text, ['http://localhost:3000/?token=dummy'], 4)).toBe(text)
})

test('does not backtrack exponentially on backslashes', () => {
  const text = '\\'.repeat(200)
  expect(redactValues(text, [`${'\\'.repeat(14)}x`], 4)).toBe(text)
})

test('test data is redacted with the current scope, and output with every known secret', () => {
  runInSecretScope(new Set(), () => secret('4321'))
  runInSecretScope(new Set(), () => {
    secret('password1')
    const text = 'invoice 4321, password1, Change password…'
    expect(redactTestData(text)).toBe('invoice 4321, [secret], Change password…')
    expect(redact(text)).toBe('invoice [secret], [secret], Change [secret]…')
  })
})
