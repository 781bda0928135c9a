import { createRequire } from 'node:module'
import path from 'node:path'
import { pipeResponse } from '../../../anthropic/transport.ts'
import { getErrorCode, CuaError } from '../../../core/errors.ts'
import type { CustomAgent } from '../custom-agent.ts'
import { getEndToEndHeaders } from './api.ts'
import { handleHttpRequest, type Recorder } from './recorder.ts'
import { divertFetch, isApiRequest, getOriginalUrl } from './bypass-guard.ts'

// oxlint-disable-next-line typescript/ban-ts-comment -- Only a doc comment reaches the published types.
/** @ts-ignore msw is an optional peer, and without it this is `any`. */
export type Handler = import('msw').HttpHandler

/** Loads the project's msw synchronously, so that `cassette.handlers` can be a property. */
function loadMsw(root: string): typeof import('msw') {
  try {
    return createRequire(path.join(root, 'package.json'))('msw')
  } catch (error) {
    if (getErrorCode(error) !== 'MODULE_NOT_FOUND') throw error
    throw new CuaError(
      'cassette.handlers needs msw. Install it:  npm install --save-dev msw\nOr use cassette.middleware, which needs nothing.',
    )
  }
}

export function createHandlers(agent: CustomAgent, recorder: Recorder): Handler[] {
  const { context } = agent.session
  const { http, bypass } = loadMsw(context.projectRoot)
  divertFetch(agent)
  const handler = http.all(
    ({ request }) =>
      isApiRequest(new URL(getOriginalUrl(request.url)), request.headers.has('anthropic-version')),
    ({ request }) => {
      const { method, url, headers } = request
      return handleHttpRequest(recorder, {
        method,
        path: new URL(url).pathname,
        headers,
        text: () => request.clone().text(),
        async createTransport(text) {
          const body = text ?? (request.body && (await request.clone().arrayBuffer()))
          const init = { method, headers: getEndToEndHeaders(headers), body }
          return async (sink) =>
            pipeResponse(await fetch(bypass(getOriginalUrl(url), { ...init, signal: sink.signal })), sink)
        },
      })
    },
  )
  return [handler]
}
