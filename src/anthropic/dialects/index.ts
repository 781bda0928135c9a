import { isObject } from '../../core/json.ts'
import type { Dialect, ToolUse } from './dialect.ts'
import { createSingleToolDialect } from './single-tool.ts'
import { toolset } from './toolset.ts'

export type { Dialect, ToolUse }

export type DialectName =
  | 'computer_toolset_20260801'
  | 'computer_20251124'
  | 'computer_20250124'
  | 'computer_20241022'

export const DIALECTS: Record<DialectName, Dialect> = {
  computer_toolset_20260801: toolset,
  computer_20251124: createSingleToolDialect('computer_20251124', 'computer-use-2025-11-24', {
    enable_zoom: true,
  }),
  computer_20250124: createSingleToolDialect('computer_20250124', 'computer-use-2025-01-24'),
  computer_20241022: createSingleToolDialect('computer_20241022', 'computer-use-2024-10-22'),
}

/** The dialect that can read a call from a user's own loop, or nothing if the call is for another tool. */
export function findDialect(block: ToolUse): Dialect | undefined {
  if (!toolset.owns(block)) return undefined
  // A batch under `actions` is the toolset's malformed call, and no older version's.
  const fromToolset = block.toolset_name || (isObject(block.input) && 'actions' in block.input)
  return fromToolset ? toolset : DIALECTS.computer_20251124
}
