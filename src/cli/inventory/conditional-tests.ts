import { readReachableSource } from '../../cassette/spec-source/read-source.ts'
import { matchesTemplate, StringIndex } from '../../cassette/spec-source/string-index.ts'
import type { CollectedTest } from './collect.ts'

/** A call of a test or suite function whose name is an expression without a literal. It captures the expression's first identifier. */
const COMPUTED_NAME =
  /(?<![.\w])(?:\w+Test|test|it|describe)(?:\.(?:only|skip|concurrent|sequential))*\(\s*([A-Za-z_$][\w$]*)[^'"`,\n]*,/g

/**
 * Returns a predicate for whether `spec` could define, in another environment, a test with `names` that is not
 * among `definedTests`. A test that is defined under a condition leaves no trace but its source.
 */
export function createConditionalTestPredicate(
  spec: string,
  definedTests: CollectedTest[],
): (names: string[]) => boolean {
  const source = readReachableSource(spec)
  if (hasNamesFromData(source)) return () => true
  const strings = new StringIndex(source)
  const definedNames = definedTests.flatMap(({ names }) => names)
  const openTemplates = strings.templates.filter(
    (template) => !template.hasConstantRows || !definedNames.some((name) => matchesTemplate(name, template)),
  )
  const isComputable = (name: string) => openTemplates.some((template) => matchesTemplate(name, template))
  const isSpelled = (name: string) => strings.countLiterals(name) > 0 || isComputable(name)

  return (names) => {
    const [testName = '', suiteNames] = [names.at(-1), names.slice(0, -1)]
    const sameNameLines = new Set(
      definedTests.filter((test) => test.names.at(-1) === testName).map(({ line }) => line),
    )
    if (sameNameLines.size === 0) return isSpelled(testName)
    if (strings.countLiterals(testName) > sameNameLines.size) return true
    // One function can define the same test in several suites.
    const suitePath = JSON.stringify(suiteNames)
    const isSuiteDefined = definedTests.some((test) => JSON.stringify(test.names.slice(0, -1)) === suitePath)
    return suiteNames.length > 0 && suiteNames.every(isSpelled) && (!isSuiteDefined || isComputable(testName))
  }
}

/** Whether a name comes from a loop or a variable, whose values may be read from a file or the environment. */
function hasNamesFromData(source: string): boolean {
  return [...source.matchAll(COMPUTED_NAME)].some(([, identifier = '']) =>
    new RegExp(
      String.raw`(?:\b(?:const|let|var)|\.(?:forEach|map)\(\s*\(?)\s*(?:[[{][^\]}]*)?\b${RegExp.escape(identifier)}\b`,
    ).test(source),
  )
}
