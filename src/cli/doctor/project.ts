import { getErrorMessage } from '../../core/errors.ts'
import { findNodeProblem } from '../node-version.ts'
import { resolveVitest, readVersion } from '../project-vitest.ts'
import type { Finding } from './finding.ts'

export function checkNode(): Finding {
  const problem = findNodeProblem()
  if (!problem) return { subject: 'Node', state: 'ok', detail: process.versions.node }
  return { subject: 'Node', state: 'problem', detail: problem.cause, remedy: problem.remedy }
}

export function checkVitest(): Finding {
  const problem = { subject: 'Vitest', state: 'problem', remedy: 'npm install --save-dev vitest@5' } as const
  try {
    const version = readVersion(resolveVitest('vitest/package.json'))
    if (/^(4\.[1-9]|5\.)/.test(version)) return { subject: 'Vitest', state: 'ok', detail: version }
    return { ...problem, detail: `${version} is installed, and 4.1 or 5 is needed.` }
  } catch {
    return { ...problem, detail: 'It is not installed in this project.' }
  }
}

/** Checks only that a credential source exists. It sends no request and prints no value. */
export async function checkCredentials(): Promise<Finding> {
  const subject = 'Credentials'
  const remedy = 'export ANTHROPIC_API_KEY=<your key>'
  const createOkFinding = (source: string): Finding => ({
    subject,
    state: 'ok',
    detail: `From ${source} (not tried)`,
  })
  const variable = ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'].find((name) => process.env[name]?.trim())
  if (variable) return createOkFinding(variable)
  try {
    const { loadConfigWithSource } = await import('@anthropic-ai/sdk/core/credentials')
    const sdkConfig = await loadConfigWithSource()
    if (sdkConfig)
      return createOkFinding(sdkConfig.fromFile ? "the SDK's profile" : 'the federation variables')
    return {
      subject,
      state: 'warning',
      detail: 'None found. Only recording with Claude needs them: replay, `drive` and --manual do not.',
      remedy,
    }
  } catch (error) {
    return { subject, state: 'warning', detail: getErrorMessage(error), remedy }
  }
}
