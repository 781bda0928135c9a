import { expect, test, vi } from 'vitest'
import { assertLaunchAllowed } from '../../src/executor/process/launch-policy.ts'

const confinementProblem = 'bubblewrap is not installed'

test.for([
  [{}, { confinementProblem }, '0', /apt-get install bubblewrap/],
  [{ network: false }, { confinementProblem, allowUnconfined: true }, '0', /`network: false` needs it/],
  [{ network: false }, { confinementProblem }, '1', /`network: false` needs it/],
  [{ network: false, sandbox: false }, {}, '0', /`sandbox: false` disables/],
])(
  'a launch with %j is refused given %j and VITEST_CUA_CONTAINER=%s',
  ([options, status, container, message]) => {
    vi.stubEnv('VITEST_CUA_CONTAINER', container)
    expect(() => assertLaunchAllowed('app', options, status)).toThrow(message)
  },
)

test.for([
  [{ sandbox: false }, { confinementProblem }, '0'],
  [{}, { confinementProblem, allowUnconfined: true }, '0'],
  [{}, { confinementProblem }, '1'],
])('a launch with %j is allowed given %j and VITEST_CUA_CONTAINER=%s', ([options, status, container]) => {
  vi.stubEnv('VITEST_CUA_CONTAINER', container)
  expect(() => assertLaunchAllowed('app', options, status)).not.toThrow()
})
