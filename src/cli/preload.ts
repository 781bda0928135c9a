// Loaded into the stock `vitest` before it reads its arguments, by the line that `setup` adds to .npmrc.
import { reportError } from './exit.ts'
import { applyFlags } from './flags.ts'

try {
  process.argv.push(...applyFlags(process.argv.splice(2)))
} catch (error) {
  process.exit(reportError(error))
}
