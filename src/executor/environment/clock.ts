import { globSync } from 'node:fs'
import type { Clock } from '../../core/clock.ts'
import { CuaError } from '../../core/errors.ts'
import { getRealDate } from '../../core/time.ts'

/** Where distributions and `make install` put the library. Confined apps see all of /usr. */
const LIBRARY_PATTERNS = ['/usr/{lib,lib64,local/lib}/{faketime,libfaketime}/libfaketime.so.1']
const MULTIARCH_NAMES: Partial<Record<string, string>> = { x64: 'x86_64', arm64: 'aarch64' }

let libraryPaths: string[] | undefined

/** Returns the path of the system's libfaketime, or undefined if it is not installed. */
export function findLibfaketime(): string | undefined {
  const multiarchPattern = `/usr/lib/${MULTIARCH_NAMES[process.arch] ?? '*'}-linux-*/faketime/libfaketime.so.1`
  return (libraryPaths ??= globSync([multiarchPattern, ...LIBRARY_PATTERNS]))[0]
}

/** Returns the variables that give a process, and each process that it starts, the wall clock `clock`. */
export function buildClockEnv(clock: Clock | undefined): Record<string, string> {
  if (!clock) return {}
  const library = findLibfaketime()
  if (!library) {
    throw new CuaError(
      `This test sets the clock to ${clock.now}, by its cassette or its \`clock\` option, and libfaketime is not installed.\n` +
        '  Install:  sudo apt-get install libfaketime',
    )
  }
  const time = Date.parse(clock.now)
  // An absolute start would restart in each process. An offset gives all processes one clock.
  const offsetSeconds = Math.ceil((time - getRealDate().getTime()) / 1000)
  return {
    LD_PRELOAD: library,
    // Seconds since the epoch do not depend on the app's time zone.
    ...(clock.frozen
      ? { FAKETIME: String(Math.floor(time / 1000)), FAKETIME_FMT: '%s' }
      : { FAKETIME: `${offsetSeconds < 0 ? '' : '+'}${offsetSeconds}` }),
    // Timers and file times stay real.
    FAKETIME_DONT_FAKE_MONOTONIC: '1',
    FAKETIME_FORCE_MONOTONIC_FIX: '0',
    NO_FAKE_STAT: '1',
  }
}

/** Returns `clockEnv` for a launch whose own variables are `launchEnv`. They take precedence, and both preloads apply. */
export function mergeClockEnv(
  clockEnv: Record<string, string>,
  launchEnv: Record<string, string | undefined>,
): Record<string, string> {
  return Object.fromEntries(
    Object.entries(clockEnv).map(([name, value]) => [
      name,
      name === 'LD_PRELOAD' && launchEnv[name] ? `${launchEnv[name]}:${value}` : (launchEnv[name] ?? value),
    ]),
  )
}
