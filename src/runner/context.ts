import type { TestArtifactBase } from 'vitest'
import type { AttemptResult, RunContext } from '../session/host.ts'

// The data that Vitest's main process and its workers exchange.

/** Every `cuaTest` carries this tag. */
export const TAG = 'cua'
export const ARTIFACT = 'vitest-cua:trace'

/** Sent by each attempt at a test to the reporter. */
export interface TraceArtifact extends TestArtifactBase, AttemptResult {
  type: typeof ARTIFACT
}

declare module 'vitest' {
  interface ProvidedContext {
    cua: RunContext
  }

  interface TestArtifactRegistry {
    [ARTIFACT]: TraceArtifact
  }
}
