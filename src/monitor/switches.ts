import { isVariableEnabled } from '../core/env-flags.ts'
import { CuaError } from '../core/errors.ts'
import { getStepSource } from '../core/step-source.ts'
import { quoteText } from '../core/text.ts'

/** Reads the environment variables that `--live`, `--vnc` and `--pause-at` set. */
export function readSwitches({ CUA_LIVE, CUA_VNC, CUA_PAUSE_AT } = process.env) {
  if (CUA_PAUSE_AT && !/^[1-9]\d*$/.test(CUA_PAUSE_AT)) {
    throw new CuaError(
      `CUA_PAUSE_AT is ${quoteText(CUA_PAUSE_AT)}. Set it to a step's number, from 1, or unset it.`,
    )
  }
  return {
    live: isVariableEnabled(CUA_LIVE) || getStepSource() === 'manual',
    vnc: isVariableEnabled(CUA_VNC),
    pauseAt: CUA_PAUSE_AT ? Number(CUA_PAUSE_AT) : undefined,
  }
}
