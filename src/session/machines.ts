import { CuaError } from '../core/errors.ts'
import type { Machine, MachineOptions } from '../core/machine.ts'
import { findConfinementProblem } from '../executor/process/confinement.ts'
import { isInContainer } from '../executor/process/confinement-remedy.ts'
import type { Settings } from './options.ts'

/** Imports each backend lazily, so that Linux-only modules never load on other platforms. */
export async function openMachine(desktop: Settings['desktop'], options: MachineOptions): Promise<Machine> {
  if (desktop === 'host' && options.clock)
    throw new CuaError(
      'The option "clock" needs a private desktop or an X display, and this test has desktop: \'host\'.',
    )
  if (desktop === 'host') return (await import('../executor/backends/host.ts')).openHostDesktop(options)
  if (typeof desktop === 'object')
    return (await import('../executor/backends/display.ts')).openDisplay(desktop.display, options)
  return (await import('../executor/backends/private.ts')).openPrivateDesktop(options)
}

/** Returns a warning if apps ran without confinement. The reporter prints it once per run. */
export async function getMachineWarning({ info }: Machine): Promise<string | undefined> {
  if (info.confined || info.kind === 'host' || isInContainer()) return undefined
  return (
    `Warning: apps ran without bubblewrap (${await findConfinementProblem()}). They could read your real home, and ` +
    'they show your user name and host name, so cassettes may not replay on other machines. See: npx vitest-cua doctor'
  )
}
