import { ApiClient, type TimedReply } from '../../anthropic/client.ts'
import { DEFAULT_MODEL } from '../../anthropic/models.ts'
import type { SdkClient } from '../../anthropic/sdk-transport.ts'
import { CuaError } from '../../core/errors.ts'
import type { JsonObject } from '../../core/json.ts'
import { getStepSource } from '../../core/step-source.ts'
import type { Settings } from '../../session/options.ts'
import { createOutputDirectory } from '../../session/output.ts'
import type { Session } from '../../session/session.ts'
import { loadOption } from '../../session/user-modules.ts'

/** The parts of a session that a live request uses. */
export type ApiContext = Pick<Session, 'budget' | 'context' | 'host' | 'logger' | 'signal'>

export interface ModelReply extends Pick<TimedReply, 'reply' | 'cost' | 'ms'> {
  id: string
}

/** Precedence: the run's override, the `model` option, the default. */
export function getLiveModel(
  { context }: Pick<ApiContext, 'context'>,
  settings: Pick<Settings, 'model'>,
): string {
  return context.model ?? settings.model ?? DEFAULT_MODEL
}

/** `requestSignal` cancels the request before the test ends. */
export function createApiClient(
  session: ApiContext,
  settings: Settings,
  requestSignal?: AbortSignal | null,
): ApiClient {
  const { budget, context, logger, signal } = session
  if (getStepSource())
    throw new CuaError(
      'This test has its own agent loop, which only the API can answer, and `vitest-cua drive` and --manual never call it. Record it with: npx vitest-cua run --record',
    )
  createOutputDirectory(context.root)
  const signals = requestSignal ? [signal, requestSignal] : [signal]
  return new ApiClient({ settings, budget, signals, onSpend: (spend) => logger.addSpend(spend) })
}

export function loadSdkClient({ host }: ApiContext, settings: Settings): Promise<SdkClient | undefined> {
  return loadOption<SdkClient | undefined>('client', settings.client, host)
}

/** Sends one request of the built-in agent, or of a drift check, to the live model. */
export async function requestModelReply(
  session: ApiContext,
  settings: Settings,
  body: JsonObject,
  betas: string[],
): Promise<ModelReply> {
  const sdkClient = await loadSdkClient(session, settings)
  const { reply, cost, ms } = await createApiClient(session, settings).createMessage(body, betas, sdkClient)
  return { id: String(reply.id), reply, cost, ms }
}
