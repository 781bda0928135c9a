import { createRequestTransport } from '../../../anthropic/sdk-transport.ts'
import type { Transport } from '../../../anthropic/transport.ts'
import { createWorkerTransport } from '../../../anthropic/worker-transport.ts'
import type { Mode } from '../../../core/mode.ts'
import { loadSdkClient, type ApiContext } from '../../calls/api-client.ts'
import type { Session } from '../../../session/session.ts'

/** The key of `cassette.client` and of the proxy's clients. The upstream transport substitutes the real key. */
export const DUMMY_KEY = 'vitest-cua-dummy-key'

export const mayCallApi = (mode: Mode): boolean => mode === 'record' || mode === 'missing' || mode === 'heal'

const CREDENTIAL_HEADERS = new Set(['authorization', 'x-api-key'])
const HOP_BY_HOP_HEADER =
  /^(host|connection|keep-alive|content-length|transfer-encoding|accept-encoding|expect|upgrade|te|proxy-.*)$/

/** Omits the hop-by-hop headers. */
export function getEndToEndHeaders(headers: Headers): [string, string][] {
  return [...headers].filter(([name]) => !HOP_BY_HOP_HEADER.test(name))
}

export type UpstreamSession = ApiContext & Pick<Session, 'settings'>

export interface OutgoingRequest {
  method: string
  /** From `/v1`, with the query. */
  path: string
  headers: Headers
  body?: string | Uint8Array
}

/** Authenticates as `agent.run` does: with the `client` option, or else the SDK's default credentials. */
export async function createUpstreamTransport(
  session: UpstreamSession,
  { headers, ...request }: OutgoingRequest,
): Promise<Transport> {
  const forwardedHeaders = getEndToEndHeaders(headers).filter(
    ([name, value]) => !(CREDENTIAL_HEADERS.has(name) && value.endsWith(DUMMY_KEY)),
  )
  const hasOwnKey = forwardedHeaders.some(([name]) => CREDENTIAL_HEADERS.has(name))
  const upstreamRequest = {
    ...request,
    headers: { ...(hasOwnKey && { authorization: null }), ...Object.fromEntries(forwardedHeaders) },
  }
  const sdkClient = await loadSdkClient(session, session.settings)
  return sdkClient
    ? createRequestTransport(sdkClient, upstreamRequest)
    : createWorkerTransport(upstreamRequest, hasOwnKey ? DUMMY_KEY : undefined)
}
