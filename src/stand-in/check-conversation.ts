import { rejectIf } from './http-error.ts'
import { getBlocks, mergeMessages, flattenBlock, type MessagesRequest, type LocatedBlock } from './request.ts'

const filterByType = (blocks: LocatedBlock[], type: string) =>
  blocks.filter(({ block }) => block.type === type)

/** Checks that each `tool_use` has exactly one valid `tool_result`, in the same order. */
export function checkConversation(request: MessagesRequest): void {
  for (const [index, { content }] of request.messages.entries()) {
    rejectIf(content.length === 0, `messages.${index}.content`, 'must not be empty')
  }
  const ids = new Set<string | undefined>()
  let calls: LocatedBlock[] = []
  for (const { role, blocks } of mergeMessages(request)) {
    for (const { block, path } of blocks.flatMap(flattenBlock)) {
      rejectIf(block.type === 'text' && !block.text?.trim(), path, 'text blocks must not be empty')
      rejectIf(
        block.type === 'tool_result' && role !== 'user',
        path,
        'only a user message holds tool results',
      )
    }
    checkToolResults(calls, blocks)
    calls = filterByType(blocks, 'tool_use')
    for (const { block, path } of calls) {
      rejectIf(role !== 'assistant', path, 'only an assistant message holds tool_use blocks')
      rejectIf(!block.id || !block.name || !block.input, path, 'id, name and input are required')
      rejectIf(ids.has(block.id), path, 'tool_use ids must be unique')
      ids.add(block.id)
    }
  }
  checkToolResults(calls, [])
}

function checkToolResults(calls: LocatedBlock[], blocks: LocatedBlock[]): void {
  const results = filterByType(blocks, 'tool_result')
  const resultIds = new Set<string | undefined>()
  for (const { block, path } of results) {
    const id = block.tool_use_id
    rejectIf(
      !calls.some((call) => call.block.id === id),
      path,
      `no tool_use in the message before has the id ${id}`,
    )
    rejectIf(resultIds.has(id), path, `${id} has more than one tool_result`)
    resultIds.add(id)
  }
  for (const { block, path } of calls) {
    rejectIf(!resultIds.has(block.id), path, `${block.id} has no tool_result in the next message`)
  }
  for (const [index, result] of results.entries()) {
    const call = calls[index]?.block
    rejectIf(blocks[index] !== result, result.path, 'tool_result blocks must come before other content')
    rejectIf(
      call?.id !== result.block.tool_use_id,
      result.path,
      'results must be in the order of their calls',
    )
    checkResult(result, call?.toolset_name ?? undefined)
  }
}

function checkResult({ block, path }: LocatedBlock, toolset: string | undefined): void {
  const types = getBlocks(block.content || []).map(({ type }) => type)
  rejectIf(
    (block.toolset_name ?? undefined) !== toolset,
    `${path}.toolset_name`,
    toolset ? `must be "${toolset}", as in the call` : 'the call was not to a member of a toolset',
  )
  rejectIf(
    toolset && types.some((type) => type !== 'text' && type !== 'image'),
    `${path}.content`,
    "a member's result holds only text and images",
  )
  rejectIf(
    block.is_error && (types.length === 0 || types.some((type) => type !== 'text')),
    `${path}.content`,
    'an error result must hold text, and nothing else',
  )
  rejectIf(block.status && block.is_error !== undefined, path, 'status and is_error exclude each other')
}
