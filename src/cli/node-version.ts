const MIN_NODE_MAJOR = 26

/** Under an older Node, Vitest starts and then fails in ways that don't name the cause. */
export function findNodeProblem(
  version = process.versions.node,
): { cause: string; remedy: string } | undefined {
  if (Number.parseInt(version) >= MIN_NODE_MAJOR) return undefined
  return {
    cause: `Node ${version} is too old: ${MIN_NODE_MAJOR} or later is required.`,
    remedy: `Install Node ${MIN_NODE_MAJOR} from https://nodejs.org, or with your version manager.`,
  }
}
