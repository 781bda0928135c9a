import path from 'node:path'
import { ApiClient } from '../../anthropic/client.ts'
import { DIALECTS } from '../../anthropic/dialects/index.ts'
import { ApiError } from '../../anthropic/errors.ts'
import { DEFAULT_MODEL, getScreenshotSize, getToolVersion } from '../../anthropic/models.ts'
import { buildRequestBody } from '../../anthropic/request.ts'
import type { SdkClient } from '../../anthropic/sdk-transport.ts'
import { CuaError, getErrorMessage } from '../../core/errors.ts'
import { formatCount } from '../../core/text.ts'
import { countTokens, getUsage } from '../../core/usage.ts'
import { withDefaults, type Settings } from '../../session/options.ts'
import { openVitest } from '../inventory/collect.ts'
import type { Finding } from './finding.ts'

const MAX_OUTPUT_TOKENS = 16

/** Sends one request with the model, tool version, effort and client of the first project that uses the plugin. */
export async function checkApi(): Promise<Finding> {
  try {
    await using cleanup = new AsyncDisposableStack()
    const vitest = cleanup.adopt(await openVitest(undefined), (instance) => instance.close())
    const project = vitest.projects.find((candidate) => candidate.getProvidedContext().cua)
    const options = project?.getProvidedContext().cua?.options
    if (!project || !options?.client) return await sendProbe(withDefaults(options))
    const clientModule = await project.import<Record<string, SdkClient | undefined>>(
      path.resolve(project.config.root, options.client),
    )
    const sdkClient = clientModule.default ?? clientModule.client
    if (!sdkClient) throw new CuaError('The module of the option "client" has no default export.')
    return await sendProbe(withDefaults(options), sdkClient)
  } catch (error) {
    return { subject: 'API', state: 'problem', detail: getErrorMessage(error) }
  }
}

async function sendProbe(settings: Settings, sdkClient?: SdkClient): Promise<Finding> {
  const model = process.env.CUA_MODEL || settings.model || DEFAULT_MODEL
  const toolVersion = settings.toolVersion ?? getToolVersion(model)
  const dialect = DIALECTS[toolVersion]
  const tools = [dialect.definition(getScreenshotSize(model, settings.screen))]
  const body = buildRequestBody(
    {
      model,
      tools,
      system: 'This is a connection test.',
      effort: settings.effort,
      maxTokens: MAX_OUTPUT_TOKENS,
    },
    [{ role: 'user', content: [{ type: 'text', text: 'Reply with OK, and call no tool.' }] }],
  )
  try {
    const { reply, cost } = await new ApiClient({ settings, signals: [] }).createMessage(
      body,
      dialect.betas,
      sdkClient,
    )
    const tokens = formatCount(countTokens(getUsage(reply)), 'token')
    const detail = `${model} accepts ${toolVersion}. The request used ${tokens}, about $${cost.toFixed(4)}.`
    return { subject: 'API', state: 'ok', detail }
  } catch (error) {
    if (!(error instanceof ApiError) || error.failure.kind !== 'status') throw error
    const diagnoses: Record<number, string> = {
      400: `${model} rejected a request with the tool version ${toolVersion}.`,
      401: 'The key was rejected.',
      403: `The key has no access to ${model}.`,
      404: `The model ${model} was not found.`,
    }
    const diagnosis = diagnoses[error.failure.response.status]
    if (!diagnosis) throw error
    return { subject: 'API', state: 'problem', detail: diagnosis, remedy: error.message }
  }
}
