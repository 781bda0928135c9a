import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { readReachableSource } from '../../src/cassette/spec-source/read-source.ts'
import { matchesTemplate, StringIndex } from '../../src/cassette/spec-source/string-index.ts'
import { makeProject } from '../support/project.ts'

test('a name matches a template exactly if some values interpolate to that name', async () => {
  const createTextArbitrary = (maxLength) => fc.string({ unit: fc.constantFrom('a', 'b', ' '), maxLength })
  const partLists = fc.array(createTextArbitrary(2), { minLength: 2, maxLength: 4 })
  const property = fc.property(
    partLists,
    createTextArbitrary(8),
    fc.constantFrom('${x.y}', '%s'),
    (parts, name, placeholder) => {
      const [template] = new StringIndex(`cuaTest(\`${parts.join(placeholder)}\`, () => {})`).templates
      expect(template.parts).toEqual(parts)
      expect(matchesTemplate(name, template)).toBe(new RegExp(`^${parts.join('.*')}$`).test(name))
    },
  )
  await fc.assert(property, { seed: 20270104, numRuns: 2000 })
})

test('StringIndex finds a literal whatever its escapes', async () => {
  const names = fc.string({
    unit: fc.constantFrom('a', "'", '"', '`', '\\', '\n', ' ', 'é', '名'),
    maxLength: 8,
  })
  const property = fc.property(names, (name) => {
    const escaped = name.replaceAll(/[^a]/g, (unit) => `\\u{${unit.charCodeAt(0).toString(16)}}`)
    for (const literal of [JSON.stringify(name), `'${escaped}'`])
      expect(new StringIndex(`cuaTest(${literal})`).countLiterals(name)).toBeGreaterThan(0)
  })
  await fc.assert(property, { seed: 20270106, numRuns: 500 })
})

test.for<[string, boolean]>([
  ["[1, 'two', { size: -3.5 }]", true],
  ['[1, process.platform]', false],
  ['[1, ...(isPro ? [2] : [])]', false],
  ['isPro ? [1, 2] : [1]', false],
])('the table %s has constant rows: %s', ([table, expected]) => {
  expect(new StringIndex(`cuaTest.for(${table})('case %s')`).templates[0].hasConstantRows).toBe(expected)
})

test('readReachableSource follows relative imports, and omits the excluded statements', () => {
  const project = makeProject({
    'a.test.ts': "import './helper.js'\ntest('first', () => {\n  run('excluded')\n})\ntest('second')",
    'helper.ts': "export * from './nested'",
    'nested/index.ts': "import '../helper.ts'\nrun('imported')",
  })
  const strings = new StringIndex(readReachableSource(project.path('a.test.ts'), [2]))
  expect(
    ['first', 'excluded', 'second', 'imported'].filter((createTextArbitrary) =>
      strings.canProduce(createTextArbitrary),
    ),
  ).toEqual(['second', 'imported'])
})
