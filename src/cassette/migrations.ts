import { isObject, type JsonObject } from '../core/json.ts'

/**
 * Upgrades a parsed `cassette.json` to the current format, in memory. It runs before validation, so a migration
 * passes values of an unexpected type through for the schema to reject.
 */
export function migrateCassette(json: unknown): unknown {
  return isObject(json) && json.format === 1 ? addFormat1Environment(migrateFormat1(json)) : json
}

function migrateFormat1(cassette: JsonObject): JsonObject {
  const { entries } = cassette
  return {
    ...cassette,
    format: 2,
    hiddenTooltips: 'all',
    entries: Array.isArray(entries) ? markTaskCompletions(entries) : entries,
  }
}

/** Format 1 has no `task_complete` tool: a task of the built-in agent ended with Claude's turn. */
function markTaskCompletions(entries: unknown[]): unknown[] {
  let isInTask = false
  return entries.map((entry) => {
    if (!isObject(entry)) return entry
    if (entry.type === 'run') isInTask = entry.kind === 'task'
    const endsTurn =
      isObject(entry.reply) &&
      (entry.reply.stop_reason === 'end_turn' || entry.reply.stop_reason === 'stop_sequence')
    return isInTask && endsTurn && entry.request === undefined ? { ...entry, completesTask: true } : entry
  })
}

/** Format 1 does not store its environment, which had none of these behaviors. */
function addFormat1Environment(cassette: JsonObject): JsonObject {
  const { desktop } = cassette
  const environment = { fixedProjectPath: false, pinnedRenderers: false, preservedModificationTimes: false }
  return isObject(desktop) ? { ...cassette, desktop: { ...desktop, environment } } : cassette
}
