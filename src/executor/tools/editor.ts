import * as v from 'valibot'
import { ToolError } from '../../core/errors.ts'
import { redactTestData } from '../../core/secret.ts'
import { EDITOR_DEFINITION, type Tool } from '../../core/tool.ts'
import { insertText, numberLines, replaceText } from './edits.ts'
import { editFile, readFileOrDirectory, writeFile } from './files.ts'
import { parseInput, withoutNul } from './input.ts'
import { truncateOutput } from './output.ts'
import type { Sandbox } from './sandbox.ts'

const path = v.pipe(withoutNul, v.nonEmpty('it is empty'), v.maxLength(4096, 'it is too long'))
const integer = v.pipe(v.number(), v.integer())

const Input = v.variant('command', [
  v.object({ command: v.literal('view'), path, view_range: v.optional(v.strictTuple([integer, integer])) }),
  v.object({ command: v.literal('create'), path, file_text: v.string() }),
  v.object({
    command: v.literal('str_replace'),
    path,
    old_str: v.pipe(v.string(), v.nonEmpty('it is empty')),
    new_str: v.optional(v.string(), ''),
  }),
  v.object({
    command: v.literal('insert'),
    path,
    insert_line: v.pipe(integer, v.minValue(0)),
    insert_text: v.string(),
  }),
])

/** Claude's text editor. Files are read and written from inside the sandbox, so no path or link leads out. */
export function createEditorTool(sandbox: Sandbox): Tool {
  return {
    name: 'editor',
    definition: EDITOR_DEFINITION,
    async run(rawInput, signal) {
      // Earlier versions of the tool insert `new_str`, and models trained on them still send it.
      const input = parseInput(Input, { ...rawInput, insert_text: rawInput.insert_text ?? rawInput.new_str })
      const file = { sandbox, path: input.path, signal }
      if (input.command === 'view') {
        const content = await readFileOrDirectory(file)
        if (Array.isArray(content))
          return truncateOutput([`${input.path}, two levels deep:`, ...content].join('\n'))
        // Line numbers would split a secret of several lines, so secrets go first.
        return truncateOutput(
          numberLines(redactTestData(new TextDecoder().decode(content)), input.view_range),
        )
      }
      if (input.command === 'create') {
        await writeFile(file, input.file_text)
        return `Wrote ${input.path}.`
      }
      await editFile(file, (bytes) =>
        input.command === 'insert'
          ? insertText(decodeLosslessly(bytes), input.insert_line, input.insert_text)
          : replaceText(decodeLosslessly(bytes), input.old_str, input.new_str),
      )
      return `Edited ${input.path}.`
    },
  }
}

/** Text that gives the same bytes again, so that an edit changes nothing else in the file. */
function decodeLosslessly(bytes: Buffer): string {
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes)
  } catch {
    throw new ToolError('The file is not UTF-8 text, so it was not changed.')
  }
}
