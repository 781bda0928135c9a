/** The range `[start, end)` of a text, and its edit distance to a pattern. */
export interface ApproximateMatch {
  start: number
  end: number
  distance: number
}

/** For each end offset in `text`, returns the substring with the smallest Levenshtein distance to `pattern`. */
export function findApproximateMatches(text: string, pattern: string): ApproximateMatch[] {
  const distances = Int32Array.from({ length: pattern.length + 1 }, (_, index) => index)
  const starts = new Int32Array(pattern.length + 1)
  const matches: ApproximateMatch[] = []
  for (let end = 1; end <= text.length; end++) {
    let [diagonalDistance, diagonalStart] = [0, end - 1]
    starts[0] = end
    for (let index = 1; index <= pattern.length; index++) {
      let distance = diagonalDistance + Number(pattern[index - 1] !== text[end - 1])
      let start = diagonalStart
      diagonalDistance = distances[index]!
      diagonalStart = starts[index]!
      // Index `index` still holds the previous column (an insertion), and `index - 1` this one (a deletion).
      for (let source = index; source >= index - 1; source--) {
        if (distances[source]! + 1 >= distance) continue
        distance = distances[source]! + 1
        start = starts[source]!
      }
      distances[index] = distance
      starts[index] = start
    }
    matches.push({ start: starts[pattern.length]!, end, distance: distances[pattern.length]! })
  }
  return matches
}
