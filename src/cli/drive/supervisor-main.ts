// The entry point of the background process of `vitest-cua drive start`.
import { Supervisor } from './supervisor.ts'

await new Supervisor(JSON.parse(process.argv[2]!)).run(() => process.disconnect?.())
process.exit()
