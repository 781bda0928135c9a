// Records the examples with the stand-in, then replays them. With --copy it does so in .demo/, and leaves the
// committed cassettes alone. Other arguments go to Vitest.
import { copyExamples, EXAMPLES_DIRECTORY, runTests, recordWithStandIn } from './run.ts'

const args = process.argv.slice(2).filter((arg) => arg !== '--copy')
const directory = process.argv.includes('--copy') ? copyExamples() : EXAMPLES_DIRECTORY

process.exitCode = (await recordWithStandIn(directory, args)) && (await runTests(directory, args)) ? 0 : 1
