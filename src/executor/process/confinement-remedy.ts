import { existsSync, readFileSync, realpathSync } from 'node:fs'
import { findProgram } from './managed-process.ts'

/** Kernel settings that disable user namespaces: the name, the value that disables them, and one that enables them. */
const NAMESPACE_SETTINGS = [
  ['kernel.unprivileged_userns_clone', '0', '1'],
  ['user.max_user_namespaces', '0', '15000'],
] as const

const APPARMOR_PROFILE_PATH = '/etc/apparmor.d/vitest-cua-bwrap'

/** Whether this process runs in the project's container image, which is itself the sandbox. */
export const isInContainer = (): boolean => process.env.VITEST_CUA_CONTAINER === '1'

function readKernelSetting(name: string): string {
  const file = `/proc/sys/${name.replaceAll('.', '/')}`
  return existsSync(file) ? readFileSync(file, 'utf8').trim() : ''
}

/** The shell command that lets bubblewrap, and no other program, create user namespaces under AppArmor. */
function buildAppArmorCommand(): string {
  const installed = findProgram('bwrap')
  const realPath = installed ? realpathSync(installed) : ''
  const program = /^[\w./+-]+$/.test(realPath) ? realPath : '/usr/bin/bwrap'
  const profile = `abi <abi/4.0>, profile vitest-cua-bwrap ${program} flags=(unconfined) { userns, }`
  return `echo '${profile}' | sudo tee ${APPARMOR_PROFILE_PATH} && sudo apparmor_parser -r ${APPARMOR_PROFILE_PATH}`
}

/** Explains `problem`, a result of `confinementProblem`, and gives the command that resolves it. */
export function diagnoseConfinement(
  problem: string,
  readSetting = readKernelSetting,
): { cause: string; remedy: string } {
  if (problem.includes('not installed')) return { cause: problem, remedy: 'sudo apt-get install bubblewrap' }
  if (readSetting('kernel.apparmor_restrict_unprivileged_userns') === '1')
    return { cause: `AppArmor restricts user namespaces (${problem})`, remedy: buildAppArmorCommand() }
  const setting = NAMESPACE_SETTINGS.find(([name, disabled]) => readSetting(name) === disabled)
  if (setting)
    return {
      cause: `User namespaces are disabled (${problem})`,
      remedy: `sudo sysctl -w ${setting[0]}=${setting[2]}`,
    }
  return {
    cause: problem,
    remedy: 'Allow user namespaces, or use the image of: npx vitest-cua setup --container',
  }
}
