import type { IncomingMessage, ServerResponse } from 'node:http'
import { formatEvent } from '../core/stream.ts'
import type { ApiResponse } from './api.ts'
import { HttpError, rejectIf } from './http-error.ts'
import { toEventStream } from './stream.ts'

/** Checks the headers of a request, and returns the betas that they ask for. */
export function getBetas({ headers }: IncomingMessage): string[] {
  if (!headers.authorization && !headers['x-api-key']) throw new HttpError(401, 'The request has no API key.')
  rejectIf(!headers['anthropic-version'], 'anthropic-version', 'this header is required')
  return String(headers['anthropic-beta'] ?? '').split(/\s*,\s*/)
}

export function sendJson(response: ServerResponse, body: unknown, status = 200, headers = {}): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body))
}

export function sendReply(
  response: ServerResponse,
  { reply, fault }: ApiResponse,
  isStreaming: boolean,
): void {
  if (fault === 'stall' && !isStreaming) return
  const chunks = isStreaming ? toEventStream(reply) : (JSON.stringify(reply).match(/.{1,64}/gsu) ?? [])
  response.writeHead(200, {
    'content-type': isStreaming ? 'text/event-stream; charset=utf-8' : 'application/json',
  })
  for (const chunk of fault ? chunks.slice(0, Math.ceil(chunks.length / 2)) : chunks) response.write(chunk)
  if (fault === 'cut') response.write('\n', () => response.destroy())
  else if (fault !== 'stall') response.end(fault && formatEvent(fault.body))
}
