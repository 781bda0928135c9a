import { AsyncLocalStorage } from 'node:async_hooks'
import { REDACTED_TEXT, redactValues } from './redaction/redact-values.ts'

/**
 * The shortest prefix of a secret that is redacted before an ellipsis. It is longer for test data, where a task
 * such as "Click Change password…" must not depend on a secret that starts with the same word.
 */
const MIN_TRUNCATED_LENGTH = { output: 4, testData: 12 }

const values = new WeakMap<Secret, string | undefined>()

/** A value that Claude, cassettes, logs and reports never see. Printing it shows nothing. */
export class Secret {
  constructor(value: string | undefined) {
    values.set(this, value)
  }

  toString(): string {
    return REDACTED_TEXT
  }

  toJSON(): string {
    return this.toString()
  }
}

/** The value of every secret that this process has created. */
const knownValues = new Set<string>()
/** The values of the secrets that belong to the running test. */
const scopeStorage = new AsyncLocalStorage<Set<string>>()
let secretListener: SecretListener | undefined

type SecretListener = (value: string, isInScope: boolean) => void

/**
 * Marks a value as secret. An unset value is refused where it is used, before the first action.
 *
 * @example agent.run('Sign in with {{password}}', { vars: { password: secret(process.env.APP_PASSWORD) } })
 */
export function secret(value: string | undefined): Secret {
  if (value) {
    const scope = scopeStorage.getStore()
    knownValues.add(value)
    scope?.add(value)
    secretListener?.(value, scope !== undefined)
  }
  return new Secret(value)
}

/** Returns the value and adds it to the current scope, since a test that uses a secret may not have created it. */
export function revealSecret(secretValue: Secret): string | undefined {
  const value = values.get(secretValue)
  if (value) scopeStorage.getStore()?.add(value)
  return value
}

/** Sets the function that is called for each new secret. */
export function setSecretListener(listener: SecretListener): void {
  secretListener = listener
}

/** Runs `callback` with `scopeValues` as its scope, to which `secret` and `revealSecret` add. */
export function runInSecretScope<Result>(scopeValues: Set<string>, callback: () => Result): Result {
  return scopeStorage.run(scopeValues, callback)
}

/** Returns the current scope's live set of secret values. Outside any scope, every known secret applies. */
export function getScopeValues(): ReadonlySet<string> {
  return scopeStorage.getStore() ?? knownValues
}

/** Whether the current scope has a secret. */
export function hasSecrets(): boolean {
  return getScopeValues().size > 0
}

/** Redacts every known secret. Only for output that people read, since the result depends on earlier tests. */
export function redact(text: string): string {
  return redactValues(text, knownValues, MIN_TRUNCATED_LENGTH.output)
}

/** Redacts the current scope's secrets, in text that a test sends, stores in its cassette or compares. */
export function redactTestData(text: string): string {
  return redactValues(text, getScopeValues(), MIN_TRUNCATED_LENGTH.testData)
}
