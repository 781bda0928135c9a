import { quoteShellArg } from '../core/text.ts'

/** The cost of recording a test that is not known to call a model. */
export const NO_AGENT_COST = 'free, unless the test calls an agent'

interface TestSelector {
  file: string
  names: string[]
}

/** The command that runs one test with a flag, ready to paste. */
export function formatRunCommand(flag: string, test: TestSelector): string {
  return `npx vitest-cua run ${flag} ${formatFilters(test)}`
}

export function formatDriveCommand(test: TestSelector, ...flags: string[]): string {
  return ['npx vitest-cua drive start', ...flags, formatFilters(test)].join(' ')
}

function formatFilters({ file, names }: TestSelector): string {
  // Vitest versions join a test's names differently, so only its own is matched.
  // `RegExp.escape` would print each space and the first letter as a hex escape.
  const pattern = (names.at(-1) ?? '')
    .replaceAll(/[$()*+.?[\\\]^{|}]/g, '\\$&')
    .replaceAll(/\p{Cc}/gu, '\\s')
    .replace(/^-/, '.')
  return `${quoteShellArg(file)} -t ${quoteShellArg(pattern)}`
}
