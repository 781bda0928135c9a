/** The first of `knownNames` that is at most one edit away from `name`, ignoring case. */
export function findIntendedName(name: string, knownNames: readonly string[]): string | undefined {
  return knownNames.find((knownName) => isWithinOneEdit(name.toLowerCase(), knownName.toLowerCase()))
}

/** An edit is an insertion, a deletion, a substitution, or a transposition of two adjacent characters. */
function isWithinOneEdit(a: string, b: string): boolean {
  let index = 0
  while (index < a.length && a[index] === b[index]) index++
  const hasEqualSuffix = (skipA: number, skipB: number) => a.slice(index + skipA) === b.slice(index + skipB)
  const isTransposed = a[index] === b[index + 1] && a[index + 1] === b[index] && hasEqualSuffix(2, 2)
  return isTransposed || hasEqualSuffix(1, 1) || hasEqualSuffix(1, 0) || hasEqualSuffix(0, 1)
}
