import { CuaError } from '../../core/errors.ts'
import type { LaunchOptions } from '../../core/machine.ts'
import { escapeControls, quoteText } from '../../core/text.ts'
import { diagnoseConfinement, isInContainer } from './confinement-remedy.ts'

export interface ConfinementStatus {
  /** Why bubblewrap can't run, or undefined if it can. */
  confinementProblem: string | undefined
  /** The `unconfined` option. */
  allowUnconfined: boolean
}

/** Throws if launching `command` would lose an isolation that the user has not opted out of. */
export function assertLaunchAllowed(
  command: string,
  { sandbox, network }: LaunchOptions,
  { confinementProblem, allowUnconfined }: ConfinementStatus,
): void {
  const prefix = `Can't launch ${quoteText(command, 200)}`
  if (sandbox === false && network === false)
    throw new CuaError(
      `${prefix}: \`network: false\` needs bubblewrap, which \`sandbox: false\` disables. Remove one.`,
    )
  if (sandbox === false || confinementProblem === undefined) return
  if (network !== false && (allowUnconfined || isInContainer())) return
  const { cause, remedy } = diagnoseConfinement(confinementProblem)
  const [consequence, alternative] =
    network === false
      ? ['`network: false` needs it', 'remove `network: false`']
      : [
          'Without it, apps can read and write all your files, and recordings differ from those of other machines',
          'accept that with cua({ unconfined: true })',
        ]
  throw new CuaError(
    `${prefix}: bubblewrap can't run here. ${consequence}.\n` +
      `  Cause:  ${escapeControls(cause)}\n  Fix:    ${remedy}\n  Or ${alternative}.`,
  )
}
