import sharp from 'sharp'
import * as v from 'valibot'
import type { StandIn } from '../../src/stand-in/index.ts'

export const TOOLSET = { type: 'computer_toolset_20260801' }

export const createUserMessage = (...content: unknown[]) => ({ role: 'user', content })
export const createAssistantMessage = (...content: unknown[]) => ({ role: 'assistant', content })
export const createTextBlock = (text: string, overrides = {}) => ({ type: 'text', text, ...overrides })

export function createToolUse(id: string, overrides = {}) {
  return { type: 'tool_use', id, name: 'screenshot', toolset_name: 'computer', input: {}, ...overrides }
}

export function createToolResult(id: string, overrides = {}) {
  return { type: 'tool_result', tool_use_id: id, toolset_name: 'computer', content: 'ok', ...overrides }
}

export async function createImageBlock(width: number, height: number, mediaType = 'image/png') {
  const png = sharp({ create: { width, height, channels: 3, background: 'white' } }).png()
  const data = (await png.toBuffer()).toString('base64')
  return { type: 'image', source: { type: 'base64', media_type: mediaType, data } }
}

export const HEADERS = { authorization: 'Bearer dummy', 'anthropic-version': '2026-10-21' }

/** Sends a valid request with `overrides` applied. `beta` sets the `anthropic-beta` header. */
export function postMessage(
  api: StandIn,
  { beta = '', ...overrides }: { beta?: string; [field: string]: unknown } = {},
) {
  const validBody = {
    model: 'claude-sonnet-5-6',
    max_tokens: 99,
    tools: [TOOLSET],
    messages: [createUserMessage(createTextBlock('Go'))],
  }
  return fetch(`${api.url}/v1/messages`, {
    method: 'POST',
    headers: { ...HEADERS, 'anthropic-beta': beta },
    body: JSON.stringify({ ...validBody, ...overrides }),
  })
}

const ErrorBody = v.object({
  error: v.object({ type: v.string(), message: v.string() }),
  request_id: v.string(),
})

/** `accepted`, or the status, type and message of the error. */
export async function describeResponse(pendingResponse: Promise<Response>): Promise<string> {
  const response = await pendingResponse
  const body: unknown = await response.json()
  if (response.ok) return 'accepted'
  const { error } = v.parse(ErrorBody, body)
  return `${response.status} ${error.type} ${error.message}`
}
