import { existsSync } from 'node:fs'
import path from 'node:path'
import { CuaError } from '../core/errors.ts'
import { quoteText } from '../core/text.ts'
import type { SessionHost } from './host.ts'

/** An option's value, loaded by the host if the option names a module. */
export async function loadOption<Value>(
  option: string,
  valueOrPath: Value | string,
  host: Pick<SessionHost, 'context' | 'importModule'>,
): Promise<Value> {
  if (typeof valueOrPath !== 'string') return valueOrPath
  const root = host.context.projectRoot
  const file = path.resolve(root, valueOrPath)
  if (!existsSync(file)) {
    const builtIn = option === 'tools' ? " The built-in tools are 'bash' and 'editor'." : ''
    throw new CuaError(
      `The option "${option}" names the module ${quoteText(valueOrPath, 200)}, but there is no such file in ${root}.${builtIn}`,
    )
  }
  const exports = await host.importModule(file)
  const value = exports.default ?? exports[option]
  if (value !== undefined) return value as Value
  throw new CuaError(
    `The module ${quoteText(valueOrPath, 200)} has no default export, and none named "${option}". Export the ${option} from it.`,
  )
}
